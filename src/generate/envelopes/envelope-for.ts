import type { Contract } from '../../contract/contract.ts';
import {
  keyFor,
  type Labels,
  labelText,
  markOf,
  NO_ENVELOPE,
  overlaid,
} from '../../contract/ports/envelope.ts';
import { canCarryHeader } from '../../contract/ports/label-limits.ts';
import { whyNotProperty } from '../../contract/ports/properties.ts';
import { fitsInput } from '../../contract/validity.ts';
import { valueAt } from '../../core/json/pointer.ts';
import type { Envelope, Message } from '../../core/message.ts';
import { withGeneratedHeaders } from './headers.ts';

/** `${output.name}` and the like, with which a message tells the stage where to reply. */
const CHANNEL_NAME = /\$\{([\w.-]+)\.name\}/g;
const YEAR_SECONDS = 365 * 24 * 3600;

/** A stand-in, from a hash, for each property that cannot be just any text. */
const PROPERTY_STAND_INS: Record<string, (hash: number) => string | number> = {
  content_type: () => 'application/json',
  content_encoding: () => 'utf-8',
  priority: () => 1,
  expiration: (hash) => 1000 * 24 * 3600 + (hash % 1_000_000),
  timestamp: (hash) => 50 * YEAR_SECONDS + (hash % YEAR_SECONDS),
};

/**
 * The key, headers and properties to send, which depend only on the message. `label` is what the script has set. A bad
 * line gets marks for those that it has no field for: only its body is to be wrong, and its dead letter has a key to keep.
 */
export function envelopeFor(
  contract: Contract,
  message: Message,
  label: Envelope = {},
  nameOfChannel: (port: string) => string | undefined = () => undefined,
): Envelope | undefined {
  const { envelope: rules, carriers } = contract;
  if (rules === NO_ENVELOPE && Object.keys(label).length === 0) return message.envelope;
  const mark = (name: string): string => markOf(message, name);
  const markProperty = (name: string): string =>
    message.envelope?.properties?.[name] ??
    String(PROPERTY_STAND_INS[name]?.(Number.parseInt(mark(name).slice(0, 8), 16)) ?? mark(name));
  const filledIn = (text: string): string =>
    text.replace(CHANNEL_NAME, (variable, port) => nameOfChannel(port) ?? variable);
  const isBad = (): boolean => !fitsInput(contract, message);

  function textsOf(
    labels: Labels = {},
    canCarry: (name: string, text: string) => boolean = () => true,
    standIn = mark,
  ): Record<string, string> {
    return Object.fromEntries(
      Object.entries(labels).flatMap(([name, source]) => {
        if (typeof source === 'string') return [[name, filledIn(source)]];
        const part = valueAt(message.value, source) ?? undefined;
        if (part !== undefined && canCarry(name, labelText(part))) return [[name, labelText(part)]];
        return isBad() ? [[name, standIn(name)]] : [];
      }),
    );
  }

  const stated: Envelope = {
    key: keyFor(rules, message) ?? (rules.key && isBad() ? mark('') : undefined),
    headers: textsOf(rules.headers, (_, text) => canCarryHeader(carriers?.input, text)),
    properties: {
      ...Object.fromEntries(rules.passesProperties.map((name) => [name, markProperty(name)])),
      ...textsOf(rules.properties, (name, text) => !whyNotProperty(name, text), markProperty),
    },
  };
  const set = overlaid(stated, {
    ...label,
    headers: textsOf(label.headers),
    properties: textsOf(label.properties),
  });
  // An output that is sent in again keeps its own labels, except where the contract asks for others.
  return overlaid(message.envelope ?? {}, withGeneratedHeaders(contract, message, set));
}
