import { isUtf8 } from 'node:buffer';
import type { SchemaNode } from '../../contract/schema/node.ts';
import { type Delimiter, LINES, WHOLE } from '../../core/json/delimiter.ts';
import type { Json } from '../../core/json/value.ts';
import { type FormatChoice, formatNamed } from './catalogue.ts';
import type { Format, SchemaContext } from './format.ts';
import { FormatError } from './format-error.ts';
import { BROKEN_FRAME, delimiterOf } from './framing.ts';
import { headerAndRow, readingHeader, withHeader, writingHeader } from './header.ts';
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

export interface WireOptions {
  /** Its messages follow one another in a stream of bytes. Otherwise each travels whole. */
  isStream?: boolean;
  /** We write it, and a stage reads it. */
  isInput?: boolean;
  isRecord?: boolean;
  /** For a format with a header: the fields to write. */
  fields?: readonly string[];
}

/** Undefined for JSON, which needs no codec. The first of `schemas` to describe a field decides its type. */
export function codecOf(
  { name, argument }: FormatChoice,
  schemas: readonly SchemaNode[],
  { isRecord, fields = [], ...wire }: WireOptions = {},
): Codec | undefined {
  const format = formatNamed(name);
  return format && codecFrom(format, { argument, hint: hintOf(schemas), isRecord, fields }, wire);
}

/** The codec that reads a user's file of such messages, whichever transport they are for. */
export function codecInFile(codec: Codec): Codec {
  return codec.format.header ? codecFrom(codec.format, { ...codec.context, isFile: true }, {}) : codec;
}

function codecFrom(format: Format, context: SchemaContext, { isStream = true, isInput }: WireOptions): Codec {
  const frames = delimiterOf(format);
  const header = format.header && context.fields.length > 0 ? Buffer.from(format.header(context)) : undefined;
  const inStream = !format.header
    ? frames
    : header && isInput
      ? writingHeader(frames, header)
      : readingHeader(frames);
  return {
    id: `${format.name}:${context.argument}`,
    format,
    context,
    title: format.title ?? format.name,
    delimiter: isStream || inStream === LINES ? inStream : WHOLE,
    write(value, isOrnate) {
      const bytes = Buffer.from(format.encode(value, { ...context, isOrnate }));
      return header && !isStream ? withHeader(header, bytes) : bytes;
    },
    read(bytes) {
      if (BROKEN_FRAME.equals(bytes.subarray(0, BROKEN_FRAME.length)))
        throw new FormatError('it is not a whole frame');
      if (!format.binary && !isUtf8(bytes)) throw new FormatError('it is not UTF-8');
      if (!format.header) return format.decode(bytes, context);
      const [own, row] = headerAndRow(frames, bytes, isStream || isInput ? header : undefined);
      return format.decode(row, { ...context, header: own });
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
