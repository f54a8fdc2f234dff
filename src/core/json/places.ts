import { formatPointer, type Path } from './pointer.ts';
import { isContainer, type Json, type JsonObject, setMember } from './value.ts';

/** Parts of a message, as paths in which `*` is any one key or index. A place includes all beneath it. */
export type Places = readonly Path[];

const NOWHERE: Places = [];

/** The same places, as seen from inside one member. */
export function placesWithin(places: Places, key: string): Places {
  if (places.length === 0 || coversAll(places)) return places;
  let within: Path[] | undefined;
  for (const place of places) if (place[0] === key || place[0] === '*') (within ??= []).push(place.slice(1));
  return within ?? NOWHERE;
}

export function coversAll(places: Places): boolean {
  for (const place of places) if (place.length === 0) return true;
  return false;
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
  if (!isContainer(value)) return value;
  let left: JsonObject | Json[] | undefined;
  for (const key of Object.keys(value)) {
    const rest = outside((value as JsonObject)[key] as Json, placesWithin(places, key));
    if (rest === undefined) continue;
    left ??= Array.isArray(value) ? [] : {};
    if (Array.isArray(left)) left.push(rest);
    else setMember(left, key, rest);
  }
  return left;
}

/** The values that stand in the places, each with its path. */
export function valuesIn(value: Json | undefined, places: Places, path: Path = []): [Path, Json][] {
  const found: [Path, Json][] = [];
  const visit = (part: Json, within: Places, at: Path): void => {
    if (coversAll(within)) found.push([at, part]);
    else if (isContainer(part))
      for (const key of Object.keys(part)) {
        const inner = placesWithin(within, key);
        if (inner.length > 0) visit((part as JsonObject)[key] as Json, inner, [...at, key]);
      }
  };
  if (value !== undefined && places.length > 0) visit(value, places, path);
  return found;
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
