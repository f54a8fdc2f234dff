import { type Codecs, codecsByPort, codecsOf } from '../../contract/ports/codecs.ts';
import { headerOf } from '../../contract/ports/envelope.ts';
import { traitsOf } from '../../contract/ports/wiring.ts';
import type { Stage } from '../../contract/stage.ts';
import { messagesInBody, withoutLineEnd } from '../../core/json/body.ts';
import { type Delimiter, LINES, splitAll } from '../../core/json/delimiter.ts';
import { valueAt, withValueAt } from '../../core/json/pointer.ts';
import { isObject } from '../../core/json/value.ts';
import {
  type Message,
  messageFrom,
  messageFromBytes,
  messageFromValue,
  type Parcel,
} from '../../core/message.ts';
import { asSpeltNull, isNull } from '../../core/tombstone.ts';
import { type Codec, delimiterFor, isByLine } from '../../io/formats/codec.ts';
import { delimiterOf } from '../../io/formats/framing.ts';
import { readingHeader } from '../../io/formats/header.ts';
import { completed, decoded, encoded } from '../../io/formats/wire-form.ts';
import { carrierOf, type StreamRole } from './sources.ts';

// Inside the rig every message is JSON. These turn it into a stage's own formats, and back.

export function bytesFor(stage: Stage, message: Parcel): Buffer {
  return message.envelope?.isTombstone ? message.bytes : encoded(codecsOf(stage).input, message);
}

/** On a standard stream, logs and error records are always lines. */
export function delimiterOfSource(stage: Stage, { isOutput }: StreamRole): Delimiter {
  return isOutput ? delimiterFor(codecsOf(stage).output) : LINES;
}

/** Tools that send a line often send its end too, and a blank line is no message. Other formats keep every byte. */
export function messageInBody(stage: Stage, source: StreamRole, body: Buffer): Buffer | undefined {
  return isByLine(codecOfSource(stage, source)) ? withoutLineEnd(body) : body;
}

/** A reply is one message, on any number of lines, or else a message a line. */
export function messagesInReply(stage: Stage, source: StreamRole, body: Buffer): Buffer[] {
  const { format } = codecOfSource(stage, source) ?? {};
  if (format?.header && source.isOutput) return splitAll(readingHeader(delimiterOf(format)), body);
  if (!isByLine(codecOfSource(stage, source))) return body.length > 0 ? [body] : [];
  const { output, errors } = codecsOf(stage);
  if ([output, errors].some((codec) => codec?.format.opening && !decoded(codec, body).wire?.problem))
    return [body];
  return output && !output.format.opening ? splitAll(LINES, body) : messagesInBody(body);
}

/** The JSON for what a stage wrote. Its log stays as it is. */
export function jsonFrom(stage: Stage, source: StreamRole, parcel: Parcel): Parcel {
  const { isOutput, isErrors, name } = source;
  const codecs = codecsOf(stage);
  const { bytes, envelope } = parcel;
  if (!(codecs.input ?? codecs.output ?? codecs.errors) || envelope?.isTombstone) return parcel;
  const { reasonHeader } = stage.contract.errors ?? {};
  const hasReasonHeader = reasonHeader !== undefined && headerOf(envelope, reasonHeader) !== undefined;
  const record = isErrors ? recordIn(stage, codecs, bytes, isOutput && !hasReasonHeader) : undefined;
  const json = record ?? (isOutput || name ? decoded(codecOfSource(stage, source), bytes) : parcel);
  return { bytes: json.bytes, wire: json.wire, envelope };
}

/** Tells a `null` that a stage has spelt out from a tombstone, on an output that has those. */
export function withNullTold(stage: Stage, { isOutput, name }: StreamRole, json: Parcel): Parcel {
  const port = isOutput ? 'output' : name;
  if (port === undefined || json.envelope?.isTombstone || !isNull(json)) return json;
  return traitsOf(carrierOf(stage, port).wire)?.tombstones ? asSpeltNull(json) : json;
}

/** What raw bytes say, when they are sent as one whole message. */
export function messageInRaw(stage: Stage, body: Buffer): Message {
  const { input } = codecsOf(stage);
  return messageFrom(decoded(input, isByLine(input) ? (withoutLineEnd(body) ?? Buffer.alloc(0)) : body));
}

function codecOfSource(stage: Stage, { isOutput, isErrors, name }: StreamRole): Codec | undefined {
  if (name !== undefined) return codecsByPort(stage).get(`outputs.${name}`);
  const { output, errors } = codecsOf(stage);
  return isOutput ? output : isErrors ? errors : undefined;
}

/** A record may be JSON whatever the format. The message that it holds is in the format of the input. */
function recordIn({ contract }: Stage, codecs: Codecs, bytes: Buffer, isShared: boolean): Parcel | undefined {
  const { original: at, reason } = contract.errors ?? {};
  if (!at) return undefined;
  const formatted = messageFromBytes(bytes).value === undefined ? decoded(codecs.errors, bytes) : undefined;
  const record = formatted && !formatted.wire?.problem ? formatted : { bytes };
  const { value } = messageFromBytes(record.bytes);
  const hasReason = reason !== undefined && valueAt(value, reason) !== undefined;
  if (at.length === 0) return hasReason ? record : isShared ? undefined : decoded(codecs.input, bytes);
  const original = valueAt(value, at);
  if (original === undefined || (reason && !hasReason)) return undefined;
  const { input: codec } = codecs;
  const held = codec && typeof original === 'string' && bytesHeld(codec, original);
  if (codec?.format.schemaFile && isObject(original)) {
    const { value: spelt } = completed(codec, messageFromValue(original));
    return { bytes: messageFromValue(withValueAt(value, at, spelt)).bytes };
  }
  if (!held) return record;
  return {
    bytes: messageFromValue(withValueAt(value, at, decoded(codec, held).bytes.toString())).bytes,
    wire: isByLine(codec) ? { codec, bytes: Buffer.from(bytes) } : undefined,
  };
}

function bytesHeld(codec: Codec, original: string): Buffer | undefined {
  // No bytes at all are how a record holds a tombstone.
  if (original === '' && decoded(codec, Buffer.alloc(0)).wire?.problem) return undefined;
  if (codec.format.binary) return Buffer.from(original, 'base64');
  return isByLine(codec) ? withoutLineEnd(Buffer.from(original)) : Buffer.from(original);
}
