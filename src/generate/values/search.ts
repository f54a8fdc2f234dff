import type { Places } from '../../core/json/places.ts';
import type { Path } from '../../core/json/pointer.ts';
import { isObject, type Json } from '../../core/json/value.ts';
import type { Random } from './random.ts';
import type { Shape } from './shape.ts';

/** What sort of value to make. */
export interface Style {
  /** The chance that an optional field is present. */
  optional: number;
  /** Optional fields that are present in any case, with all beneath them. */
  wanted: Places;
  /** Whether branches, types, enum values and counts are random. If not, the first that works is taken. */
  isVaried: boolean;
  /** Whether the whole value may be of a type that the schema allows only by saying nothing of it. */
  mayStray?: boolean;
  /** After about this many values, only what is required is added. */
  room: number;
  /** How many different numbers to draw on. */
  span: number;
  /** Values to avoid, wherever the schema allows another. */
  shuns(value: Json, key?: string): boolean;
}

/** Where the search gave up. */
export interface Obstacle {
  keyword: string;
  path: Path;
}

/** One search for one value. */
export interface Search {
  random: Random;
  style: Style;
  path: string[];
  /** The shapes along `path`, by which recursion is noticed. */
  within: Shape[];
  /** `style.wanted`, as seen from `path`. */
  wanted: Places;
  spent: number;
  obstacle?: Obstacle;
  /** The shape of the value made last, with the choices that led to it. */
  settled?: Shape;
  /** Makes the value under a key of the container at hand. */
  member(shape: Shape, key: string): Json | undefined;
}

export function isBlank(value: Json): boolean {
  if (Array.isArray(value)) return value.length === 0;
  if (!isObject(value)) return !value;
  for (const _ in value) return false;
  return true;
}

function isEmptyObject(value: Json): boolean {
  return isObject(value) && isBlank(value);
}

export const LEAN: Style = {
  optional: 0,
  wanted: [],
  isVaried: false,
  room: 3000,
  span: 900,
  shuns: isBlank,
};
export const FULL: Style = { ...LEAN, optional: 1 };
export const VARIED: Style = {
  ...LEAN,
  optional: 0.5,
  isVaried: true,
  mayStray: true,
  room: 300,
  span: 100_000,
  shuns: isEmptyObject,
};

const DEEPEST_OPTIONAL = 8;

export function giveUp(search: Search, keyword: string): undefined {
  search.obstacle = { keyword, path: [...search.path] };
  return undefined;
}

export function hasRoom(search: Search): boolean {
  return search.spent < search.style.room && search.path.length < DEEPEST_OPTIONAL;
}
