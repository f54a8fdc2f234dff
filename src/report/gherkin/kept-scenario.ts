import type { Contract } from '../../contract/contract.ts';
import type { Fault } from '../../core/fault.ts';
import { hasRecurred } from '../../core/fault.ts';
import { escapeBytes } from '../../core/json/body.ts';
import { parseJsonDocuments } from '../../core/json/parse.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import { messageFromBytes } from '../../core/message.ts';
import { type Codec, isByLine } from '../../io/formats/codec.ts';
import { withoutKnownSecrets } from '../../io/transports/secrets.ts';
import { STAND_INS } from '../fault-text.ts';
import { hideInFault } from '../hide-secrets.ts';
import { indent, printable } from '../text.ts';
import { docString, keyworded, quoted } from './gherkin-text.ts';

/** Where some faults were found. */
export interface Scene {
  contract: Contract;
  seed: number;
  /** The steps that set the scene, a list of lines each. */
  given: string[][];
  /** The step that fails. */
  then: string;
  isReplay?: boolean;
}

/** The faults with their secrets hidden, each with a feature to keep where one could show it again. */
export function faultsToReport(found: Fault[], { contract, seed, given, then, isReplay }: Scene): Fault[] {
  const needsSeed = contract.services.length > 0 && !given.some(([text]) => text?.startsWith('the seed is'));
  const scene = needsSeed ? [...given, [`the seed is ${seed}`]] : given;
  return found.map((fault) => {
    const told = hideInFault(fault, contract);
    const canRecur = (hasRecurred(fault) || (fault.extent === 'once' && !isReplay)) && !fault.isOfOneStage;
    // With "***" in its place the input is another, and a feature that sent it could pass.
    const holdsSecret = fault.input.some((line) => withoutKnownSecrets(line) !== line);
    return canRecur && !holdsSecret
      ? { ...told, keep: withoutKnownSecrets(keptScenario(told, scene, then, contract.codecs?.input)) }
      : told;
  });
}

function keptScenario(fault: Fault, given: string[][], then: string, codec?: Codec): string {
  const steps = [...keyworded('Given', given), ...keyworded('When', sending(fault, codec)), `Then ${then}`];
  const scenario = [
    ...(fault.hasStandIns ? [`# ${STAND_INS}`] : []),
    `Scenario: ${printable(fault.summary).slice(0, 200)}`,
    ...indent(steps),
  ];
  return `${[`Feature: Regression test for ${fault.law === 'expectation' ? 'a scenario' : fault.law}`, '', ...indent(scenario)].join('\n')}\n`;
}

/** Messages go in doc strings, where they have no white space that they would drop. Anything else goes as bytes. */
function sending({ input, wire }: Fault, codec?: Codec): string[][] {
  const steps: (string | string[])[] = [];
  for (const [index, line] of (wire?.input ?? input).entries()) {
    const json = Buffer.from(input[index] as string, 'latin1');
    const { value } = messageFromBytes(json);
    // Doc strings are JSON, unless the format can read them.
    const isRespelt = value !== undefined && codec && !codec.format.documents;
    const text = isRespelt ? stringifyJson(value) : Buffer.from(line, 'latin1').toString();
    const last = steps.at(-1);
    if (
      !isRespelt &&
      (value === undefined ||
        text !== (line === input[index] ? parseJsonDocuments(text)[0]?.compact : printable(text).trim()) ||
        /"""|```/.test(line))
    )
      steps.push(line);
    else if (Array.isArray(last)) last.push(text);
    else steps.push([text]);
  }
  return steps.map((step) =>
    Array.isArray(step)
      ? ['upstream sends:', ...docString(step.join('\n'))]
      : [`upstream sends the bytes ${quoted(delimited(step, codec))}`],
  );
}

function delimited(line: string, codec?: Codec): string {
  if (!codec || isByLine(codec)) return `${escapeBytes(line)}\\n`;
  return escapeBytes(codec.delimiter.join([Buffer.from(line, 'latin1')]).toString('latin1'));
}
