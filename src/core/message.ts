import { isUtf8 } from 'node:buffer';
import type { Delimiter } from './json/delimiter.ts';
import { JsonSyntaxError, parseJson } from './json/parse.ts';
import { stringifyJson } from './json/stringify.ts';
import type { Json } from './json/value.ts';

/** What travels beside a message, on the transports that have such things. */
export interface Envelope {
  key?: string;
  /** Why the key's bytes cannot be read by the schema of its wire's keys. */
  keyProblem?: string;
  /** Each as text. */
  headers?: Record<string, string>;
  /** The values of the headers that are not strings, which only AMQP can tell from their text. */
  typedHeaders?: Record<string, Json>;
  /** The headers that a script withholds. */
  leftOut?: string[];
  /** AMQP's, by names such as `correlation_id`. */
  properties?: Record<string, string>;
  /** What HTTP said of the body. It is no header to hand on, since the next wire may have another format. */
  contentType?: string;
  /** The message had no body at all, and its bytes here are `null` in JSON. */
  isTombstone?: boolean;
}

/** A message's bytes on a wire that is not JSON. */
export interface WireForm {
  /** Codecs with the same `id` encode messages identically. */
  codec: { id: string; title: string; delimiter: Delimiter };
  bytes: Buffer;
  /** Why the bytes are not valid in their format. */
  problem?: string;
  /** Why a stage usually writes such a thing. */
  cause?: string;
}

/** One line on the wire without its line end, or the body of one message in a queue. */
export interface Parcel {
  /** As JSON, whatever the format of the wire. */
  bytes: Buffer;
  envelope?: Envelope;
  /** The message whose generated headers this one is to get, so that the two differ only in their bodies. */
  headersLike?: Message;
  /** The key to send it with, in place of any that the contract or the script gives. */
  key?: string;
  /** Its bytes in another format, as it was read or last sent. A copy with other `bytes` must leave this out. */
  wire?: WireForm;
}

export interface Message extends Parcel {
  /** `undefined` when the bytes are not JSON; `problem` then says why. */
  value: Json | undefined;
  problem?: string;
  /** Where it came from, in words: a file and line, or what a generator meant by it. */
  origin?: string;
  /** The named input that it is for, and not the main one. */
  input?: string;
  generated?: boolean;
  /** The hazard that it was made to try. */
  hazard?: string;
  /** It was made to fall on or beside a threshold in one of the contract's rules. */
  isAimedAtRule?: boolean;
}

export interface JsonMessage extends Message {
  value: Json;
}

export function isJsonMessage(message: Message): message is JsonMessage {
  return message.value !== undefined;
}

export function messageFromValue(value: Json, origin?: string): JsonMessage {
  return { bytes: Buffer.from(stringifyJson(value)), value, origin };
}

export function messageFromBytes(bytes: Buffer, origin?: string): Message {
  if (!isUtf8(bytes)) return { bytes, value: undefined, problem: 'it is not UTF-8', origin };
  try {
    return { bytes, value: parseJson(bytes.toString()), origin };
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    return { bytes, value: undefined, problem: error.message, origin };
  }
}

export function messageFrom(parcel: Parcel): Message {
  return { ...parcel, ...messageFromBytes(parcel.bytes) };
}

/** An equal message that is another object. Spreading alone would lose the value of a lazy message. */
export function copyOf(message: Message): Message {
  return { ...message, value: message.value, problem: message.problem };
}

/** Parses the bytes on first use. Outputs that equal an earlier run's byte for byte are never parsed. */
export function lazyMessage(bytes: Buffer, envelope?: Envelope, wire?: WireForm): Message {
  return new LazyMessage(bytes, envelope, wire);
}

class LazyMessage implements Message {
  private parsed?: Message;

  constructor(
    readonly bytes: Buffer,
    readonly envelope?: Envelope,
    public wire?: WireForm,
  ) {}

  get value(): Json | undefined {
    return (this.parsed ??= messageFromBytes(this.bytes)).value;
  }

  get problem(): string | undefined {
    return (this.parsed ??= messageFromBytes(this.bytes)).problem;
  }
}
