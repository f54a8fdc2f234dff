import { formatPointer, type Path } from '../../core/json/pointer.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import { FormatError } from './format-error.ts';

const LONGEST_SHOWN = 40;

/** A value that its place in a schema cannot hold. The message reads on from "cannot carry". */
export class UnfitValue extends FormatError {
  constructor(path: Path, value: Json | undefined, why: string) {
    super(`${describePart(value, formatPointer(path))}: ${why}`);
  }
}

export function describePart(part: Json | undefined, pointer: string): string {
  if (part === undefined) return `the absence of ${pointer}`;
  const text = stringifyJson(part);
  const shown = text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text;
  return pointer ? `${shown} at ${pointer}` : shown;
}
