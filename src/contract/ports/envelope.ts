import { createHash } from 'node:crypto';
import { type Path, valueAt } from '../../core/json/pointer.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import type { Envelope, Message } from '../../core/message.ts';
import type { HeaderSchemas } from '../schema/header-schemas.ts';

/** By name: a fixed text, or where each message holds the value. */
export type Labels = Record<string, string | Path>;

/** What travels beside a stage's messages, where the transport has keys, headers or properties. */
export interface EnvelopeRules {
  /** Where a message holds the value that it is keyed by. */
  key?: Path;
  outputKey?: Path;
  /** Sent with every message. */
  headers: Labels;
  properties: Labels;
  inputHeaders?: HeaderSchemas;
  outputHeaders?: HeaderSchemas;
  /** What each output must have just as its input had it. */
  passesKey: boolean;
  passesHeaders: string[];
  passesProperties: string[];
}

export type Passing = Pick<EnvelopeRules, 'passesKey' | 'passesHeaders' | 'passesProperties'>;

export const PASSES_NOTHING: Passing = { passesKey: false, passesHeaders: [], passesProperties: [] };

export const NO_ENVELOPE: EnvelopeRules = { headers: {}, properties: {}, ...PASSES_NOTHING };

export function passesAny({ passesKey, passesHeaders, passesProperties }: Passing): boolean {
  return passesKey || passesHeaders.length + passesProperties.length > 0;
}

/** The rules of a chain of stages, seen from its two ends. */
export function joinEnvelopes(all: EnvelopeRules[]): EnvelopeRules {
  const [first, last] = [all[0], all.at(-1)] as [EnvelopeRules, EnvelopeRules];
  const passedByAll = (part: 'passesHeaders' | 'passesProperties'): string[] =>
    first[part].filter((name) => all.every((each) => each[part].includes(name)));
  return {
    ...first,
    outputKey: last.outputKey,
    outputHeaders: last.outputHeaders,
    passesKey: all.every(({ passesKey }) => passesKey),
    passesHeaders: passedByAll('passesHeaders'),
    passesProperties: passedByAll('passesProperties'),
  };
}

/** The labels that are taken from each message. */
export function pointersAmong(labels: Labels): [name: string, place: Path][] {
  return Object.entries(labels).filter((entry): entry is [string, Path] => typeof entry[1] !== 'string');
}

/** A value as a key, a header or a property spells it: a string as it is, and anything else as JSON. */
export function labelText(value: Json): string {
  return typeof value === 'string' ? value : stringifyJson(value);
}

/** A value for a label that nothing else gives one. It is a hash of the message, so that a stale or constant value shows. */
export function markOf({ bytes }: Message, name: string): string {
  return createHash('md5').update(name).update(bytes).digest('hex').slice(0, 16);
}

export function isMark(text: string): boolean {
  return /^[\da-f]{16}$/.test(text);
}

/** The key that a valid message is sent with. */
export function keyFor({ key, passesKey }: EnvelopeRules, message: Message): string | undefined {
  const own = key && valueAt(message.value, key);
  if (own !== undefined) return labelText(own);
  return passesKey ? markOf(message, '') : undefined;
}

/** Ignores case, since HTTP does not preserve the case of header names. */
export function headerOf(envelope: Envelope | undefined, name: string): string | undefined {
  const text = namedIn(envelope?.headers, name);
  return text ?? (isSameName(name, 'content-type') ? envelope?.contentType : undefined);
}

export function namedIn<T>(named: Record<string, T> | undefined, name: string): T | undefined {
  return Object.entries(named ?? {}).find(([each]) => isSameName(each, name))?.[1];
}

export function isSameName(left: string, right: string): boolean {
  return left.toLowerCase() === right.toLowerCase();
}

/** Whether a message came with nothing that its next stage could be given. */
export function isBare({ key, headers, properties, isTombstone }: Envelope = {}): boolean {
  return key === undefined && Object.keys({ ...headers, ...properties }).length === 0 && !isTombstone;
}

/** One envelope laid over another. A header replaces any of its name, with its type. */
export function overlaid(under: Envelope, over: Envelope = {}): Envelope {
  const replaced = [...Object.keys(over.headers ?? {}), ...(over.leftOut ?? [])];
  const isKept = (name: string): boolean => !replaced.some((each) => isSameName(each, name));
  const kept = <T>(named: Record<string, T> = {}): Record<string, T> =>
    Object.fromEntries(Object.entries(named).filter(([name]) => isKept(name)));
  return {
    ...under,
    ...over,
    key: over.key ?? under.key,
    headers: { ...kept(under.headers), ...over.headers },
    typedHeaders: { ...kept(under.typedHeaders), ...over.typedHeaders },
    leftOut: [...(under.leftOut ?? []).filter(isKept), ...(over.leftOut ?? [])],
    properties: { ...under.properties, ...over.properties },
  };
}
