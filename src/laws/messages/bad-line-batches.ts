// What `error-store` sends: each sort of bad line, among valid messages.

import type { Message } from '../../core/message.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { distinct, spread, withoutLongMessages } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import type { Traffic } from '../../engine/traffic.ts';
import { ambiguousLines, isAmbiguous } from '../../generate/corpus/ambiguous-lines.ts';
import { sortOfBadLine } from '../../judge/checks/bad-lines.ts';
import { isWindowed } from '../../judge/windows/arrival.ts';
import { aroundBadLines } from '../windows/bad-lines.ts';

const SORTS = ['unparsed', 'invalid', 'ambiguous'] as const;

export interface BadLineBatches {
  /** The bad lines of each sort that has any. */
  bySort: Map<(typeof SORTS)[number], Message[]>;
  /** Every batch has these valid messages, so that one run without the bad lines serves them all. */
  neighbours: Message[];
  /** No valid message gets through the stage. */
  lacksNeighbours: boolean;
}

export function badLineBatches(session: Session, traffic: Traffic): Promise<BadLineBatches> {
  return session.remember('bad lines', [traffic.valid, traffic.invalid], async () => {
    const { contract } = session;
    const { valid } = traffic;
    const events = isWindowed(contract) ? aroundBadLines(session, traffic.invalid) : undefined;
    const given = events?.bad ?? [
      ...traffic.invalid,
      ...valid.filter((each) => !each.generated && isAmbiguous(each)),
    ];
    if (given.length === 0) return { bySort: new Map(), neighbours: [], lacksNeighbours: false };
    const { productive, clean } = await baselineOf(session, valid);
    const usable = events?.good ?? distinct(withoutLongMessages(productive.length > 0 ? productive : clean));
    // Ambiguous lines are made from messages that are known to come out, so that they reach the code that writes.
    // A scenario that lists its own bad lines is sent no others.
    const models = !events && given.some(({ generated }) => generated) ? usable.slice(1) : [];
    const ambiguous = ambiguousLines(contract, models);
    const bad = [...given, ...ambiguous.values()];
    const good = usable.filter((each) => !ambiguous.has(each) && !given.includes(each));
    const pool = spread(good, bad.length + 1);
    const sorted = SORTS.map(
      (sort) => [sort, distinct(bad).filter((line) => sortOfBadLine(contract, line) === sort)] as const,
    );
    return {
      bySort: new Map(sorted.filter(([, lines]) => lines.length > 0)),
      neighbours: Array.from(
        { length: pool.length > 0 ? bad.length + 1 : 0 },
        (_, index) => pool[index % pool.length] as Message,
      ),
      lacksNeighbours: usable.length === 0 && valid.length > 0 && !valid.every(isAmbiguous),
    };
  });
}

/** Each line between two valid messages. */
export function among(neighbours: Message[], lines: Message[]): Message[] {
  const around = lines.length === 1 ? neighbours.slice(0, 2) : neighbours;
  return [
    ...around.slice(0, 1),
    ...lines.flatMap((line, index) => [line, ...around.slice(index + 1, index + 2)]),
    ...around.slice(lines.length + 1),
  ];
}

/** A bad line may also come first, straight after another, or last. */
export function atTheEnds(neighbours: Message[], lines: Message[]): [first: Message[], last: Message[]] {
  return [
    [...lines, ...neighbours],
    [...neighbours, ...lines.slice(0, 1)],
  ];
}
