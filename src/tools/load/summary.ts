import { SetupError } from '../../contract/files/setup-error.ts';
import { counted } from '../../core/finding.ts';
import type { Figures, Load, LoadFault } from './figures.ts';
import type { Flow } from './flow.ts';
import { percentile } from './histogram.ts';
import { hasFallenBehind, steadyRate, wasRising } from './rates.ts';
import type { Station } from './station.ts';

/** A thread that is this busy makes messages wait. */
const HARNESS_LIMIT = 0.8;

/** Falling behind a schedule is the subject's fault, unless it was we who could not keep up. */
export function overdue(flow: Flow, { rate }: Load, busy: number): LoadFault {
  const now = performance.now();
  const waiting = ({ arrived, settled }: Station): number => arrived - settled;
  const { name } = flow.stations.reduce((worst, each) => (waiting(each) > waiting(worst) ? each : worst));
  if (rate === undefined)
    throw new SetupError(
      `"${name}" was still at work long after the last message went in`,
      'Have it flush each output, so that it can be paced; or send fewer, with --messages.',
    );
  if (busy >= HARNESS_LIMIT)
    throw new SetupError(
      `stagecheck itself cannot handle ${rate} messages a second here`,
      'Ask for a lower rate.',
    );
  return {
    stage: name,
    kind: 'overloaded',
    summary: `It cannot keep up with ${rate} a second.`,
    facts: [
      ['due', counted(flow.total, 'message')],
      ['finished', `${counted(flow.done, 'message')} in ${((now - flow.startedAt) / 1000).toFixed(1)} s`],
    ],
    log: [],
  };
}

export function figuresOf(flow: Flow, { rate }: Load, busy: number): Figures {
  const { stations, gauges, startedAt, sent } = flow;
  const { timeline } = gauges;
  if (rate !== undefined && sent < flow.total)
    throw new SetupError(
      'a stage answers only at the end of its input, and the schedule is too long to keep account of',
      'Shorten the run.',
    );
  const stages = gauges.stageFigures(flow.isTimed);
  const isCounting = stages.every(({ backlog }) => backlog);
  // Where the last message may have had no answer, only the exit shows that the work is done.
  const finishedAt = isCounting ? Math.max(flow.lastDoneAt, flow.lastOutputAt) : performance.now();
  const scheduleSeconds = rate === undefined ? 0 : sent / rate;
  const seconds = Math.max((finishedAt - startedAt) / 1000, scheduleSeconds);
  const sendingSeconds = ((flow.endedAt ?? finishedAt) - startedAt) / 1000;
  const isSaturating = rate === undefined && isCounting;
  const steady = isCounting ? steadyRate(timeline, Math.max(sendingSeconds, scheduleSeconds)) : undefined;
  const wasStarved = steady === undefined && Boolean(flow.window?.widenings);
  const buffering = stations.filter(({ copies }) => copies.some(({ mayBuffer }) => mayBuffer));
  return {
    messages: sent,
    seconds,
    sendingSeconds,
    throughput: Math.min(steady ?? sent / seconds, rate ?? Infinity),
    wasRising: wasStarved || (isSaturating && wasRising(timeline, sendingSeconds)),
    latency: stages.find(({ latency }) => latency.unknown)?.latency ?? { histogram: flow.latency },
    backlog: isCounting
      ? {
          peak: flow.peakBacklog,
          isGrowing: rate !== undefined && hasFallenBehind(timeline, rate, scheduleSeconds),
        }
      : undefined,
    peakMemoryBytes: gauges.peakMemoryBytes,
    harness: {
      busy,
      isLimit: busy >= HARNESS_LIMIT,
      lateMs: flow.lateness.count > 0 ? percentile(flow.lateness, 99) : undefined,
    },
    stages,
    timeline,
    notes: [
      ...buffering.map(
        ({ name }) =>
          `"${name}" gave no answer to a first message, so a quiet period was taken as the end of its start-up.`,
      ),
      ...new Set(stations.flatMap(({ copies }) => copies.flatMap(({ caveats }) => caveats))),
    ],
  };
}
