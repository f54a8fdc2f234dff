import { type Difference, differences, type Sameness } from '../../../core/json/differences.ts';
import { mapKey } from '../../../core/json/map-key.ts';
import { outside } from '../../../core/json/places.ts';
import { type Path, valueAt, walk } from '../../../core/json/pointer.ts';
import { canonical, canonicalAsDoubles } from '../../../core/json/stringify.ts';
import { isObject, type Json } from '../../../core/json/value.ts';
import type { Message } from '../../../core/message.ts';

/** A message as a scenario writes it down. */
export interface Expected {
  value: Json;
  /** The cells of a table's row, where only they are compared. `/tags/0` then says nothing of the other tags. */
  fields?: [Path, Json][];
}

/** Expected messages that are written alike, and so fit the same messages. */
interface Group {
  expected: Expected;
  /** The messages that may fit. Those before `next` are taken, or do not fit. */
  candidates: Message[];
  next: number;
  isExhausted?: boolean;
}

export function fieldsOf({ value, fields }: Expected): [Path, Json][] {
  return fields ?? [[[], value]];
}

export function differencesFrom(expected: Expected, message: Message, how: Sameness): Difference[] {
  return fieldsOf(expected).flatMap(([path, value]) =>
    differences(value, valueAt(message.value, path), how).map((each) => ({
      ...each,
      path: [...path, ...each.path],
    })),
  );
}

/** Pairs as many expected messages with actual ones as can be, and gives what is left of each. */
export function leftovers(expected: Expected[], actual: Message[], how: Sameness): [Expected[], Message[]] {
  // Copies, since one message may be in the list twice.
  const messages = actual.map(({ bytes, value, wire }): Message => ({ bytes, value, wire }));
  const candidatesFor = candidateFinder(messages, how);
  const groups = new Map<string, Group>();
  const owners = new Map<Message, Group>();

  /**
   * Assigns the group one more message, if need be by taking it from a group that can match another (an augmenting
   * path).
   */
  function claim(group: Group, visited: Set<Group>): boolean {
    const fits = (message: Message): boolean => differencesFrom(group.expected, message, how).length === 0;
    const take = (message: Message): boolean => Boolean(owners.set(message, group));
    visited.add(group);
    while (group.next < group.candidates.length) {
      const message = group.candidates[group.next++] as Message;
      if (!owners.has(message) && fits(message)) return take(message);
    }
    return group.candidates.some((message) => {
      const owner = owners.get(message);
      return owner && !visited.has(owner) && fits(message) && claim(owner, visited) && take(message);
    });
  }

  const missing = expected.filter((each) => {
    const text = mapKey(
      fieldsOf(each)
        .map(([path, value]) => canonical([[...path], value], 'exact'))
        .join(),
    );
    const group = groups.get(text) ?? { expected: each, candidates: candidatesFor(each), next: 0 };
    groups.set(text, group);
    group.isExhausted ||= !claim(group, new Set());
    return group.isExhausted;
  });
  return [missing, actual.filter((_, index) => !owners.has(messages[index] as Message))];
}

/** Looks messages up by the values that an expected one names, so that each is compared with a few and not with all. */
function candidateFinder(messages: Message[], how: Sameness): (expected: Expected) => Message[] {
  const indexes = new Map<string, Map<string, Message[]>>();
  const keyOf = (values: (Json | undefined)[]): string =>
    mapKey(canonicalAsDoubles(values.map((value) => outside(value ?? null, how.ignore ?? []) ?? null)));
  return (expected) => {
    const named = how.partial ? leavesOf(expected) : fieldsOf(expected);
    const shape = JSON.stringify(named.map(([path]) => path));
    let index = indexes.get(shape);
    if (!index) {
      index = new Map();
      for (const message of messages) {
        const key = keyOf(named.map(([path]) => valueAt(message.value, path)));
        if (!index.get(key)?.push(message)) index.set(key, [message]);
      }
      indexes.set(shape, index);
    }
    return index.get(keyOf(named.map(([, value]) => value))) ?? [];
  };
}

function leavesOf(expected: Expected): [Path, Json][] {
  return fieldsOf(expected)
    .flatMap(([path, value]) => [...walk(value, path)])
    .filter(([, value]) => !isObject(value) && !Array.isArray(value));
}
