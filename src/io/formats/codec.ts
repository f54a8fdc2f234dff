import { isUtf8 } from 'node:buffer';
import type { SchemaNode } from '../../contract/schema/node.ts';
import { type Delimiter, LINES, WHOLE } from '../../core/json/delimiter.ts';
import type { Json } from '../../core/json/value.ts';
import { type FormatChoice, formatNamed } from './catalogue.ts';
import type { Format, SchemaContext } from './format.ts';
import { FormatError } from './format-error.ts';
import { delimiterOn, whyBroken } from './framing.ts';
import { headerAndRow, readingHeader, withHeader, writingHeader } from './header.ts';
import { hintOf } from './hint.ts';
import { registeredJson } from './registry/json.ts';

/** A format, set up for one wire. `write` and `read` throw a `FormatError`. */
export interface Codec {
  id: string;
  format: Format;
  context: SchemaContext;
  /** As in "it is not …". */
  title: string;
  delimiter: Delimiter;
  /** May leave out what the format cannot carry, which reading it back shows. */
  write(value: Json, how?: Pick<SchemaContext, 'isOrnate' | 'dropsUnknown'>): Buffer;
  read(bytes: Buffer): Json;
}

export type WireOptions = Pick<SchemaContext, 'isStream' | 'isInput' | 'isRecord'> & {
  /** For a format with a header: the fields to write. */
  fields?: readonly string[];
};

/** Undefined for JSON, which needs no codec. The first of `schemas` to describe a field decides its type. */
export function codecOf(
  { name, argument, hasRegistry }: FormatChoice,
  schemas: readonly SchemaNode[],
  { fields = [], isStream = true, ...wire }: WireOptions = {},
): Codec | undefined {
  const format = formatNamed(name) ?? (hasRegistry ? registeredJson : undefined);
  const [schema] = schemas;
  return (
    format &&
    codecFrom(format, { argument, hasRegistry, schema, hint: hintOf(schemas), fields, isStream, ...wire })
  );
}

/** The codec that reads a user's file of such messages, whichever transport they are for. */
export function codecInFile(codec: Codec): Codec {
  const { format, context } = codec;
  if (!format.header && !format.binary) return codec;
  return codecFrom(format, { ...context, isFile: true, isStream: true, isInput: false });
}

function codecFrom(format: Format, context: SchemaContext): Codec {
  const { isStream, isInput, argument, hasRegistry } = context;
  const frames = delimiterOn(format, context);
  const header = format.header && context.fields.length > 0 ? Buffer.from(format.header(context)) : undefined;
  const inStream = !format.header
    ? frames
    : header && isInput
      ? writingHeader(frames, header)
      : readingHeader(frames);
  // Row after row has the same header, and so gets the same context.
  let underHeader = context;
  return {
    id: [format.name, argument, hasRegistry, format.spelling?.(context)].join(':'),
    format,
    context,
    title: format.title ?? format.name,
    delimiter: isStream || inStream === LINES ? inStream : WHOLE,
    write(value, how) {
      const bytes = Buffer.from(format.encode(value, how ? { ...context, ...how } : context));
      return header && !isStream ? withHeader(header, bytes) : bytes;
    },
    read(bytes) {
      const broken = whyBroken(bytes);
      if (broken) throw new FormatError(broken);
      if (!format.binary && !isUtf8(bytes)) throw new FormatError('it is not UTF-8');
      if (!format.header) return format.decode(bytes, context);
      const [own, row] = headerAndRow(frames, bytes, isStream || isInput ? header : undefined);
      if (!underHeader.header?.equals(own)) underHeader = { ...context, header: Buffer.from(own) };
      return format.decode(row, underHeader);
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
