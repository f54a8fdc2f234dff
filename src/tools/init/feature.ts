import { type Contract, isControl, mayWriteAll } from '../../contract/contract.ts';
import { same } from '../../core/json/differences.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import type { Codec } from '../../io/formats/codec.ts';
import { docString, quoted } from '../../report/gherkin/gherkin-text.ts';
import { indent } from '../../report/text.ts';
import type { DraftedScenario } from './scenarios.ts';

export function featureText(contract: Contract, stageName: string, scenarios: DraftedScenario[]): string {
  const body = [
    ...['Background:', `  Given the ${quoted(stageName)} stage`],
    ...scenarios.flatMap((each) => ['', `Scenario: ${each.title}`, ...indent(stepsOf(contract, each))]),
    ...['', 'Scenario: Recorded messages come to no harm'],
    ...indent([
      "When upstream sends the contract's examples",
      'Then no message is lost',
      ...(mayWriteAll(contract) ? [] : ['And everything that the stage does not write passes through']),
    ]),
  ];
  return `${[`Feature: ${contract.name}`, ...indent(body)].join('\n')}\n`;
}

function stepsOf(contract: Contract, { inputs, expected }: DraftedScenario): string[] {
  const sending = ['When upstream sends:', ...written(inputs, contract.codecs?.input)];
  if (expected.length === 0) return [...sending, 'Then downstream receives nothing'];
  if (same(inputs, expected) && !inputs.some((input) => isControl(contract, input)))
    return [...sending, 'Then downstream receives the messages unchanged'];
  return [...sending, 'Then downstream receives:', ...written(expected, contract.codecs?.output)];
}

function written(values: Json[], codec: Codec | undefined): string[] {
  return docString(values.map(codec?.format.holdsOnlyStrings ? String : stringifyJson).join('\n'));
}
