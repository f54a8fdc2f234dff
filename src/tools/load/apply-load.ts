import { SetupError } from '../../contract/files/setup-error.ts';
import { suggest } from '../../contract/files/suggest.ts';
import { requireChain } from '../../contract/subject.ts';
import type { Setting } from '../../core/script/script.ts';
import type { Runner } from '../../engine/running/runner.ts';
import type { Figures, Load, LoadFault, Sample } from './figures.ts';
import { Flow } from './flow.ts';
import { feedOf } from './load-messages.ts';
import type { Station } from './station.ts';
import { figuresOf, overdue } from './summary.ts';

export interface Conditions {
  /** How the impersonated services behave. */
  setting?: Setting;
  onProgress?(sent: number, share: number): void;
}

/**
 * A run with a fault has no measurements, so that none can be taken as valid. `reached` is the first messages at
 * each stage.
 */
export type LoadResult =
  | { figures: Figures; reached: Buffer[][]; faults?: undefined }
  | { figures?: undefined; faults: LoadFault[] };

const TICK_MS = 100;
/** With no schedule to fall behind, a stage that is still at work gets this many timeouts to finish. */
const DRAIN_TIMEOUTS = 6;
const MOST_REPLICAS = 64;

/** Starts the subject, puts one load on it, and measures. */
export async function applyLoad(
  runner: Runner,
  lines: Buffer[],
  load: Load,
  { setting = [], onProgress }: Conditions = {},
): Promise<LoadResult> {
  verify(runner, load);
  const feed = feedOf(runner.subject.contract, lines, load.rate !== undefined);
  const flow = new Flow(runner, load, feed);
  const copies = flow.stations.flatMap((station) => station.copies);
  const faults = (): LoadFault[] => copies.flatMap((copy) => copy.fault() ?? []).slice(0, 1);
  try {
    let first: Buffer | undefined = feed.at(0);
    for (const station of flow.stations) {
      first = await station.start(setting, first);
      if (station.trialFault) return { faults: [station.trialFault] };
      if (station.copies.some((copy) => copy.isBroken)) return { faults: faults() };
      if (load.isSequential && !station.isPrompt) throw cannotSequence(station);
    }
    const before = performance.eventLoopUtilization();
    const ending = await drive(flow, load, onProgress);
    const busy = performance.eventLoopUtilization(before).utilization;
    if (faults().length > 0) return { faults: faults() };
    if (ending === 'overdue') return { faults: [overdue(flow, load, busy)] };
    if (flow.stations.at(-1)?.outputs === 0)
      throw new SetupError(
        `nothing came out of "${runner.subject.name}", so the figures would prove nothing`,
        'Give it messages that it lets through.',
      );
    const figures = figuresOf(flow, load, busy);
    if (feed.hasFreshIds) figures.notes.push('Each message was given an id of its own.');
    return { figures, reached: flow.stations.map(({ kept }) => kept) };
  } finally {
    flow.end();
    await Promise.all(copies.map((copy) => copy.stop()));
  }
}

function verify({ subject }: Runner, { replicas }: Load): void {
  requireChain(subject, 'load');
  const names = subject.stages.map(({ name }) => name);
  for (const [name, count] of replicas) {
    if (!names.includes(name))
      throw new SetupError(`"${name}" is not a stage of this run`, suggest(name, names));
    if (!(count >= 1 && count <= MOST_REPLICAS))
      throw new SetupError(
        `cannot run ${count} copies of "${name}"`,
        `Give a number from 1 to ${MOST_REPLICAS}.`,
      );
  }
}

/** Sends everything and lets it drain, unless a stage breaks or time runs out first. */
async function drive(
  flow: Flow,
  { rate, extent }: Load,
  onProgress: Conditions['onProgress'],
): Promise<'ended' | 'overdue'> {
  const { stations, gauges } = flow;
  const timeoutMs = stations[0]?.copies[0]?.timeoutMs ?? 0;
  const scheduleMs = rate === undefined ? undefined : (1000 * flow.total) / rate;
  const deadline = (): number =>
    scheduleMs === undefined
      ? (flow.endedAt ?? Infinity) + DRAIN_TIMEOUTS * timeoutMs
      : // Past the timeout, so that a hang is called a hang.
        flow.startedAt + scheduleMs + Math.max(scheduleMs, 2 * timeoutMs);
  const reading = (now: number): Omit<Sample, 'stages'> => ({
    seconds: (now - flow.startedAt) / 1000,
    done: flow.done,
    doneAtSeconds: Math.max(0, flow.lastDoneAt - flow.startedAt) / 1000,
    backlog: flow.backlog(now),
  });
  let [ticker, isCut]: [NodeJS.Timeout | undefined, boolean] = [undefined, false];
  gauges.read({ seconds: 0, done: 0, doneAtSeconds: 0, backlog: 0 });
  const draining = flow.send().then(async () => {
    for (const { copies } of stations) if (!isCut) await Promise.all(copies.map((copy) => copy.close()));
    return 'ended' as const;
  });
  const cut = new Promise<'ended' | 'overdue'>((resolve, reject) => {
    const tick = (): void => {
      const now = performance.now();
      if (isCut) return;
      gauges.read(reading(now));
      onProgress?.(
        flow.sent,
        Math.min(1, 'ms' in extent ? (now - flow.startedAt) / extent.ms : flow.sent / flow.total),
      );
      const all = stations.flatMap(({ copies, isHeld }) => copies.map((copy) => ({ copy, isHeld })));
      const stalled = all.find(({ copy, isHeld }) => copy.hasStalled(now, isHeld))?.copy;
      const isBroken = all.some(({ copy }) => copy.isBroken);
      // The stage answers only at the end of its input, and we cannot track more messages, so stop sending.
      if (all.some(({ copy }) => copy.mayBuffer && copy.outputs === 0 && copy.inFlight.isFull)) flow.end();
      isCut = isBroken || stalled !== undefined || now > deadline();
      if (!isCut) return;
      flow.end();
      // Closing the input distinguishes a stage that lost messages from one that is stuck.
      if (stalled && !isBroken) stalled.close().then(() => resolve('ended'), reject);
      else resolve(isBroken ? 'ended' : 'overdue');
    };
    // Tick after pending I/O, so that a stage is not called silent while its output waits unread.
    ticker = setInterval(() => setImmediate(tick), TICK_MS);
  });
  try {
    return await Promise.race([draining.then((ending) => (isCut ? cut : ending)), cut]);
  } finally {
    isCut = true;
    clearInterval(ticker);
    gauges.read(reading(performance.now()), true);
  }
}

function cannotSequence({ name }: Station): SetupError {
  return new SetupError(
    `it cannot be seen when "${name}" has finished with a message`,
    'To run in sequence, every stage must be a map that flushes each output.',
  );
}
