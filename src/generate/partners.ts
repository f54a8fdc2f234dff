// The messages for a named input that a main message meets.

import { createHash } from 'node:crypto';
import type { Contract } from '../contract/contract.ts';
import { type Join, joinKeyAt, joinKeyText } from '../contract/inputs/join.ts';
import { keyFor } from '../contract/ports/envelope.ts';
import { typesAt } from '../contract/schema/places.ts';
import { isValidInput, validInputs } from '../contract/validity.ts';
import { withValueAt } from '../core/json/pointer.ts';
import { canonical } from '../core/json/stringify.ts';
import type { Json } from '../core/json/value.ts';
import { type JsonMessage, type Message, messageFromValue } from '../core/message.ts';
import { tombstoneFor } from '../core/tombstone.ts';
import { corpusOf } from './corpus/corpus.ts';

const MOST_MODELS_TRIED = 8;

/** Makes the messages of one named input. A key always gets the same partner, so that runs can be compared. */
export class Partners {
  private readonly made = new Map<string, JsonMessage | undefined>();
  private readonly examples: JsonMessage[];
  private readonly models: JsonMessage[];

  /** `contract` says what the input takes. With `isFromExamples`, its schema does not say all that the stage needs. */
  constructor(
    readonly input: string,
    readonly join: Join,
    readonly contract: Contract,
    seed: number,
    isFromExamples: boolean,
  ) {
    this.examples = validInputs(contract, join.examples(contract.codecs?.input));
    // A hazard in a partner would be blamed on the key of the message that meets it.
    const generated =
      isFromExamples && this.examples.length > 0
        ? []
        : corpusOf(contract, seed).messages.filter(({ hazard, value }) => !hazard && value !== null);
    this.models = [...this.examples, ...generated];
  }

  /** One partner for each join key among these main messages, where the input's schema allows the key. */
  for(messages: readonly Message[]): JsonMessage[] {
    return [...new Set(this.keysOf(messages).flatMap((key) => this.withKey(key) ?? []))];
  }

  /** An earlier version of each of these partners: the same key, and other content. */
  outdated(partners: readonly Message[]): JsonMessage[] {
    return partners.flatMap(({ value, bytes }) => {
      const key = joinKeyAt(value, this.join.partnerKey) ?? [];
      const versions = Array.from({ length: MOST_MODELS_TRIED }, (_, at) => this.withKey(key, at + 1));
      return versions.find((version) => version && !version.bytes.equals(bytes)) ?? [];
    });
  }

  /** A tombstone for each of these partners, if the input has tombstones and its schema names `null`. */
  tombstonesFor(partners: readonly Message[]): JsonMessage[] {
    const { contract, input } = this;
    if (!contract.tombstones?.input || !typesAt(contract.input, []).includes('null')) return [];
    return partners.flatMap((partner) => {
      const key = keyFor(contract.envelope, partner);
      return key === undefined ? [] : [{ ...tombstoneFor(key), input, generated: true }];
    });
  }

  /** Messages that meet none of these, though each differs from a partner in only one part of the key. */
  strangersTo(messages: readonly Message[]): JsonMessage[] {
    const keys = this.keysOf(messages);
    const taken = new Set(keys.map((key) => canonical(key)));
    const others = this.models.flatMap(({ value }) => [joinKeyAt(value, this.join.partnerKey) ?? []]);
    const strangers = keys.flatMap((key) =>
      key.flatMap((_, at) => {
        const near = others.flatMap((other) => (other[at] === undefined ? [] : [key.with(at, other[at])]));
        const free = near.find((each) => !taken.has(canonical(each)) && this.withKey(each));
        return (free && this.withKey(free)) ?? [];
      }),
    );
    return [...new Set(strangers)];
  }

  private keysOf(messages: readonly Message[]): Json[][] {
    return messages
      .map(({ value }) => joinKeyAt(value, this.join.mainKey))
      .filter((key) => key !== undefined);
  }

  private withKey(key: Json[], version = 0): JsonMessage | undefined {
    const name = `${version} ${canonical(key)}`;
    if (!this.made.has(name)) this.made.set(name, this.make(key, version));
    return this.made.get(name);
  }

  private make(key: Json[], version: number): JsonMessage | undefined {
    const { models, join, input } = this;
    const text = canonical(key);
    const recorded = this.examples.findLast(({ value }) => joinKeyText(value, join.partnerKey) === text);
    if (recorded && version === 0) return { ...recorded, input, generated: true };
    const start = createHash('md5').update(`${version} ${text}`).digest().readUInt32BE();
    for (let tries = 0; tries < Math.min(MOST_MODELS_TRIED, models.length); tries++) {
      const model = models[(start + tries) % models.length] as JsonMessage;
      const value = join.partnerKey.reduce(
        (copy, place, at) => withValueAt(copy, place, key[at] as Json),
        model.value,
      );
      const message = { ...messageFromValue(value, 'a partner'), input, generated: true };
      if (isValidInput(this.contract, message)) return message;
    }
    return undefined;
  }
}
