import { createHash } from 'node:crypto';
import { type Path, valueAt } from '../../core/json/pointer.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import type { Envelope, Message } from '../../core/message.ts';

/** What travels beside a stage's messages, where the transport has keys and headers. */
export interface EnvelopeRules {
  /** Where a message holds the value that it is keyed by. */
  key?: Path;
  /** Sent with every message. */
  headers: Record<string, string>;
  /** What each output must have just as its input had it. */
  passesKey: boolean;
  passesHeaders: string[];
}

export const NO_ENVELOPE: EnvelopeRules = { headers: {}, passesKey: false, passesHeaders: [] };

/**
 * The key and headers to send. Those that must pass through get a hash of the message, so that a stale or constant
 * value is caught.
 */
export function envelopeFor(
  rules: EnvelopeRules,
  message: Message,
  label: Envelope = {},
): Envelope | undefined {
  if (rules === NO_ENVELOPE && label.key === undefined && !label.headers) return undefined;
  const mark = (name: string): string =>
    createHash('md5').update(name).update(message.bytes).digest('hex').slice(0, 16);
  const own = rules.key && valueAt(message.value, rules.key);
  const keyed = own === undefined || typeof own === 'string' ? own : stringifyJson(own);
  const marks = Object.fromEntries(rules.passesHeaders.map((name) => [name, mark(name)]));
  return {
    key: label.key ?? keyed ?? (rules.passesKey ? mark('') : undefined),
    headers: { ...marks, ...rules.headers, ...label.headers },
  };
}

/** Ignores case, since HTTP does not preserve the case of header names. */
export function headerOf(envelope: Envelope | undefined, name: string): string | undefined {
  return Object.entries(envelope?.headers ?? {}).find(
    ([each]) => each.toLowerCase() === name.toLowerCase(),
  )?.[1];
}
