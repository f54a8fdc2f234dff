import { formatPointer, type Path } from './pointer.ts';
import { isObject, type Json, members } from './value.ts';

/** Parts of a message, as paths in which `*` is any one key or index. A place includes all beneath it. */
export type Places = readonly Path[];

/** The same places, as seen from inside one member. */
export function placesWithin(places: Places, key: string): Places {
  if (places.length === 0 || coversAll(places)) return places;
  return places.filter(([first]) => first === key || first === '*').map((place) => place.slice(1));
}

export function coversAll(places: Places): boolean {
  return places.some((place) => place.length === 0);
}

export function covers(places: Places, path: Path): boolean {
  return coversAll(path.reduce(placesWithin, places));
}

/** Whether `path` is in one of the places, or on the way to one. */
export function touches(places: Places, path: Path): boolean {
  return path.reduce(placesWithin, places).length > 0;
}

/** What lies outside the places. A container on the way to a place counts only for what else it holds. */
export function outside(value: Json, places: Places): Json | undefined {
  if (places.length === 0) return value;
  if (coversAll(places) || value === null) return undefined;
  if (!Array.isArray(value) && !isObject(value)) return value;
  const left = members(value).flatMap(([key, child]) => {
    const rest = outside(child, placesWithin(places, key));
    return rest === undefined ? [] : [[key, rest] as const];
  });
  if (left.length === 0) return undefined;
  return Array.isArray(value) ? left.map(([, rest]) => rest) : Object.fromEntries(left);
}

/** The values that stand in the places, each with its path. */
export function valuesIn(value: Json | undefined, places: Places, path: Path = []): [Path, Json][] {
  if (value === undefined || places.length === 0) return [];
  if (coversAll(places)) return [[path, value]];
  return members(value).flatMap(([key, child]) => valuesIn(child, placesWithin(places, key), [...path, key]));
}

/** More keys than this in one object are data, not fields. */
const MOST_SIBLINGS = 12;

/** The same places without repeats, and with `*` for the keys of an object that has very many. */
export function tidyPlaces(places: Places): Path[] {
  const unique = (paths: Places): Path[] => [
    ...new Map(paths.map((path) => [formatPointer(path), path])).values(),
  ];
  const siblings = new Map<string, number>();
  const parentOf = (place: Path): string => formatPointer(place.slice(0, -1));
  for (const place of unique(places)) siblings.set(parentOf(place), (siblings.get(parentOf(place)) ?? 0) + 1);
  const isData = (place: Path): boolean =>
    place.length > 1 && (siblings.get(parentOf(place)) ?? 0) > MOST_SIBLINGS;
  const general = unique(places.map((place) => (isData(place) ? [...place.slice(0, -1), '*'] : place)));
  return general.filter((place) => !general.some((other) => other !== place && covers([other], place)));
}
