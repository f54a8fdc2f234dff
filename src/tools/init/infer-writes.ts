import type { Kind } from '../../contract/contract.ts';
import { type Difference, differences, same } from '../../core/json/differences.ts';
import { tidyPlaces } from '../../core/json/places.ts';
import {
  formatPointer,
  generalise,
  type Path,
  parsePointer,
  startsWith,
  valueAt,
  walk,
} from '../../core/json/pointer.ts';
import { canonical, canonicalAsDoubles, stringifyJson } from '../../core/json/stringify.ts';
import { isObject, type Json, member, members } from '../../core/json/value.ts';
import { messageFromValue } from '../../core/message.ts';
import type { Session } from '../../engine/session.ts';
import { describeDamage, isRenaming } from '../../judge/checks/damage.ts';
import type { Clauses } from './draft.ts';
import { observeAlone, type Sighting } from './observe.ts';

interface Passage {
  input: Json;
  output: Json;
}

type Change = Difference & Passage & { among: Difference[] };

/** No stage means these. */
const ALWAYS_DAMAGE = [
  'dropped',
  'rounded',
  'object-to-array',
  'empty-to-null',
  'broken-characters',
  'wrong-encoding',
  'cut-at-nul',
];
const ZERO_VALUES = ['null', '""', '0', 'false', '[]', '{}'];
const PROBE_KEY = 'stagecheck_probe';

/** Copies of one output are a fault, and do not make an expand. */
export function inferKind(sightings: Sighting[]): Kind {
  const counts = sightings.map(({ outputs }) => new Set(outputs.map(({ value }) => canonical(value))).size);
  return counts.some((count) => count > 1) ? 'expand' : counts.includes(0) ? 'filter' : 'map';
}

/** The changes that the stage means. What looks like damage is left out, so that the laws report it. */
export async function inferWrites(
  session: Session,
  sightings: Sighting[],
): Promise<Pick<Clauses, 'writes' | 'carries'>> {
  const passages = sightings.flatMap(({ input, outputs }) =>
    outputs.map(({ value }) => ({ input: input.value, output: value })),
  );
  const copies = findCopies(passages);
  const moves = copies.filter(
    ({ from, to }) =>
      passages.every(({ output }) => valueAt(output, from) === undefined) && !isRespelling(from, to),
  );
  const asClause = (pairs: typeof copies): Record<string, string> =>
    Object.fromEntries(pairs.map(({ to, from }) => [formatPointer(to), formatPointer(from)]));
  const surviving = passages.map(
    ({ input, output }) =>
      members(input).filter(([key]) => member(output, key) !== undefined).length /
      (members(input).length || 1),
  );
  if (surviving.every((share) => share === 0 || (share < 0.5 && moves.length > 0)))
    return { writes: [''], carries: asClause(copies) };

  const byPlace = new Map<string, Change[]>();
  for (const passage of passages) {
    const among = differences(passage.input, passage.output);
    for (const difference of among) {
      const root = difference.before === undefined ? passage.output : passage.input;
      const pointer = formatPointer(generalise(root, difference.path));
      const change = { ...difference, ...passage, among };
      if (!byPlace.get(pointer)?.push(change)) byPlace.set(pointer, [change]);
    }
  }
  const places = moves.flatMap(({ from, to }) => [from, to]);
  for (const [pointer, changes] of byPlace) {
    if (await isMeant(session, changes, passages)) places.push(parsePointer(pointer));
  }
  return { writes: tidyPlaces(places).map(formatPointer), carries: asClause(moves) };
}

async function isMeant(session: Session, changes: Change[], passages: Passage[]): Promise<boolean> {
  const { id, kind } = session.contract;
  const byKind = new Map(changes.toReversed().map((change) => [describeDamage(change).kind, change]));
  for (const [damage, change] of byKind) {
    const { path, among } = change;
    if (ALWAYS_DAMAGE.includes(damage) || (id && String(path) === String(id) && kind !== 'expand')) continue;
    if (damage !== 'added') {
      if (!(await isDoneToAnyField(session, change, damage))) return true;
      continue;
    }
    const added = changes.filter(({ before }) => before === undefined);
    const isKnownField = passages.some(({ input }) => valueAt(input, path) !== undefined);
    const isZeroFill =
      isKnownField && added.every(({ after }) => ZERO_VALUES.includes(stringifyJson(after ?? null)));
    if (!isZeroFill && !among.some((other) => isRenaming(other, change) && isRespelling(other.path, path)))
      return true;
  }
  return false;
}

/** What a stage also does to a field that it cannot know of is a side effect of how it handles JSON. */
async function isDoneToAnyField(
  session: Session,
  { input, before }: Change,
  damage: string,
): Promise<boolean> {
  if (!isObject(input) || before === undefined) return false;
  const [sighting] = await observeAlone(session, messageFromValue({ ...input, [PROBE_KEY]: before }));
  const after = member(sighting?.outputs[0]?.value, PROBE_KEY);
  return (
    after !== undefined && !same(before, after) && describeDamage({ path: [], before, after }).kind === damage
  );
}

function isRespelling(from: Path, to: Path): boolean {
  return formatPointer(from).toLowerCase() === formatPointer(to).toLowerCase() && String(from) !== String(to);
}

/** The places in the output that always hold the value of one place in the input, rounded or not. */
function findCopies(passages: Passage[]): { to: Path; from: Path }[] {
  const [first] = passages;
  if (!first) return [];
  const fixedPaths = (root: Json): Path[] =>
    [...walk(root)].map(([path]) => path).filter((path) => !generalise(root, path).includes('*'));
  const keyAt = (root: Json, path: Path): string => canonicalAsDoubles(valueAt(root, path) ?? null);
  const sources = fixedPaths(first.input).map((path) => ({ path, key: keyAt(first.input, path) }));
  const copies: { to: Path; from: Path }[] = [];
  for (const to of fixedPaths(first.output)) {
    if (copies.some((copy) => startsWith(to, copy.to))) continue;
    const key = keyAt(first.output, to);
    // A value that never varies may match by chance.
    const isTelling =
      passages.length === 1 ? key.length > 6 : passages.some(({ output }) => keyAt(output, to) !== key);
    const source =
      isTelling &&
      sources.find(
        (each) =>
          each.key === key &&
          passages.every(({ input, output }) => keyAt(input, each.path) === keyAt(output, to)),
      );
    if (source) copies.push({ to, from: source.path });
  }
  return copies;
}
