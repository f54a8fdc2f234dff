import { counted, type Finding } from '../../../core/finding.ts';
import { type History, lookUpsOf, type Requested } from '../../../core/script/history.ts';
import { listedCalls, untilAnswered } from './in-flight.ts';

/** Fewer look-ups than this show nothing about batching. */
export const MANY = 5;

/** The calls to one service in a run whose messages, each on its own, ask for `needed` different things. */
export interface Asked {
  history: History;
  requests: Requested[];
  needed: number;
}

export function checkAskedOnce(
  { history, requests, needed }: Asked,
  { coalesces, isAtOnce }: { coalesces: boolean; isAtOnce: boolean },
): Finding[] {
  const lookUps = requests.flatMap((request) => lookUpsOf(request).map((key) => ({ key, request })));
  const repeats = lookUps.flatMap((each) => {
    const first = lookUps.find(({ key }) => key === each.key) ?? each;
    if (first === each) return [];
    return [{ ...each, overlaps: untilAnswered(history, first.request).events.includes(each.request) }];
  });
  const excused = coalesces ? [] : repeats.filter(({ overlaps }) => overlaps);
  const repeat = repeats.find((each) => !excused.includes(each));
  // A request with a serial number in it never looks like a repeat, and can only be counted.
  if (!repeat && lookUps.length - excused.length <= needed) return [];
  const service = requests[0]?.service;
  return [
    {
      law: 'caches',
      kind: isAtOnce ? 'stampede' : 'asked-again',
      summary: isAtOnce
        ? `"${service}" was asked the same again while the first call was in flight.`
        : `"${service}" was asked again for what it had been asked already.`,
      facts: repeat ? [['look-up', repeat.key]] : listedCalls('call', requests),
      cause: isAtOnce
        ? 'The cache holds results, and not calls under way. Cache the promise, or say "caches: { coalesces: false }".'
        : 'The cache lives for one message, holds too little, or has the message in its key. If this service is not to be cached, name those that are under "service".',
      suspects: [],
    },
  ];
}

/** At least half of the look-ups share their request. Beside bulk routes that are in use, other routes are not judged. */
export function checkBatching(requests: Requested[]): Finding[] {
  const bulk = requests.filter(({ lookUps }) => lookUps);
  const judged = bulk.flatMap(lookUpsOf).length >= MANY ? bulk : requests;
  const [all, lone] = [judged.flatMap(lookUpsOf), judged.filter((each) => lookUpsOf(each).length === 1)];
  if (all.length < MANY || 2 * lone.length <= all.length) return [];
  return [
    {
      law: 'batches',
      kind: 'unbatched',
      summary: `${counted(all.length, 'look-up')} for messages that were sent together went to "${lone[0]?.service}" in ${counted(judged.length, 'request')}.`,
      facts: listedCalls('call', lone),
      cause:
        bulk.length === 0
          ? 'The bulk route is not used.'
          : 'Each look-up is awaited before the next message is read, so that no batch ever has a second key.',
      suspects: [],
    },
  ];
}

export function checkSize(requests: Requested[], size: number): Finding[] {
  return requests
    .filter((request) => lookUpsOf(request).length > size)
    .slice(0, 1)
    .map((request) => ({
      law: 'batches',
      kind: 'too-large',
      summary: `One request asked "${request.service}" for ${counted(lookUpsOf(request).length, 'key')}, and the contract allows ${size}.`,
      facts: listedCalls('call', [request]),
      cause: 'A batch is closed by time alone. Close it when it is full, too.',
      suspects: [],
    }));
}
