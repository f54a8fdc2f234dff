import { stringify } from 'yaml';
import type { Contract } from '../../contract/contract.ts';
import { same } from '../../core/json/differences.ts';
import { valuesIn } from '../../core/json/places.ts';
import { withoutValueAt } from '../../core/json/pointer.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import { undoDamage } from '../../judge/checks/conforms.ts';
import { docString, quoted } from '../../report/gherkin/gherkin-text.ts';
import { indent } from '../../report/text.ts';
import { contractFiles, sessionFor } from './draft.ts';
import type { Inference } from './infer.ts';
import type { Observation } from './observe.ts';

/** All the files of the drafted project, by their paths. */
export function projectFiles({ draft, observations }: Inference): Record<string, string | Buffer> {
  const { name, command, timeoutMs } = draft;
  // A stage runs from its own folder, and the command was written for this one.
  const stage = { contract: name, run: `cd ../.. && ${command}`, timeout: timeoutMs && `${timeoutMs}ms` };
  return {
    ...contractFiles(draft),
    [`stages/${name}/stage.yaml`]: stringify(stage, { lineWidth: 0 }),
    [`features/${name}.feature`]: firstFeature(sessionFor(draft).contract, observations),
  };
}

function firstFeature(contract: Contract, observations: Observation[]): string {
  const { name, writes, when, carries } = contract;
  const shortFirst = observations.toSorted((a, b) => a.input.bytes.length - b.input.bytes.length);
  const isUnchanged = (observation: Observation): boolean => {
    const [only, ...others] = expectedOf(contract, observation);
    return others.length === 0 && same(observation.input.value, only);
  };
  const sending = ({ input }: Observation): string[] => [
    'When upstream sends:',
    ...docString(input.bytes.toString()),
  ];
  const written = shortFirst.find((each) => each.outputs.length > 0 && !isUnchanged(each));
  const [kept, dropped] = [
    shortFirst.find(isUnchanged),
    shortFirst.find(({ outputs }) => outputs.length === 0),
  ];
  const isAllWritable =
    writes.some((place) => place.length === 0) && carries.length === 0 && when === undefined;
  const scenarios: [string, string[] | undefined][] = [
    [
      'A message is worked on',
      written && [
        ...sending(written),
        'Then downstream receives:',
        ...docString(expectedOf(contract, written).map(stringifyJson).join('\n')),
      ],
    ],
    [
      'A message passes through',
      kept && [...sending(kept), 'Then downstream receives the messages unchanged'],
    ],
    ['A message is dropped', dropped && [...sending(dropped), 'Then downstream receives nothing']],
    [
      'Recorded messages come to no harm',
      [
        "When upstream sends the contract's examples",
        'Then no message is lost',
        ...(isAllWritable ? [] : ['And everything that the stage does not write passes through']),
      ],
    ],
  ];
  const body = scenarios.flatMap(([title, steps]) =>
    steps ? ['', `Scenario: ${title}`, ...indent(steps)] : [],
  );
  return `${[`Feature: ${name}`, ...indent(['Background:', `  Given the ${quoted(name)} stage`, ...body])].join('\n')}\n`;
}

/**
 * The outputs to expect in a scenario: what the stage wrote, with damage undone, and without duplicates or volatile
 * fields.
 */
function expectedOf(contract: Contract, { input, outputs }: Observation): Json[] {
  return (contract.kind === 'expand' ? outputs : outputs.slice(0, 1)).map(({ value }) =>
    valuesIn(value, contract.volatile).reduceRight(
      (rest, [path]) => withoutValueAt(rest, path),
      undoDamage(contract, input.value, value),
    ),
  );
}
