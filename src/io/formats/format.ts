import type { SchemaNode } from '../../contract/schema/node.ts';
import type { Delimiter } from '../../core/json/delimiter.ts';
import type { NativeJson } from '../../core/json/native.ts';
import type { Json } from '../../core/json/value.ts';
import type { Hint } from './hint.ts';

/**
 * Turns the values that contracts speak of into bytes, and back. Any error but a `FormatError` is exit 2.
 * An asynchronous format runs in a thread of its own, and cannot call a mocked service. Its answers are cached, so
 * equal values must give equal bytes.
 */
export interface FormatDefinition<Value = NativeJson, Context = FormatContext> {
  name: string;
  /** As in "it is not …". Default: the name. */
  title?: string;
  /** How values map to it, in Markdown. */
  about?: string;
  /** Its messages may hold any bytes. Otherwise they are UTF-8. */
  binary?: boolean;
  /**
   * How messages are delimited on stdio and in files: one on each line (the default), as CSV rows, or after their
   * length (four bytes big-endian, or a varint). A binary format needs one there. On a broker or HTTP none is used.
   */
  framing?: 'lines' | 'rows' | 'uint32' | 'varint' | Framing;
  /** For requests over HTTP. */
  contentType?: string;
  /** Bytes that no reader of the format takes, to be sent as bad input. */
  malformed?: (string | Uint8Array)[];
  /** How long an asynchronous `encode` or `decode` may take. Default: 10000. */
  timeoutMs?: number;
  /** The line that starts each stream, and names the fields. `decode` is told the header that each message came under. */
  header?(context: Context): string | Uint8Array;
  /**
   * Throws a `FormatError` for a value that it cannot carry, which is then not sent. An output's format is given
   * inputs too, to see what can pass through it, so it must accept one that lacks the fields that the stage adds.
   */
  encode(value: Value, context: Context): string | Uint8Array | Promise<string | Uint8Array>;
  /** Throws a `FormatError` for bytes that are not a message. Bytes inside the value become base64. */
  decode(bytes: Buffer, context: Context): unknown;
}

export interface FormatContext {
  /** What follows the colon in `format: NAME:ARGUMENT`. */
  argument?: string;
  /** For a format with a header: the fields that messages on this wire may have, in order. */
  fields: readonly string[];
  /** For `decode`, in a format with a header: that of the stream or file that the message is from. */
  header?: Buffer;
}

export interface Framing {
  /** The bytes that stand for one message in a stream. */
  frame(message: Buffer): Uint8Array;
  /** The first message in these bytes, and how many of them its frame takes. Nothing, if more must come first. */
  split(bytes: Buffer): { message: Uint8Array; length: number } | undefined;
}

export interface SchemaContext extends FormatContext {
  /** What the contract's schemas say of the message, for a format that has no types of its own. */
  hint: Hint;
  /** The contract's schema of the messages on this wire. */
  schema?: SchemaNode;
  /** Its messages follow one another in a stream of bytes. Otherwise each travels whole. */
  isStream?: boolean;
  /** We write it, and a stage reads it. */
  isInput?: boolean;
  /** Each message starts with the id of its schema in the registry. */
  hasRegistry?: boolean;
  /** The message is being sent, so the fields that the schema lacks are left out and not refused. */
  dropsUnknown?: boolean;
  /** Write the message with needless escapes, for the hazard `escapes`. */
  isOrnate?: boolean;
  /** It is an error record, not a message. */
  isRecord?: boolean;
  /** It is from a file of the user's, and not from a stage. */
  isFile?: boolean;
}

/** Explanations, keyed by the name of a hazard or a framing. */
type Reasons = Partial<Record<string, string>>;

/** A format as the engine calls it: synchronous, and with numbers that keep every digit. */
export interface Format extends FormatDefinition<Json, SchemaContext> {
  encode(value: Json, context: SchemaContext): string | Uint8Array;
  decode(bytes: Buffer, context: SchemaContext): Json;
  /** Checks the argument, and gives its default. Throws a `FormatError`. */
  parseArgument?(argument: string | undefined): string | undefined;
  /** For a format whose bytes follow a schema of its own: how a contract names such a schema. */
  schemaFile?: string;
  /** A quicker way to the JSON text of what `decode` gives. It may leave any message to `decode`. */
  asJson?(bytes: Buffer, context: SchemaContext): Buffer | undefined;
  /** A valid message of one wire as the bytes for another, if those need not be written anew. */
  forward?(bytes: Buffer, from: SchemaContext, to: SchemaContext): Buffer | undefined;
  /** In place of `framing`, where that depends on the wire. */
  delimiter?(context: SchemaContext): Delimiter | undefined;
  /** Differs between two wires if one cannot read the bytes of the other. */
  spelling?(context: SchemaContext): string;
  /** In place of `malformed`: bytes that no reader takes, made from those of a valid message. */
  spoil?(message: Buffer, context: SchemaContext): Buffer[];
  /** Reads a doc string or a whole file. Without it, doc strings are JSON and files are cut by `framing`. */
  documents?(text: string, context: SchemaContext): { value: Json; spelling: string; offset: number }[];
  /** How a message starts, where that tells it from JSON. Such a message may take several lines of a file or a reply. */
  opening?: RegExp;
  /** For a format of untyped cells: what a field would be read back as, had it been written with this value. */
  asField?(value: Json | undefined, key: string, context: SchemaContext): Json | undefined;
  /** Every message is a string. */
  holdsOnlyStrings?: boolean;
  /** Matches text that it has no way to write. */
  unwritable?: RegExp;
  /** The hazards that it can never carry. */
  neverCarries?: Reasons;
  /** The hazards that it carries only where the schema gives their type. */
  needsSchemaFor?: Reasons;
  /** The hazards and framings that mean nothing to a stage that reads it. */
  meaninglessAsInput?: Reasons;
  /** Why a stage usually writes such a bad message. */
  usualCause?(text: string, problem: string): string | undefined;
}
