// Chooses messages that make different look-ups, for the laws about concurrency, caching and batching.

import { hasWorkFor } from '../../contract/contract.ts';
import { withoutRepeats } from '../../contract/promises/repeats.ts';
import { valuesIn } from '../../core/json/places.ts';
import { walk } from '../../core/json/pointer.ts';
import { canonical } from '../../core/json/stringify.ts';
import { isNumber, type Json } from '../../core/json/value.ts';
import type { JsonMessage } from '../../core/message.ts';
import { lookUpsOf } from '../../core/script/history.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { distinct, withoutLongMessages } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { someMessages } from '../../generate/corpus/corpus.ts';
import { judgeRun } from '../../judge/checks/judge-run.ts';
import type { ServiceProbe } from './callers.ts';

/** A message, and the look-ups that only this message causes. */
export interface Asker {
  message: JsonMessage;
  own: string[];
}

interface Askers {
  askers: Asker[];
  /** Look-ups that every message needs, such as a token. Other calls may wait for these, so they are never held. */
  common: string[];
  /** How many messages were run to find them. */
  tried: number;
}

const MOST_TRIED = 80;

/**
 * Messages that the stage has work for, the most different first. More are generated if there are fewer than
 * `wanted`.
 */
export async function busyMessages(
  session: Session,
  valid: JsonMessage[],
  wanted = 0,
): Promise<JsonMessage[]> {
  const { contract } = session;
  const { clean, faults } = await baselineOf(session, valid);
  const busy = (messages: JsonMessage[]): JsonMessage[] =>
    withoutRepeats(contract, distinct(withoutLongMessages(messages))).filter(({ value }) =>
      hasWorkFor(contract, value),
    );
  const known = busy(clean).sort((a, b) => Number(Boolean(a.hazard)) - Number(Boolean(b.hazard)));
  const [novel, rest] = byNovelty(session, known);
  // If the baseline found faults, new messages might trigger them, and this law would be blamed.
  if (novel.length >= wanted || faults.length > 0) return [...novel, ...rest];
  const more = someMessages(contract, session.runner.seed, valid.length + 4 * wanted).filter(
    ({ hazard }) => !hazard,
  );
  return byNovelty(session, busy([...known, ...more])).flat();
}

function byNovelty(
  { contract }: Session,
  messages: JsonMessage[],
): [novel: JsonMessage[], rest: JsonMessage[]] {
  const [leaves, wholes] = [new Set<string>(), new Set<string>()];
  const [novel, different, alike]: [JsonMessage[], JsonMessage[], JsonMessage[]] = [[], [], []];
  for (const message of messages) {
    const read: Json = valuesIn(message.value, contract.reads ?? [[]]).map(([, value]) => value);
    const own = [...walk(read)].flatMap(([, leaf]) =>
      typeof leaf === 'string' || isNumber(leaf) ? [canonical(leaf)] : [],
    );
    const isNovel = own.length > 0 && own.every((leaf) => !leaves.has(leaf));
    (isNovel ? novel : wholes.has(canonical(read)) ? alike : different).push(message);
    wholes.add(canonical(read));
    for (const leaf of isNovel ? own : []) leaves.add(leaf);
  }
  return [novel, [...different, ...alike]];
}

/**
 * Runs messages one at a time until `wanted` of them share no look-up apart from `common`, or too many have been
 * tried.
 */
export async function findAskers(
  session: Session,
  probe: ServiceProbe,
  pool: JsonMessage[],
  wanted: number,
): Promise<Askers> {
  const seen: Asker[] = [];
  let found: Askers = { askers: [], common: [], tried: 0 };
  for (const message of pool.slice(0, Math.min(MOST_TRIED, 3 * wanted + 8))) {
    const alone = await session.run([message]);
    const own = [...new Set(probe.callsIn(alone).flatMap(lookUpsOf))];
    if (own.length > 0 && judgeRun(alone, session.subject).length === 0) seen.push({ message, own });
    found = { ...setApart(seen), tried: found.tried + 1 };
    if (found.askers.length >= wanted) break;
  }
  return { ...found, askers: found.askers.slice(0, wanted) };
}

function setApart(seen: Asker[]): Omit<Askers, 'tried'> {
  const common = commonTo(seen.map(({ own }) => own));
  const taken = new Set<string>();
  const askers = seen.flatMap(({ message, own: all }) => {
    const own = all.filter((lookUp) => !common.includes(lookUp));
    if (own.length === 0 || own.some((lookUp) => taken.has(lookUp))) return [];
    for (const lookUp of own) taken.add(lookUp);
    return [{ message, own }];
  });
  return { askers, common };
}

/**
 * The items that are in every list. Empty if the lists are all alike, since nothing then shows which items
 * belong to a message.
 */
export function commonTo(lists: string[][]): string[] {
  const common = (lists[0] ?? []).filter((item) => lists.every((list) => list.includes(item)));
  return lists.every((list) => list.every((item) => common.includes(item))) ? [] : common;
}
