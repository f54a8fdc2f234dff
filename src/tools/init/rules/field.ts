// The fields of inputs and outputs, as drafted rules name them in CEL.
import { type Path, valueAt } from '../../../core/json/pointer.ts';
import { stringifyJson } from '../../../core/json/stringify.ts';
import { isObject, type Json } from '../../../core/json/value.ts';
import type { Sample } from '../observe.ts';

/** A condition in CEL, and its negation. */
export interface Condition {
  holds: string;
  fails: string;
}

export interface Field {
  path: Path;
  cel: string;
  /** What must hold for the field to be there. Empty if it always is. */
  presence: Condition[];
  isNullable: boolean;
  valueIn(sample: Sample): Json | undefined;
}

/** A guess at how a field is computed, which fits the samples that it was made from. */
export interface Formula {
  cel: string;
  sources: Field[];
  /** CEL knows case and white space only in ASCII, and languages differ beyond it. */
  needsAscii?: boolean;
  /** It leaves some of the field's value open. */
  isPartial?: boolean;
}

/** A value of a source field, and the value of the target field that came of it. */
export type Point = [source: Json, target: Json];

/** Fewer different points than this fit a formula by chance. */
export const FEWEST_POINTS = 3;

const RESERVED =
  /^(true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)$/;

export function fieldOf(side: keyof Sample, path: Path, samples: Sample[]): Field {
  const valuesAt = (at: Path): (Json | undefined)[] => samples.map((sample) => valueAt(sample[side], at));
  const presence: Condition[] = [];
  let cel: string = side;
  for (const [depth, key] of path.entries()) {
    const parents = valuesAt(path.slice(0, depth));
    if (parents.includes(null)) presence.push(notNull(cel));
    const has = having(path.slice(0, depth + 1), side);
    if (parents.some((parent) => isObject(parent) && !Object.hasOwn(parent, key)))
      presence.push({ holds: has, fails: `!${has}` });
    cel = selecting(cel, key);
  }
  return {
    path,
    cel,
    presence,
    isNullable: valuesAt(path).includes(null),
    valueIn: (sample) => valueAt(sample[side], path),
  };
}

/** The test for the last key of a path. */
export function having(path: Path, side: keyof Sample): string {
  const [parent, key = ''] = [path.slice(0, -1).reduce(selecting, side), path.at(-1)];
  return isName(key) ? `has(${parent}.${key})` : `(${stringifyJson(key)} in ${parent})`;
}

export function selecting(cel: string, key: string): string {
  return isName(key) ? `${cel}.${key}` : `${cel}[${stringifyJson(key)}]`;
}

/** What must hold for the field to have a value other than null. */
export function valueConditions({ presence, isNullable, cel }: Field): Condition[] {
  return isNullable ? [...presence, notNull(cel)] : presence;
}

/** Leaves out the samples in which either field is absent or null. */
export function pointsOf(source: Field, target: Field, samples: Sample[]): Point[] {
  return samples
    .map((sample): Point => [source.valueIn(sample) ?? null, target.valueIn(sample) ?? null])
    .filter((point) => !point.includes(null));
}

function notNull(cel: string): Condition {
  return { holds: `${cel} != null`, fails: `${cel} == null` };
}

function isName(key: string): boolean {
  return /^[a-z_]\w*$/i.test(key) && !RESERVED.test(key);
}
