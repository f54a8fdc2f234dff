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
import type { Session } from '../../engine/session.ts';
import { describeDamage, isRenaming } from '../../judge/checks/damage.ts';
import { findCopies } from './infer-carries.ts';
import {
  type Change,
  isBranch,
  isDoneToAnyField,
  isNeverMeant,
  isRedaction,
  outputFor,
  PROBE_KEY,
} from './intent.ts';
import { type Observation, type Sample, samplesOf } from './observe.ts';

/** A change, with all those that were made to its message. */
type ChangeAmong = Change & { among: Difference[] };

const ZERO_VALUES = ['null', '""', '0', 'false', '[]', '{}'];

/** Duplicate outputs are a fault, so they do not make the stage an `expand`. */
export function inferKind(observations: Observation[]): Kind {
  const counts = observations.map(
    ({ outputs }) => new Set(outputs.map(({ value }) => canonical(value))).size,
  );
  return counts.some((count) => count > 1) ? 'expand' : counts.includes(0) ? 'filter' : 'map';
}

/**
 * Infers `writes` from the changes that look intended. Likely damage is left out, so that the laws report it. Where
 * the observations are of generated messages, `recorded` has those of the traffic, and only new places are sought.
 */
export async function inferWrites(
  session: Session,
  observations: Observation[],
  recorded?: Sample[],
): Promise<Path[]> {
  const samples = samplesOf(observations);
  const moves = findCopies(samples).filter(
    ({ from, to }) =>
      samples.every(({ output }) => valueAt(output, from) === undefined) && !differsOnlyInCase(from, to),
  );
  if (await buildsAnew(session, samples, moves.length > 0)) return [[]];

  const byPlace = new Map<string, ChangeAmong[]>();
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
    if (recorded && covers(session.contract.writes, path)) continue;
    const isRemoved = samples.every(({ output }) => valuesIn(output, [path]).length === 0);
    // A stage that renames fields, turns them into others or strips secrets is meant to remove some.
    const isMeant = isRemoved
      ? !changes.some(isCaseChange) &&
        (moves.length > 0 ||
          (await isRedaction(session, changes[0] as Change)) ||
          (await isConsumed(session, changes)))
      : await isIntended(session, changes, samples, recorded);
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
  return member(await outputFor(session, { ...first.input, [PROBE_KEY]: 'x' }), PROBE_KEY) === undefined;
}

/** Whether another value in a removed field changes the output. */
async function isConsumed(session: Session, changes: ChangeAmong[]): Promise<boolean> {
  const { input, output, path, before } = changes[0] as ChangeAmong;
  const other = changes.findLast((change) => !same(change.before, before))?.before;
  if (other === undefined) return false;
  const changedBy = async (value: Json): Promise<Path[]> =>
    differences(output, (await outputFor(session, value)) ?? output).map((each) => each.path);
  const changed = await changedBy(withValueAt(input, path, other));
  const noise = await changedBy(input);
  return changed.some((place) => !covers(noise, place));
}

/** Whether a key only came out in another case. */
function isCaseChange(change: ChangeAmong): boolean {
  return change.among.some(
    (other) =>
      (isRenaming(other, change) || isRenaming(change, other)) && differsOnlyInCase(other.path, change.path),
  );
}

async function isIntended(
  session: Session,
  changes: ChangeAmong[],
  samples: Sample[],
  recorded?: Sample[],
): Promise<boolean> {
  const { id, kind } = session.contract;
  const byKind = new Map(changes.toReversed().map((change) => [describeDamage(change).kind, change]));
  for (const [damage, change] of byKind) {
    const { path } = change;
    const isId = isIdPart(path, id) && kind !== 'expand';
    if (damage === 'dropped' || isNeverMeant(change) || isId) continue;
    if (damage !== 'added') {
      const isUsual =
        changes.length > samples.filter(({ input }) => valueAt(input, path) !== undefined).length / 2;
      if (recorded && !(await isBranch(session, change, isUsual, recorded))) continue;
      if (!(await isDoneToAnyField(session, change))) return true;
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

function differsOnlyInCase(from: Path, to: Path): boolean {
  return formatPointer(from).toLowerCase() === formatPointer(to).toLowerCase() && String(from) !== String(to);
}
