import type { Contract } from '../../../contract/contract.ts';
import { type Difference, differences, same } from '../../../core/json/differences.ts';
import { covers, type Places, placesWithin, touches, valuesIn } from '../../../core/json/places.ts';
import { formatPointer, type Path, valueAt } from '../../../core/json/pointer.ts';
import { isObject, type Json, type JsonObject, member, setMember } from '../../../core/json/value.ts';

/** One message and one of its outputs. */
export interface Passage {
  input: Json;
  output: Json;
}

/** Where the stage wrote differently for two messages. Leaving two different old values alone is writing the same. */
export function writtenDifferences(
  first: Passage,
  second: Passage,
  contract: Contract,
  ignored: Places,
): Difference[] {
  const ignore = [...ignored, ...contract.carries.map(({ to }) => to)];
  const how = { numbers: contract.numbers };
  const isLeftAlone = ({ input, output }: Passage, path: Path): boolean =>
    same(valueAt(input, path), valueAt(output, path), how);

  function compare(path: Path): Difference[] {
    if (covers(ignore, path) || (isLeftAlone(first, path) && isLeftAlone(second, path))) return [];
    const [before, after] = [valueAt(first.output, path), valueAt(second.output, path)];
    const isOpen = (value: Json | undefined): boolean => isObject(value) || value === undefined;
    if (isOpen(before) && isOpen(after)) {
      return [...new Set([...Object.keys(before ?? {}), ...Object.keys(after ?? {})])].flatMap((key) =>
        compare([...path, key]),
      );
    }
    const found = differences(before, after, { ...how, ignore: path.reduce(placesWithin, ignore) });
    return found.map((each) => ({ ...each, path: [...path, ...each.path] }));
  }

  // A `*` matches only members that exist, so only members that both inputs have can be compared.
  const isCommon = (path: Path): boolean =>
    path.every((_, depth) => {
      const isWildcard = contract.writes.some(
        (place) => place[depth] === '*' && depth < place.length - 1 && touches([place], path),
      );
      const prefix = path.slice(0, depth + 1);
      return !isWildcard || [first, second].every(({ input }) => valueAt(input, prefix) !== undefined);
    });
  const [one, two] = [valuesIn(first.output, contract.writes), valuesIn(second.output, contract.writes)];
  const isSameAt = ([path, value]: [Path, Json], at: number): boolean =>
    String(path) === String(two[at]?.[0]) && same(value, two[at]?.[1], how);
  if (one.length === two.length && one.every(isSameAt)) return [];
  const places = [...one, ...two].map(([path]) => path);
  return [...new Map(places.map((path) => [formatPointer(path), path])).values()]
    .filter(isCommon)
    .flatMap(compare);
}

/** A copy of `donor`, with the values at `places` taken from `anchor`. */
export function graft(anchor: Json | undefined, donor: Json | undefined, places: Places): Json | undefined {
  if (places.length === 0) return donor;
  if (Array.isArray(anchor) && !covers(places, [])) {
    return anchor.map((item, index) => {
      const grafted = graft(item, member(donor, String(index)) ?? item, placesWithin(places, String(index)));
      return grafted === undefined ? item : grafted;
    });
  }
  if (covers(places, []) || !isObject(anchor)) return anchor;
  const base = isObject(donor) ? donor : anchor;
  const grafted: JsonObject = {};
  for (const key of new Set([...Object.keys(base), ...Object.keys(anchor)])) {
    const value = graft(member(anchor, key), member(base, key), placesWithin(places, key));
    if (value !== undefined) setMember(grafted, key, value);
  }
  return grafted;
}
