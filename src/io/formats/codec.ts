import { isUtf8 } from 'node:buffer';
import type { SchemaNode } from '../../contract/schema/node.ts';
import { type Delimiter, LINES, WHOLE } from '../../core/json/delimiter.ts';
import type { Json } from '../../core/json/value.ts';
import { type FormatChoice, formatNamed } from './catalogue.ts';
import type { Format, SchemaContext } from './format.ts';
import { FormatError } from './format-error.ts';
import { BROKEN_FRAME, delimiterOf } from './framing.ts';
import { hintOf } from './hint.ts';

/** A format, set up for one wire. `write` and `read` throw a `FormatError`. */
export interface Codec {
  id: string;
  format: Format;
  context: SchemaContext;
  /** As in "it is not …". */
  title: string;
  delimiter: Delimiter;
  /** May leave out what the format cannot carry, which reading it back shows. */
  write(value: Json, isOrnate?: boolean): Buffer;
  read(bytes: Buffer): Json;
}

/** Undefined for JSON, which needs no codec. The first of `schemas` to describe a field decides its type. */
export function codecOf(
  { name, argument }: FormatChoice,
  schemas: readonly SchemaNode[],
  { isStream = true, isRecord = false } = {},
): Codec | undefined {
  const format = formatNamed(name);
  if (!format) return undefined;
  const context = { argument, hint: hintOf(schemas), isRecord };
  const delimiter = delimiterOf(format);
  return {
    id: `${name}:${argument}`,
    format,
    context,
    title: format.title ?? name,
    delimiter: isStream || delimiter === LINES ? delimiter : WHOLE,
    write: (value, isOrnate) => Buffer.from(format.encode(value, { ...context, isOrnate })),
    read(bytes) {
      if (BROKEN_FRAME.equals(bytes.subarray(0, BROKEN_FRAME.length)))
        throw new FormatError('it is not a whole frame');
      if (!format.binary && !isUtf8(bytes)) throw new FormatError('it is not UTF-8');
      return format.decode(bytes, context);
    },
  };
}

export function delimiterFor(codec: Pick<Codec, 'delimiter'> | undefined): Delimiter {
  return codec?.delimiter ?? LINES;
}

/** Whether a line end ends a message, as it does in JSON. Otherwise it is a byte like any other. */
export function isByLine(codec: Pick<Codec, 'delimiter'> | undefined): boolean {
  return delimiterFor(codec) === LINES;
}
