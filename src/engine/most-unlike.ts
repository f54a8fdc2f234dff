import { kindOf } from '../core/json/kind.ts';
import { memo } from '../core/json/memo.ts';
import { formatPointer } from '../core/json/pointer.ts';
import { type Json, members } from '../core/json/value.ts';
import type { JsonMessage } from '../core/message.ts';
import { spread } from './sample.ts';

const MOST_COMPARED = 1000;

/** Up to `count` messages. Each next one has the rarest kinds of value, field by field, that those before it lack. */
export function mostUnlike(messages: JsonMessage[], count: number): JsonMessage[] {
  const traits = new Map(spread(messages, MOST_COMPARED).map((message) => [message, traitsOf(message)]));
  const holders = new Map<string, number>();
  for (const trait of [...traits.values()].flat()) holders.set(trait, (holders.get(trait) ?? 0) + 1);
  const rarity = (own: string[]): number =>
    own.reduce((sum, trait) => sum + 1 / (holders.get(trait) ?? Infinity) ** 2, 0);

  const chosen: JsonMessage[] = [];
  while (chosen.length < count && traits.size > 0) {
    const { message, own } = [...traits]
      .map(([message, own]) => ({ message, own, rarity: rarity(own) }))
      .reduce((best, next) => (next.rarity > best.rarity ? next : best));
    chosen.push(message);
    traits.delete(message);
    for (const trait of own) holders.delete(trait);
  }
  return chosen;
}

const traitsOf = memo(({ value }: JsonMessage): string[] => {
  const traits = new Set<string>();
  function visit(part: Json, pointer: string): void {
    traits.add(`${pointer} ${kindOf(part)}`);
    for (const [key, child] of members(part))
      visit(child, pointer + formatPointer([Array.isArray(part) ? '*' : key]));
  }
  visit(value, '');
  return [...traits];
});
