import { isValidInput } from '../../contract/validity.ts';
import { same } from '../../core/json/differences.ts';
import { memo } from '../../core/json/memo.ts';
import { valuesIn } from '../../core/json/places.ts';
import {
  formatPointer,
  generalise,
  type Path,
  startsWith,
  valueAt,
  walk,
  withoutValueAt,
  withValueAt,
} from '../../core/json/pointer.ts';
import { canonical } from '../../core/json/stringify.ts';
import { isObject, type Json, type JsonObject } from '../../core/json/value.ts';
import { type JsonMessage, messageFromValue } from '../../core/message.ts';
import { distinct, spread } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { writtenDifferences } from '../../judge/checks/comparison/written.ts';
import { type Observation, observe } from './observe.ts';

const ANCHORS_PER_FATE = 2;
const VALUES_PER_PLACE = 6;
const DEEPEST = 4;
const MOST_ALONE = 40;

type Fate = 'written' | 'kept' | 'dropped';

function fateOf({ input, outputs }: Observation, { contract }: Session): Fate {
  const isWritten = ({ value }: JsonMessage): boolean =>
    !same(
      valuesIn(input.value, contract.writes).map(([, each]) => each),
      valuesIn(value, contract.writes).map(([, each]) => each),
    );
  return outputs.length === 0
    ? 'dropped'
    : outputs.length > 1 || outputs.some(isWritten)
      ? 'written'
      : 'kept';
}

/**
 * Infers `reads` by changing one field at a time in a few messages, and seeing whether the result changes. The new
 * values come from `donors`.
 */
export async function inferReads(
  session: Session,
  observations: Observation[],
  donors: JsonMessage[],
): Promise<Path[]> {
  const bySize = observations.toSorted((a, b) => b.input.bytes.length - a.input.bytes.length);
  const anchors = (['written', 'kept', 'dropped'] as const).flatMap((fate) =>
    spread(
      bySize.filter((each) => fateOf(each, session) === fate),
      ANCHORS_PER_FATE,
    ),
  );
  const known = new Map<string, Path>();
  for (const { input } of observations) {
    for (const [path] of walk(input.value)) {
      if (path.length > 0 && path.length <= DEEPEST && !generalise(input.value, path).includes('*'))
        known.set(formatPointer(path), path);
    }
  }
  // A stage may leave a value that is already there, or build on it. Its own outputs supply such values.
  const written = session.contract.writes.filter((place) => place.length > 0 && !place.includes('*'));
  for (const place of written) known.set(formatPointer(place), place);
  const outputs = observations.flatMap((each) => each.outputs);
  const childrenOf = (parent: Path): Path[] =>
    [...known.values()].filter(
      (path) => String(path.slice(0, -1)) === String(parent) && path.length === parent.length + 1,
    );

  const donorValuesAt = memo((path: Path) => [
    ...valuesAt(donors, path),
    ...(written.some((place) => startsWith(place, path)) ? valuesAt(outputs, path) : []),
  ]);

  /** Changes each path in each anchor. One run serves all the anchors, but for the variants that it cannot pair. */
  async function readAmong(candidates: Path[]): Promise<Path[]> {
    const trials = new Map<JsonMessage, { anchor: Observation; path: Path }>();
    for (const anchor of anchors)
      for (const path of candidates)
        for (const variant of variantsAt(session, anchor.input.value, path, donorValuesAt(path)))
          trials.set(variant, { anchor, path });
    const read = new Set<Path>();
    async function attempt(variants: JsonMessage[], mostAlone: number): Promise<void> {
      for (const observation of variants.length > 0 ? await observe(session, variants, mostAlone) : []) {
        const trial = trials.get(observation.input);
        trials.delete(observation.input);
        if (trial && differs(trial.anchor, observation, session)) read.add(trial.path);
      }
    }
    await attempt([...trials.keys()], 0);
    for (const anchor of anchors) {
      const open = [...trials].filter(([, trial]) => trial.anchor === anchor && !read.has(trial.path));
      await attempt(
        open.map(([variant]) => variant),
        MOST_ALONE,
      );
    }
    return candidates.filter((path) => read.has(path));
  }

  /** Narrows each path that is read to those of its children that are, a level at a time. */
  async function narrowed(parents: Path[]): Promise<Path[]> {
    if (parents.length === 0) return [];
    const deepest = await narrowed(await readAmong(parents.flatMap(childrenOf)));
    return parents.flatMap((parent) => {
      const within = deepest.filter((path) => startsWith(path, parent));
      return within.length > 0 ? within : [parent];
    });
  }
  return narrowed(await readAmong(childrenOf([])));
}

function valuesAt(donors: JsonMessage[], path: Path): Json[] {
  const found = donors.map(({ value }) => valueAt(value, path)).filter((value) => value !== undefined);
  return spread([...new Map(found.map((value) => [canonical(value), value])).values()], VALUES_PER_PLACE);
}

function variantsAt({ contract }: Session, anchor: Json, path: Path, donorValues: Json[]): JsonMessage[] {
  if (!isObject(valueAt(anchor, path.slice(0, -1)))) return [];
  const edited = [
    withoutValueAt(anchor, path),
    ...donorValues.map((value) => withValueAt(anchor, path, value)),
  ];
  return distinct(
    edited.filter((value) => !same(anchor, value)).map((value) => messageFromValue(value)),
  ).filter((variant) => isValidInput(contract, variant));
}

function differs(anchor: Observation, other: Observation, { contract }: Session): boolean {
  const agree = (one: JsonMessage, two: JsonMessage): boolean =>
    writtenDifferences(
      { input: anchor.input.value, output: one.value },
      { input: other.input.value, output: two.value },
      contract,
      contract.volatile,
    ).length === 0;
  return (
    anchor.outputs.length !== other.outputs.length ||
    !anchor.outputs.every((one) => other.outputs.some((two) => agree(one, two)))
  );
}

/**
 * Infers `when`: a field that is present, or has one value, in every message that the stage worked on, and not in
 * some of the rest.
 */
export function inferWhen(
  session: Session,
  observations: Observation[],
  reads: Path[],
): JsonObject | undefined {
  const [busy, idle] = [false, true].map((isKept) =>
    observations
      .filter((each) => (fateOf(each, session) === 'kept') === isKept)
      .map(({ input }) => input.value),
  ) as [Json[], Json[]];
  if (busy.length === 0) return undefined;
  const candidates = reads.flatMap((path) => {
    const values = busy.map((value) => valueAt(value, path));
    const [first] = values;
    if (first === undefined || values.includes(undefined)) return [];
    const isConstant =
      (typeof first === 'string' || typeof first === 'boolean') && values.every((value) => value === first);
    const present = {
      schema: requiring(path, {}),
      excluded: idle.filter((value) => valueAt(value, path) === undefined).length,
    };
    const equal = {
      schema: requiring(path, { const: first }),
      excluded: idle.filter((value) => valueAt(value, path) !== first).length,
    };
    return isConstant ? [present, equal] : [present];
  });
  const [best] = candidates.sort((a, b) => b.excluded - a.excluded);
  return best && best.excluded > 0 ? best.schema : undefined;
}

function requiring([key, ...rest]: Path, leaf: JsonObject): JsonObject {
  if (key === undefined) return leaf;
  const inner = requiring(rest, leaf);
  return { required: [key], ...(Object.keys(inner).length > 0 ? { properties: { [key]: inner } } : {}) };
}
