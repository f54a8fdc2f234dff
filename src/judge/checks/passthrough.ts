import { type Contract, hasWorkFor, placesWaived } from '../../contract/contract.ts';
import { asRow } from '../../contract/databases/as-stored.ts';
import { bothAsEvolved } from '../../contract/ports/as-evolved.ts';
import { retypedAsInput } from '../../contract/ports/retyped.ts';
import { type Finding, located, shown } from '../../core/finding.ts';
import { type Difference, differences, same } from '../../core/json/differences.ts';
import { coversAll, placesWithin } from '../../core/json/places.ts';
import { formatPointer, valueAt } from '../../core/json/pointer.ts';
import type { Json } from '../../core/json/value.ts';
import { isJsonMessage, type JsonMessage } from '../../core/message.ts';
import { isWaivedHazard } from '../../generate/corpus/hazards.ts';
import { changeable } from '../pairing/identity.ts';
import type { Outcome } from '../pairing/pair.ts';
import { describeDamage, isRenaming } from './damage.ts';
import { describeConversion } from './tombstones.ts';

/** What the stage changed that it may not. Paths are in the output. */
export function damageDone(contract: Contract, sent: Json, received: Json): Difference[] {
  const [before, after] = bothAsEvolved(contract, sent, received);
  const [input, output] = [asRow(contract, 'input', before), asRow(contract, 'output', after)];
  const { numbers, volatile, carries } = contract;
  const waived = placesWaived(contract, 'passthrough');
  // A tombstone has no field to carry a value from, or to.
  if (isConversion(contract, input, output) && coversAll(contract.writes) && hasWorkFor(contract, input))
    return [];
  const found = hasWorkFor(contract, sent)
    ? [
        ...differences(input, output, { numbers, ignore: [...changeable(contract), ...waived] }),
        ...carries.flatMap(({ from, to }) => {
          const [before, after] = [valueAt(input, from), valueAt(output, to)];
          // Where there was nothing to carry, a stage may as well write null.
          if (before === undefined && after === null) return [];
          const ignore = to.reduce(placesWithin, [...volatile, ...waived]);
          return differences(before, after, { numbers, ignore }).map((each) => ({
            ...each,
            path: [...to, ...each.path],
          }));
        }),
      ]
    : differences(input, output, { numbers, ignore: waived });
  const retyped = found.length > 0 ? retypedAsInput(contract, output) : output;
  return found
    .filter(
      ({ before, path }) =>
        retyped === output || differences(before, valueAt(retyped, path), { numbers }).length > 0,
    )
    .filter(({ before, path }) => before === undefined || !isWaivedHazard(contract, before, path.at(-1)));
}

/** Whether a tombstone became a value, or a value a tombstone. */
function isConversion({ tombstones }: Contract, input: Json, output: Json): boolean {
  return Boolean(
    input === null ? tombstones?.input && output !== null : tombstones?.output && output === null,
  );
}

export function checkPassthrough(outcome: Outcome, contract: Contract): Finding[] {
  const inputs = outcome.inputs.filter(isJsonMessage);
  const outputs = outcome.outputs.filter(isJsonMessage);
  const [first] = inputs;
  if (!first) return [];
  if (inputs.length === 1) return outputs.flatMap((output) => findingsFor(contract, first, output));
  // These inputs agree outside `writes`. What is left to check is that those outside `when` come out unchanged.
  const busy = inputs.filter(({ value }) => hasWorkFor(contract, value));
  const idle = inputs.filter((input) => !busy.includes(input));
  const changed = outputs.filter((output) => {
    const at = idle.findIndex(({ value }) => damageDone(contract, value, output.value).length === 0);
    return at < 0 || idle.splice(at, 1).length === 0;
  });
  const damaged = changed.filter(
    (output) => !busy.some(({ value }) => damageDone(contract, value, output.value).length === 0),
  );
  const [unmatched] = idle;
  const isShort = outputs.length < inputs.length && contract.kind === 'map';
  if (unmatched && changed[0] && !isShort) return findingsFor(contract, unmatched, changed[0]).slice(0, 1);
  return damaged.flatMap((output) =>
    findingsFor(contract, first, output).map((each) => ({ ...each, suspects: inputs })),
  );
}

/** Whether any output differs from what went in, which shows that the stage did some work. */
export function wasWritten({ inputs, outputs }: Outcome): boolean {
  return outputs.some((output) => !inputs.some((input) => same(input.value, output.value)));
}

function findingsFor(contract: Contract, input: JsonMessage, output: JsonMessage): Finding[] {
  const found = damageDone(contract, input.value, output.value);
  if (found.length === 0) return [];
  if (isConversion(contract, input.value, output.value))
    return [
      {
        law: 'passthrough',
        ...describeConversion(input),
        facts: [['received', shown(output.value)]],
        suspects: [input],
      },
    ];
  const hadNoWork = !hasWorkFor(contract, input.value);
  const added = found.filter(({ before }) => before === undefined);
  const dropped = found.filter(({ after }) => after === undefined);
  return found.flatMap((difference): Finding[] => {
    const { path, before, after } = difference;
    if (before === undefined && dropped.some((other) => isRenaming(other, difference))) return [];
    const renamed = after === undefined ? added.find((other) => isRenaming(difference, other)) : undefined;
    const isInWrites =
      hadNoWork &&
      differences(before, after, { ignore: path.reduce(placesWithin, changeable(contract)) }).length === 0;
    const damage = isInWrites
      ? { kind: 'outside-when', summary: 'A message outside "when" was changed, and must come out whole.' }
      : renamed
        ? { kind: 'renamed', summary: `A key came out under another name: ${formatPointer(renamed.path)}.` }
        : describeDamage(difference);
    const where = located(
      before === undefined ? output.value : input.value,
      path,
      ['sent', shown(before)],
      ['received', shown(after)],
    );
    return [{ law: 'passthrough', ...damage, ...where, suspects: [input] }];
  });
}
