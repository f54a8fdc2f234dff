import { type Difference, differences, same } from '../../core/json/differences.ts';
import { memo } from '../../core/json/memo.ts';
import { covers, type Places } from '../../core/json/places.ts';
import { formatPointer, type Path, startsWith, valueAt } from '../../core/json/pointer.ts';
import { canonicalAsDoubles } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import { isMisreading, isNeverMeant } from './intent.ts';
import { fixedPaths, type Sample } from './observe.ts';

interface Copy {
  to: Path;
  from: Path;
}

/** Infers `carries`: the copies that the stage makes into the places that it writes. */
export function inferCarries(writes: Places, real: Sample[], probed: Sample[] = []): Record<string, string> {
  const copies = findCopies(real, probed).filter(({ to }) => covers(writes, to));
  return Object.fromEntries(copies.map(({ to, from }) => [formatPointer(to), formatPointer(from)]));
}

/** The places in real outputs that always hold the value of one place in the input, damaged or not. */
export function findCopies(real: Sample[], probed: Sample[] = []): Copy[] {
  const all = [...real, ...probed];
  const keyAt = (root: Json, path: Path): string => canonicalAsDoubles(valueAt(root, path) ?? null);
  const placesIn = memo(({ input }: Sample) =>
    fixedPaths([input]).map((path) => ({ path, key: keyAt(input, path) })),
  );
  const copies: Copy[] = [];
  for (const to of fixedPaths(real.map(({ output }) => output))) {
    if (copies.some((copy) => startsWith(to, copy.to))) continue;
    const witness = all.find(({ output }) => (valueAt(output, to) ?? null) !== null);
    if (!witness) continue;
    const key = keyAt(witness.output, to);
    // A value that never varies may match by chance.
    const isDistinctive =
      all.length === 1 ? key.length > 6 : all.some(({ output }) => keyAt(output, to) !== key);
    const source = placesIn(witness).find(
      (each) =>
        isDistinctive &&
        each.key === key &&
        real.every((sample) => isCopy(sample, { from: each.path, to }, isNeverMeant)) &&
        probed.every((sample) =>
          isCopy(sample, { from: each.path, to }, (change) => isNeverMeant(change) || isMisreading(change)),
        ),
    );
    if (source) copies.push({ to, from: source.path });
  }
  return copies;
}

function isCopy(
  { input, output }: Sample,
  { from, to }: Copy,
  isDamage: (difference: Difference) => boolean,
): boolean {
  const [before, after] = [valueAt(input, from), valueAt(output, to)];
  if (before === undefined) return after === undefined || after === null;
  return same(before, after) || differences(before, after).every(isDamage);
}
