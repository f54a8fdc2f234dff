import { isUtf8 } from 'node:buffer';
import { SetupError } from '../../contract/files/setup-error.ts';
import { escapeBytes } from '../../core/json/body.ts';
import { isObject, type Json } from '../../core/json/value.ts';
import {
  type JsonMessage,
  type Message,
  messageFromBytes,
  messageFromValue,
  type Parcel,
  type WireForm,
} from '../../core/message.ts';
import { type Codec, isByLine } from './codec.ts';
import { isFormatError } from './format-error.ts';
import { whyBroken } from './framing.ts';

export const CUT_TEXT = 'Text is cut or re-encoded by bytes, in the middle of a character.';
const LF = 0x0a;
/** Matches escaped letters, which only messages of the hazard `escapes` contain. */
const OVER_ESCAPED = /(?<!\\)\\u00[67]/;

/** What really went over the wire. */
export function wireBytes({ bytes, wire }: Parcel): Buffer {
  return wire?.bytes ?? bytes;
}

/** What a report quotes: the line that went over the wire, or else the JSON, which can be read and redacted. */
export function quotedBytes({ bytes, wire }: Parcel): Buffer {
  return wire && isByLine(wire.codec) ? wire.bytes : bytes;
}

export function messageOnWire(value: Json, wire: WireForm): JsonMessage {
  return { ...messageFromValue(value), wire };
}

/** Decodes bytes to JSON. Bytes that cannot be decoded give a placeholder that is not valid JSON. */
export function decoded(codec: Codec | undefined, borrowed: Buffer): Parcel {
  if (!codec) return { bytes: borrowed };
  // Only a splitter of lines lends its bytes, and no binary format has one.
  const bytes = codec.format.binary ? borrowed : Buffer.from(borrowed);
  try {
    const json = whyBroken(bytes) ? undefined : codec.format.asJson?.(bytes, codec.context);
    return json
      ? { bytes: json, wire: { codec, bytes } }
      : messageOnWire(codec.read(bytes), { codec, bytes });
  } catch (error) {
    if (!isFormatError(error)) throw error;
    const { format } = codec;
    const cause =
      format.binary || isUtf8(bytes) ? format.usualCause?.(bytes.toString(), error.message) : CUT_TEXT;
    return { bytes: standIn(codec, bytes), wire: { codec, bytes, problem: error.message, cause } };
  }
}

/**
 * The bytes to put on a wire, which the message keeps as its `wire` for reports to quote.
 * A message that was read in this format keeps its spelling, if that fits the wire.
 */
export function encoded(codec: Codec | undefined, message: Parcel): Buffer {
  const { bytes: json, wire } = message;
  if (wire?.problem) return wire.bytes;
  if (!codec) return json;
  // A row may have been read under another header than the one that it will be sent under.
  const isSpeltAlike = wire?.codec.id === codec.id && !codec.format.header;
  if (isSpeltAlike && !(isByLine(codec) && wire.bytes.includes(LF))) return wire.bytes;
  const { value } = messageFromBytes(json);
  if (value === undefined) return json;
  if (codec.format.header) refuseUnknownFields(codec, value);
  try {
    const isOrnate = OVER_ESCAPED.test(json.toString('latin1'));
    message.wire = { codec, bytes: codec.write(value, { isOrnate, dropsUnknown: true }) };
    return message.wire.bytes;
  } catch (error) {
    if (!isFormatError(error)) throw error;
    const problem = `a message cannot be sent in ${codec.title}: ${error.message}`;
    throw new SetupError(problem, 'Narrow the schema to what the format can carry.');
  }
}

/** A message that a user wrote, as an Avro or Protobuf reader would give it: with its defaults, and in the usual spelling. */
export function completed<Written extends Message>(codec: Codec | undefined, message: Written): Written {
  if (!codec?.format.schemaFile || message.value === undefined || message.wire) return message;
  try {
    return { ...message, ...messageFromValue(codec.read(codec.write(message.value)), message.origin) };
  } catch (error) {
    // Whatever sends the message says why it cannot be sent.
    if (isFormatError(error)) return message;
    throw error;
  }
}

/** Leaving such a field out would look as if the stage had dropped it. */
function refuseUnknownFields({ title, context }: Codec, value: Json): void {
  const unknown = Object.keys(isObject(value) ? value : {}).find((key) => !context.fields.includes(key));
  if (unknown === undefined) return;
  const problem = `a message cannot be sent in ${title}: the header has no field "${unknown}"`;
  throw new SetupError(
    problem,
    'Name the field in the contract\'s "input", or give "examples" that have it.',
  );
}

function standIn(codec: Codec, bytes: Buffer): Buffer {
  if (!isByLine(codec)) return Buffer.from(`(not ${codec.title}) ${escapeBytes(bytes.toString('latin1'))}`);
  return messageFromBytes(bytes).value === undefined ? bytes : Buffer.from(`(not ${codec.title}) ${bytes}`);
}
