// Views of a pipeline's history: what crossed some edges, and what one stage saw.
import type { Message } from '../message.ts';
import { type Event, type History, isPassed, type Passed, type Supplied } from './history.ts';

/** As much of a subject's edge as it takes to read a history. */
interface Edge {
  from?: number;
  port: string;
  to?: number;
  input?: string;
}

export function carriedBy(history: History, edges: readonly Edge[], numbers: readonly number[]): Message[] {
  return passagesAlong(history, edges, numbers).map(({ message }) => message);
}

export function passagesAlong(
  history: History,
  edges: readonly Edge[],
  numbers: readonly number[],
): Passed[] {
  const origins = numbers.flatMap((number) =>
    edges[number]?.from === undefined ? [edges[number]?.port] : [],
  );
  const isFromUpstream = origins.includes('output');
  return history.events
    .map((event) =>
      event.type === 'supplied' && origins.includes(event.input)
        ? { ...event, type: 'relayed' as const, stage: 0, edge: numbers[0] }
        : event,
    )
    .filter(isPassed)
    .filter(
      ({ type, edge = -1, aside }) => !aside && (type === 'sent' ? isFromUpstream : numbers.includes(edge)),
    );
}

/** A pipeline's run, as one of its stages saw it. */
export function historyOfStage(history: History, edges: readonly Edge[], stage: number): History {
  const fromOutside = edges.filter(({ from, to }) => from === undefined && to === stage);
  // Every edge from one port carries the same messages, so only the first is counted.
  const isFirstFromPort = edges.map(
    (edge) => edge === edges.find(({ from, port }) => from === stage && port === edge.port),
  );
  const events = history.events.flatMap((event): Event[] => {
    if (event.type === 'sent' || event.type === 'supplied') {
      const port = event.type === 'supplied' ? event.input : 'output';
      return fromOutside.flatMap((edge) => (edge.port === port ? [arrival(event, edge)] : []));
    }
    if (!isPassed(event))
      return !('stage' in event) ? [event] : event.stage === stage ? [{ ...event, stage: 0 }] : [];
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
      ...(to === stage ? [arrival(own, edges[edge] as Edge)] : []),
    ];
  });
  return { ...history, events, stages: history.stages?.slice(stage, stage + 1) };
}

/** A message as the stage at the end of an edge gets it. */
function arrival(event: Passed | Supplied, { from, port, input }: Edge): Event {
  if (input === undefined) return event.type === 'sent' ? event : { ...event, type: 'sent', stage: 0 };
  const { message, envelope = message.envelope } = event;
  return { ...event, type: 'supplied', input, envelope, mayRace: from !== undefined || port === 'output' };
}
