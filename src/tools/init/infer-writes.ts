import type { Kind } from '../../contract/contract.ts';
import { isIdPart } from '../../contract/id.ts';
import { type Difference, differences, same } from '../../core/json/differences.ts';
import { covers, tidyPlaces, valuesIn } from '../../core/json/places.ts';
import {
  formatPointer,
  generalise,
  type Path,
  parsePointer,
  valueAt,
  withValueAt,
} from '../../core/json/pointer.ts';
import { canonical, stringifyJson } from '../../core/json/stringify.ts';
import { isObject, type Json, member, members } from '../../core/json/value.ts';
import { messageFromValue } from '../../core/message.ts';
import type { Session } from '../../engine/session.ts';
import { describeDamage, isRenaming } from '../../judge/checks/damage.ts';
import { findCopies, NEVER_MEANT } from './infer-carries.ts';
import { type Observation, observeAlone, type Sample, samplesOf } from './observe.ts';

type Change = Difference & Sample & { among: Difference[] };

const ZERO_VALUES = ['null', '""', '0', 'false', '[]', '{}'];
const PROBE_KEY = 'stagecheck_probe';

/** Duplicate outputs are a fault, so they do not make the stage an `expand`. */
export function inferKind(observations: Observation[]): Kind {
  const counts = observations.map(
    ({ outputs }) => new Set(outputs.map(({ value }) => canonical(value))).size,
  );
  return counts.some((count) => count > 1) ? 'expand' : counts.includes(0) ? 'filter' : 'map';
}

/** Infers `writes` from the changes that look intended. Likely damage is left out, so that the laws report it. */
export async function inferWrites(session: Session, observations: Observation[]): Promise<Path[]> {
  const samples = samplesOf(observations);
  const moves = findCopies(samples).filter(
    ({ from, to }) =>
      samples.every(({ output }) => valueAt(output, from) === undefined) && !differsOnlyInCase(from, to),
  );
  if (await buildsAnew(session, samples, moves.length > 0)) return [[]];

  const byPlace = new Map<string, Change[]>();
  for (const sample of samples) {
    const among = differences(sample.input, sample.output);
    for (const difference of among) {
      const root = difference.before === undefined ? sample.output : sample.input;
      const pointer = formatPointer(generalise(root, difference.path));
      const change = { ...difference, ...sample, among };
      if (!byPlace.get(pointer)?.push(change)) byPlace.set(pointer, [change]);
    }
  }
  const places = moves.flatMap(({ from, to }) => [from, to]);
  for (const [pointer, changes] of byPlace) {
    const path = parsePointer(pointer);
    const isRemoved = samples.every(({ output }) => valuesIn(output, [path]).length === 0);
    // A stage that renames fields, or turns them into others, is meant to remove some.
    const isMeant = isRemoved
      ? !changes.some(isCaseChange) && (moves.length > 0 || (await isConsumed(session, changes)))
      : await isIntended(session, changes, samples);
    if (isMeant) places.push(path);
  }
  return tidyPlaces(places);
}

/**
 * Whether the stage builds its output anew, rather than passing the message on with changes. Dropping unknown fields
 * does not show that alone, since decoding into a struct does the same by accident.
 */
async function buildsAnew(session: Session, samples: Sample[], movesFields: boolean): Promise<boolean> {
  const [first] = samples;
  const keepsNothing = ({ input, output }: Sample): boolean =>
    !isObject(input) || members(input).every(([key]) => member(output, key) === undefined);
  if (!first || !isObject(first.input)) return !samples.every(({ input, output }) => same(input, output));
  const isLeftOut = (key: string): boolean =>
    samples.every(
      ({ input, output }) => member(input, key) !== undefined && member(output, key) === undefined,
    );
  if (!movesFields && !samples.every(keepsNothing) && !Object.keys(first.input).some(isLeftOut)) return false;
  const [probed] = await observeAlone(session, messageFromValue({ ...first.input, [PROBE_KEY]: 'x' }));
  return member(probed?.outputs[0]?.value, PROBE_KEY) === undefined;
}

/** Whether another value in a removed field changes the output. */
async function isConsumed(session: Session, changes: Change[]): Promise<boolean> {
  const { input, output, path, before } = changes[0] as Change;
  const other = changes.findLast((change) => !same(change.before, before))?.before;
  if (other === undefined) return false;
  const changedBy = async (value: Json): Promise<Path[]> => {
    const [seen] = await observeAlone(session, messageFromValue(value));
    return differences(output, seen?.outputs[0]?.value ?? output).map((each) => each.path);
  };
  const changed = await changedBy(withValueAt(input, path, other));
  const noise = await changedBy(input);
  return changed.some((place) => !covers(noise, place));
}

/** Whether a key only came out in another case. */
function isCaseChange(change: Change): boolean {
  return change.among.some(
    (other) =>
      (isRenaming(other, change) || isRenaming(change, other)) && differsOnlyInCase(other.path, change.path),
  );
}

async function isIntended(session: Session, changes: Change[], samples: Sample[]): Promise<boolean> {
  const { id, kind } = session.contract;
  const byKind = new Map(changes.toReversed().map((change) => [describeDamage(change).kind, change]));
  for (const [damage, change] of byKind) {
    const { path } = change;
    const isId = isIdPart(path, id) && kind !== 'expand';
    if (damage === 'dropped' || NEVER_MEANT.includes(damage) || isId) continue;
    if (damage !== 'added') {
      if (!(await isDoneToAnyField(session, change, damage))) return true;
      continue;
    }
    const added = changes.filter(({ before }) => before === undefined);
    const isKnownField = samples.some(({ input }) => valueAt(input, path) !== undefined);
    const isZeroFill =
      isKnownField && added.every(({ after }) => ZERO_VALUES.includes(stringifyJson(after ?? null)));
    if (!isZeroFill && !isCaseChange(change)) return true;
  }
  return false;
}

/**
 * Whether the stage does the same damage to an invented field. If so, it is a side effect of how the stage handles
 * JSON.
 */
async function isDoneToAnyField(
  session: Session,
  { input, before }: Change,
  damage: string,
): Promise<boolean> {
  if (!isObject(input) || before === undefined) return false;
  const [observation] = await observeAlone(session, messageFromValue({ ...input, [PROBE_KEY]: before }));
  const after = member(observation?.outputs[0]?.value, PROBE_KEY);
  return (
    after !== undefined && !same(before, after) && describeDamage({ path: [], before, after }).kind === damage
  );
}

function differsOnlyInCase(from: Path, to: Path): boolean {
  return formatPointer(from).toLowerCase() === formatPointer(to).toLowerCase() && String(from) !== String(to);
}
