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
import { type Observation, observeAlone } from './observe.ts';

interface InputOutput {
  input: Json;
  output: Json;
}

type Change = Difference & InputOutput & { among: Difference[] };

/** Kinds of change that no stage makes on purpose. */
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

/** Duplicate outputs are a fault, so they do not make the stage an `expand`. */
export function inferKind(observations: Observation[]): Kind {
  const counts = observations.map(
    ({ outputs }) => new Set(outputs.map(({ value }) => canonical(value))).size,
  );
  return counts.some((count) => count > 1) ? 'expand' : counts.includes(0) ? 'filter' : 'map';
}

/**
 * Infers `writes` and `carries` from the changes that look intended. Likely damage is left out, so that the laws
 * report it.
 */
export async function inferWrites(
  session: Session,
  observations: Observation[],
): Promise<Pick<Clauses, 'writes' | 'carries'>> {
  const samples = observations.flatMap(({ input, outputs }) =>
    outputs.map(({ value }) => ({ input: input.value, output: value })),
  );
  const copies = findCopies(samples);
  const moves = copies.filter(
    ({ from, to }) =>
      samples.every(({ output }) => valueAt(output, from) === undefined) && !differsOnlyInCase(from, to),
  );
  const asClause = (pairs: typeof copies): Record<string, string> =>
    Object.fromEntries(pairs.map(({ to, from }) => [formatPointer(to), formatPointer(from)]));
  const surviving = samples.map(
    ({ input, output }) =>
      members(input).filter(([key]) => member(output, key) !== undefined).length /
      (members(input).length || 1),
  );
  if (surviving.every((share) => share === 0 || (share < 0.5 && moves.length > 0)))
    return { writes: [''], carries: asClause(copies) };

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
    if (await isIntended(session, changes, samples)) places.push(parsePointer(pointer));
  }
  return { writes: tidyPlaces(places).map(formatPointer), carries: asClause(moves) };
}

async function isIntended(session: Session, changes: Change[], samples: InputOutput[]): Promise<boolean> {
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
    const isKnownField = samples.some(({ input }) => valueAt(input, path) !== undefined);
    const isZeroFill =
      isKnownField && added.every(({ after }) => ZERO_VALUES.includes(stringifyJson(after ?? null)));
    if (
      !isZeroFill &&
      !among.some((other) => isRenaming(other, change) && differsOnlyInCase(other.path, path))
    )
      return true;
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

/** The places in the output that always hold the value of one place in the input, rounded or not. */
function findCopies(samples: InputOutput[]): { to: Path; from: Path }[] {
  const [first] = samples;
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
    const isDistinctive =
      samples.length === 1 ? key.length > 6 : samples.some(({ output }) => keyAt(output, to) !== key);
    const source =
      isDistinctive &&
      sources.find(
        (each) =>
          each.key === key &&
          samples.every(({ input, output }) => keyAt(input, each.path) === keyAt(output, to)),
      );
    if (source) copies.push({ to, from: source.path });
  }
  return copies;
}
