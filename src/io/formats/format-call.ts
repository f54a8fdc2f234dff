import { fromNative, toNative } from '../../core/json/native.ts';
import { parseJson } from '../../core/json/parse.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import type { FormatDefinition } from './format.ts';
import { FormatError } from './format-error.ts';

/** One call of a plugin's format. Values go in and come out as the bytes of their JSON, which can cross to a thread. */
export interface Call {
  method: 'encode' | 'decode';
  bytes: Uint8Array;
  argument?: string;
  fields: readonly string[];
  header?: Uint8Array;
}

/** Gives what the plugin gives, which may be a promise. */
export function callFormat(
  definition: FormatDefinition,
  { method, bytes, argument, fields, header }: Call,
): unknown {
  const context = { argument, fields, header: header && Buffer.from(header) };
  const copy = Buffer.from(bytes);
  return method === 'encode'
    ? definition.encode(toNative(parseJson(copy.toString())), context)
    : definition.decode(copy, context);
}

export function resultOf({ method }: Call, result: unknown): Buffer {
  if (result === undefined) throw new Error('it returned nothing');
  if (method === 'decode') return Buffer.from(stringifyJson(fromNative(plain(result))));
  if (typeof result === 'string' || result instanceof Uint8Array) return Buffer.from(result);
  throw new Error('it must give a string or a Uint8Array');
}

/** Decoders give things that JSON lacks, and that would otherwise turn into `null` or `{}` unnoticed. */
function plain(value: unknown): unknown {
  if (typeof value === 'number' && !Number.isFinite(value))
    throw new FormatError(`it holds ${value}, which JSON has no value for`);
  if (typeof value !== 'object' || value === null || value instanceof Date) return value;
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  if (Array.isArray(value) || value instanceof Set) return [...value].map(plain);
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(entries.map(([key, child]) => [key, plain(child)]));
}
