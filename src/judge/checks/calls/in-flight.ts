import type { Fact } from '../../../core/finding.ts';
import type { History, Requested } from '../../../core/script/history.ts';

const MOST_LISTED = 8;

/** The largest set of wanted calls that were in flight at once. The earliest such set wins a tie. */
export function busiestMoment({ events }: History, isWanted: (request: Requested) => boolean): Requested[] {
  const open = new Map<number, Requested>();
  let busiest: Requested[] = [];
  for (const event of events) {
    if (event.type === 'answered') open.delete(event.call);
    if (event.type !== 'requested' || !isWanted(event)) continue;
    if (open.set(event.call, event).size > busiest.length) busiest = [...open.values()];
  }
  return busiest;
}

/** The run up to this call's answer. */
export function untilAnswered(history: History, request: Requested): History {
  const { events } = history;
  const end = events.findIndex((event) => event.type === 'answered' && event.call === request.call);
  return { ...history, events: events.slice(0, end < 0 ? undefined : end) };
}

export function listedCalls(label: string, requests: Requested[]): Fact[] {
  return requests.slice(0, MOST_LISTED).map(({ service, key }) => [label, `${service}: ${key}`]);
}
