import { describeOutput } from '../../../contract/promises/intake.ts';
import { counted, type Fact, type Finding } from '../../../core/finding.ts';
import { eventsOf, type Gauged, type History } from '../../../core/script/history.ts';

const MEGABYTE = 2 ** 20;
/** Buffers are not flushed at just the same messages in each run. */
const SHARE_OF_USUAL = 0.9;

const OVERRUNS = {
  'back-pressure': {
    when: 'With its consumer stalled',
    bound: 'bound',
    cause:
      'It reads on whether or not its writes have gone. Wait for each write, or put a limit on the queue between reader and writer.',
  },
  pulls: {
    when: 'With its work held',
    bound: 'capacity',
    cause:
      'It fetches ahead of its work, so no other worker can have those messages. Limit the prefetch (RabbitMQ: basic.qos; NSQ: RDY), or fetch only when a slot is free.',
  },
};

/**
 * How many messages the stage had taken and not yet answered. Each yields at least one answer, so this errs on the low
 * side.
 */
export function inHand(gauged: Gauged, { events }: History): number {
  const answers = events
    .slice(0, events.indexOf(gauged))
    .filter((event) => event.type === 'stored' || (event.type === 'received' && !event.aside));
  return gauged.taken - answers.length;
}

/**
 * The most messages in hand at any measurement while a call was held. One whose calls were answered is not counted: it
 * may be done, with its output unflushed.
 */
export function mostInHand(history: History, callsEach: number): number {
  const counts = eventsOf(history, 'gauged').map((gauged) => {
    const past = { ...history, events: history.events.slice(0, history.events.indexOf(gauged)) };
    const answered = eventsOf(past, 'answered').length;
    if (eventsOf(past, 'requested').length <= answered) return 0;
    return Math.min(inHand(gauged, history), gauged.taken - Math.floor(answered / callsEach));
  });
  return Math.max(...counts);
}

/** `slack` is how many messages the buffers of its transports may account for. */
export function checkBound(law: keyof typeof OVERRUNS, held: number, most: number, slack: number): Finding[] {
  if (held <= most + slack) return [];
  const { when, bound, cause } = OVERRUNS[law];
  const summary = `${when}, the stage took ${counted(held, 'message')}, and its ${bound} is ${most}.`;
  const facts: Fact[] = slack > 0 ? [['allowed', `${slack} more, for the buffers of its transports`]] : [];
  return [{ law, kind: 'overran', summary, facts, cause, suspects: [] }];
}

export function checkAbsorbed({ taken, sent }: Gauged): Finding[] {
  if (taken >= sent) return [];
  const summary = `With a consumer stalled, the stage stopped taking after ${taken} of ${counted(sent, 'message')}.`;
  const cause = 'Its buffer is smaller than the burst, or one thread both reads and writes.';
  return [{ law: 'buffers', kind: 'blocked', summary, facts: [], cause, suspects: [] }];
}

/** `came` is what one output had delivered while another was stalled, and `usual` the same with none stalled. */
export function checkNotHeldUp(output: string | undefined, came: number, usual: number): Finding[] {
  if (came >= SHARE_OF_USUAL * usual) return [];
  const summary = `A stalled output held up another: ${describeOutput(output)} got ${came} of ${counted(usual, 'message')}.`;
  const cause = 'One queue or one writer serves all its outputs. Give each its own.';
  return [{ law: 'buffers', kind: 'holds-up', summary, facts: [], cause, suspects: [] }];
}

export function checkMemory({ peakBytes = 0 }: Gauged, megabytes = Infinity): Finding[] {
  if (peakBytes <= megabytes * MEGABYTE) return [];
  const summary = `The stage held ${inMegabytes(peakBytes)} of memory, and may hold ${megabytes} MB.`;
  const cause = 'It keeps in memory all that waits. Write that to disk.';
  return [{ law: 'buffers', kind: 'memory', summary, facts: [], cause, suspects: [] }];
}

/** The finding for messages lost during a stall. `loss` is the run's `no-loss` finding, if it has one. */
export function lostWhileHeld(law: Finding['law'], came: number, due: number, loss?: Finding): Finding {
  const ending = loss?.suspects.length === 0 ? loss : undefined;
  return {
    law,
    kind: ending?.kind ?? 'lost',
    summary: ending
      ? `It did not survive being held up. ${ending.summary}`
      : `Messages were lost while it was held up: ${came} of ${due} came out in the end.`,
    facts: [],
    cause: 'When a queue is full, or a write would block or times out, it gives up. It should wait.',
    suspects: [],
  };
}

export function inMegabytes(bytes: number): string {
  return `${Math.ceil(bytes / MEGABYTE)} MB`;
}
