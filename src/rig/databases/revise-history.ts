// A row can be updated or deleted after it was recorded as a message. What counts is what the query gives last.
import type { Event, History, Passed, Stored } from '../../core/script/history.ts';

/** A row that has gone on to another stage cannot be taken back. */
function isRevisable(event: Event): event is Passed | Stored {
  return event.type === 'received' || event.type === 'emitted' || event.type === 'stored';
}

function bytesOf(event: Passed | Stored): Buffer {
  return (event.type === 'stored' ? event.record : event.message).bytes;
}

/** Gives the events that it took out. Each leaves a mark, so that the later events keep their positions. */
export function withdrawRows({ events }: History, rows: ReadonlySet<Buffer>): (Passed | Stored)[] {
  return events.flatMap((event, index) => {
    if (!isRevisable(event) || !rows.has(bytesOf(event))) return [];
    events[index] = { type: 'withdrawn', stage: event.stage, at: event.at };
    return [event];
  });
}

/** Puts these rows in this order. None moves past an input, since a scenario may have looked at it by then. */
export function reorderRows({ events }: History, rows: readonly Buffer[]): void {
  const ranks = new Map(rows.map((bytes, rank) => [bytes, rank]));
  const stretches: { index: number; rank: number; event: Event }[][] = [[]];
  for (const [index, event] of events.entries()) {
    const rank = isRevisable(event) ? ranks.get(bytesOf(event)) : undefined;
    if (rank !== undefined) stretches.at(-1)?.push({ index, rank, event });
    else if (event.type === 'sent') stretches.push([]);
  }
  for (const stretch of stretches) {
    const sorted = stretch.toSorted((a, b) => a.rank - b.rank);
    for (const [at, { index, event }] of stretch.entries())
      if (sorted[at]?.event !== event)
        events[index] = { ...(sorted[at]?.event as Event), at: events[index]?.at };
  }
}
