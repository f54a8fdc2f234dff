import { type Codecs, codecsOf } from '../contract/codecs.ts';
import type { Stage } from '../contract/stage.ts';
import { decoded, encoded, jsonFor, wireFormOf } from '../formats/wire-form.ts';
import { messagesInBody, withoutLineEnd } from '../json/body.ts';
import { joinLines, LineSplitter } from '../json/lines.ts';
import { messageFromBytes, type Parcel } from '../json/message.ts';
import { valueAt, withValueAt } from '../json/pointer.ts';
import type { Source } from './sources.ts';

// Inside the rig every message is JSON. These turn it into a stage's own formats, and back.

export function parcelsFor(stage: Stage, parcels: readonly Parcel[]): readonly Parcel[] {
  const { input } = codecsOf(stage);
  if (!input && !parcels.some(({ bytes }) => wireFormOf(bytes))) return parcels;
  return parcels.map(({ bytes, envelope }) => ({
    bytes: envelope?.isTombstone ? bytes : encoded(input, bytes),
    envelope,
  }));
}

/** For a block of whole lines of JSON. */
export function linesFor(stage: Stage, lines: Buffer): Buffer {
  const { input } = codecsOf(stage);
  return input ? joinLines(new LineSplitter().push(lines).map((line) => encoded(input, line))) : lines;
}

/** A reply is one document, on any number of lines, or else a message a line. */
export function messagesInReply(stage: Stage, body: Buffer): Buffer[] {
  const { output, errors } = codecsOf(stage);
  const isOneDocument = [output, errors].some(
    (codec) => codec?.name === 'xml' && !wireFormOf(decoded(codec, body))?.problem,
  );
  if (isOneDocument) return [body];
  return output?.name === 'text' ? new LineSplitter().push(joinLines([body])) : messagesInBody(body);
}

/** The JSON for what a stage wrote. Its log stays as it is. */
export function jsonFrom(stage: Stage, { isOutput, isErrors }: Source, bytes: Buffer): Buffer {
  const codecs = codecsOf(stage);
  if (!(codecs.input ?? codecs.output ?? codecs.errors)) return bytes;
  const record = isErrors ? recordIn(stage, codecs, bytes, isOutput) : undefined;
  return record ?? (isOutput ? decoded(codecs.output, bytes) : bytes);
}

/** A record may be JSON whatever the format. The line that it holds is in the format of the input. */
function recordIn({ contract }: Stage, codecs: Codecs, bytes: Buffer, isShared: boolean): Buffer | undefined {
  const { original: at, reason } = contract.errors ?? {};
  if (!at) return undefined;
  const asXml = codecs.errors?.name === 'xml' ? decoded(codecs.errors, bytes) : undefined;
  const json = asXml && !wireFormOf(asXml)?.problem ? asXml : bytes;
  const { value } = messageFromBytes(json);
  const hasReason = reason !== undefined && valueAt(value, reason) !== undefined;
  if (at.length === 0) return hasReason ? json : isShared ? undefined : decoded(codecs.input, bytes);
  const original = valueAt(value, at);
  if (original === undefined || (reason && !hasReason)) return undefined;
  const { input: codec } = codecs;
  const line = typeof original === 'string' && withoutLineEnd(Buffer.from(original));
  if (!codec || !line) return json;
  return jsonFor(withValueAt(value, at, decoded(codec, line).toString()), {
    codec,
    bytes: Buffer.from(bytes),
  });
}
