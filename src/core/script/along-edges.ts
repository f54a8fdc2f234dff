// Views of a pipeline's history: what crossed some edges, and what one stage saw.
import type { Message } from '../message.ts';
import { type Event, type History, isPassed, type Passed } from './history.ts';

/** As much of a subject's edge as it takes to read a history. */
interface Edge {
  from?: number;
  port: string;
  to?: number;
}

export function carriedBy(history: History, edges: readonly Edge[], numbers: readonly number[]): Message[] {
  return passagesAlong(history, edges, numbers).map(({ message }) => message);
}

export function passagesAlong(
  history: History,
  edges: readonly Edge[],
  numbers: readonly number[],
): Passed[] {
  const isFromUpstream = numbers.some((number) => edges[number]?.from === undefined);
  return history.events
    .filter(isPassed)
    .filter(
      ({ type, edge = -1, aside }) => !aside && (type === 'sent' ? isFromUpstream : numbers.includes(edge)),
    );
}

/** A pipeline's run, as one of its stages saw it. */
export function historyOfStage(history: History, edges: readonly Edge[], stage: number): History {
  const isEntrance = edges.some(({ from, to }) => from === undefined && to === stage);
  // Every edge from one port carries the same messages, so only the first is counted.
  const isFirstFromPort = edges.map(
    (edge) => edge === edges.find(({ from, port }) => from === stage && port === edge.port),
  );
  const events = history.events.flatMap((event): Event[] => {
    if (!isPassed(event))
      return !('stage' in event) ? [event] : event.stage === stage ? [{ ...event, stage: 0 }] : [];
    if (event.type === 'sent') return isEntrance ? [event] : [];
    const { edge = -1, stored } = event;
    const { port, to } = edges[edge] as Edge;
    const own = { ...event, stage: 0, edge: undefined };
    const given: Event = stored
      ? { ...stored, stage: 0 }
      : port === 'output'
        ? { ...own, type: 'received' }
        : { ...own, type: 'emitted', output: port };
    return [
      ...(isFirstFromPort[edge] ? [given] : []),
      ...(to === stage ? [{ ...own, type: 'sent' as const }] : []),
    ];
  });
  return { ...history, events, stages: history.stages?.slice(stage, stage + 1) };
}
