import type { Places } from '../core/json/places.ts';
import { type Path, startsWith, valueAt, withValueAt } from '../core/json/pointer.ts';
import type { Json } from '../core/json/value.ts';
import type { Contract } from './contract.ts';

/** The id that a message has at these places. An id in several parts is their list, and is absent if any part is. */
export function idAt(value: Json | undefined, parts: Places = []): Json | undefined {
  if (parts.length < 2) return parts[0] && valueAt(value, parts[0]);
  const values = parts.map((part) => valueAt(value, part));
  return values.includes(undefined) ? undefined : (values as Json[]);
}

/** A copy of `value` with the id of `other`. `undefined` if `other` has no id. */
export function withIdOf(value: Json, other: Json | undefined, parts: Places = []): Json | undefined {
  if (idAt(other, parts) === undefined) return undefined;
  return parts.reduce((copy, part) => withValueAt(copy, part, valueAt(other, part) as Json), value);
}

export function isIdPart(path: Path, parts: Places = []): boolean {
  return parts.some((part) => part.length === path.length && startsWith(path, part));
}

/** Where each part of the id stands on either side of the stage, since `carries` may move it. */
export function idPartsOf({
  id = [],
  carries,
}: Contract): { input: Path; output: Path; isCarried: boolean }[] {
  return id.map((part) => {
    const forward = carries.find(({ from }) => startsWith(part, from));
    const backward = !forward && carries.find(({ to }) => startsWith(part, to));
    return {
      input: backward ? [...backward.from, ...part.slice(backward.to.length)] : part,
      output: forward ? [...forward.to, ...part.slice(forward.from.length)] : part,
      isCarried: Boolean(forward || backward),
    };
  });
}
