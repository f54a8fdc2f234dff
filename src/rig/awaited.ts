// Measures and describes what a script's `await` action waits for.
import { memoByPair } from '../core/json/memo.ts';
import { eventsOf } from '../core/script/history.ts';
import type { Awaited } from '../core/script/script.ts';
import type { RigParts } from './run.ts';
import { progressTowards } from './services/flights.ts';
import type { Services } from './services/services.ts';

const overdueIn = memoByPair(
  ({ recorder, options }: RigParts, { sent, byCount }: Extract<Awaited, { of: 'panes' }>) =>
    options.oracle.overduePanesIn(recorder.history, sent, byCount),
);

export function countOf(awaited: Awaited, run: RigParts, services: Services): number {
  const { running, recorder } = run;
  if (awaited.of === 'panes') return Number(overdueIn(run, awaited)() === 0);
  if (awaited.of === 'logged')
    return recorder.history.log.filter((line) => line.includes(awaited.text)).length;
  if (awaited.of === 'consumers') return running[0]?.inlet?.consumers ?? Infinity;
  if (awaited.of === 'settled')
    return Number(running.every(({ inlet }) => inlet?.isSettled && inlet.facts.unacknowledged === 0));
  if (awaited.of === 'withheld') return eventsOf(recorder.history, 'withheld').length;
  if (awaited.of === 'carried') return recorder.carriedBy(awaited.edges);
  if (awaited.of === 'in-flight') return progressTowards(awaited, services.flights.requests);
  if (awaited.of === 'requested' || awaited.of === 'each')
    return progressTowards(awaited, eventsOf(recorder.history, 'requested'));
  return recorder.counts[awaited.of];
}

export function describeAwaited(awaited: Awaited): string {
  if (awaited.of === 'logged') return `it to log "${awaited.text}"`;
  if (awaited.of === 'consumers') return `consumer ${awaited.count} to join`;
  if (awaited.of === 'settled') return 'it to acknowledge every message';
  if (awaited.of === 'withheld') return 'it to publish an output';
  if (awaited.of === 'panes') return 'a pane that was due, with its input still open';
  if (awaited.of === 'each') return `${awaited.count} particular calls`;
  if (awaited.of === 'in-flight') return `${awaited.count} calls to "${awaited.service}" to be in flight`;
  if (awaited.of === 'carried') return `message ${awaited.count} on that way, with its input still open`;
  if (awaited.of === 'requested') return `call ${awaited.count} to "${awaited.service}"`;
  return `${awaited.of === 'received' ? 'output' : 'error record'} ${awaited.count}, with its input still open`;
}
