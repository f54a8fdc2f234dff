import type { Message } from '../../core/message.ts';
import { eventsOf, type History, messagesOf } from '../../core/script/history.ts';
import type { Action, Calls } from '../../core/script/script.ts';
import type { EarlyRun } from '../../engine/early/early-runs.ts';
import { randomOf } from '../../generate/values/random.ts';
import { wasIdle } from '../../judge/checks/flow/recovery.ts';
import type { DisturbedRuns, DisturbedTrial, TrialResult } from './disturbed-runs.ts';
import { hadWorkLeft } from './early-trials.ts';

/** A point in the middle of a stage's work. `share` says how far in, from 0 up to 1. */
export interface InterruptionPoint {
  at: 'call' | 'answer' | 'output';
  share: number;
}

/** The actions that bring a stage to an interruption point, and those that let it go on. */
interface Gate {
  reach: Action[];
  open: Action[];
  /** As in "after output 3". */
  words: string;
}

export const TOO_QUICK = 'the stage had always done its work before it could be interrupted';
export const MESSAGES = { few: 8, many: 400 };
/** A stage that answers the few messages within this time is usually done before a signal can reach it. */
const QUICK_MS = 15;
/** With a quicker start, a run that may have to be made again alone is not worth making early. */
const SLOW_START_MS = 150;
/** Lets a concurrent stage start on messages behind the held call. No verdict rests on this pause. */
export const SHORT_PAUSE: Action = { do: 'pause', ms: 50 };

/** A seeded point of each sort. If the stage calls no service, every point is after an output. */
export function interruptionPoints(
  { session, probe }: DisturbedRuns,
  sorts: InterruptionPoint['at'][],
): InterruptionPoint[] {
  const random = randomOf(session.runner.seed);
  return sorts.map((at) => ({ at: probe ? at : 'output', share: random.below(100) / 100 }));
}

export function gateAt(
  { stage, probe }: DisturbedRuns,
  { at, share }: InterruptionPoint,
  messages: Message[],
  usual: History,
): Gate {
  const send: Action = { do: 'send', messages };
  const atMostMs = stage.timeoutMs;
  const keys = [...new Set(probe?.callsIn(usual).map(({ key }) => key))];
  if (!probe || keys.length === 0 || at === 'output') {
    // In the first half, so that there is work left.
    const count = 1 + Math.floor((share * messagesOf(usual, 'received').length) / 2);
    return {
      reach: [send, { do: 'await', until: { of: 'received', count }, atMostMs }],
      open: [],
      words: `after output ${count}`,
    };
  }
  const { service } = probe;
  const calls: Calls = {
    service,
    except: [...probe.startUp, ...keys.slice(0, Math.floor(share * keys.length))],
  };
  const release: Action = { do: 'release', service };
  const held: Action[] = [
    { do: 'hold', ...calls, times: 1 },
    send,
    { do: 'await', until: { of: 'requested', ...calls, count: 1 }, atMostMs },
  ];
  return at === 'call'
    ? { reach: [...held, SHORT_PAUSE], open: [release], words: `while it waited for "${service}"` }
    : { reach: [...held, release], open: [], words: `just as "${service}" answered` };
}

/** A trial that is made first with a few messages, and then with many if the stage was done too soon. */
export interface Interruption {
  point: InterruptionPoint;
  trialAt(point: InterruptionPoint): DisturbedTrial;
  /** The most messages to send. */
  most?: number;
}

interface Try {
  trial: DisturbedTrial;
  messages: Message[];
}

function triesOf({ pool }: DisturbedRuns, { point, trialAt, most = MESSAGES.many }: Interruption): Try[] {
  const few = { trial: trialAt(point), messages: pool.slice(0, Math.min(most, MESSAGES.few)) };
  const many = { trial: trialAt({ ...point, share: 0 }), messages: pool.slice(0, most) };
  return many.messages.length > few.messages.length ? [few, many] : [few];
}

/** The tries that `interrupt` is likely to want. Time only chooses which of them are made early. */
export async function earlyInterruption(
  trials: DisturbedRuns,
  interruption: Interruption,
  timing?: EarlyRun['timing'],
): Promise<EarlyRun[]> {
  const isGated = interruption.point.at !== 'output';
  if (!isGated && trials.startMs < SLOW_START_MS) return [];
  const [few, many] = triesOf(trials, interruption) as [Try, Try?];
  const times = eventsOf(await trials.usualRun(few.messages), 'received').map(({ at = 0 }) => at);
  const isQuick = (times.at(-1) ?? 0) - (times[0] ?? 0) < QUICK_MS;
  const runs: EarlyRun[] = [];
  for (const { trial, messages } of many && isQuick && !isGated ? [few, many] : [few])
    runs.push(...(await trials.earlyRuns(trial, messages, timing)));
  return runs;
}

/**
 * Runs a trial that interrupts the stage. Undefined if the stage had finished by then, even when given more
 * messages, or if the trial was void.
 */
export async function interrupt(
  trials: DisturbedRuns,
  interruption: Interruption,
): Promise<TrialResult | undefined> {
  const { probe, startMs } = trials;
  const wasHeld = (history: History): boolean =>
    interruption.point.at === 'call' && probe !== undefined && hadCallOpen(history, probe.service);
  const tries = triesOf(trials, interruption);
  for (const { trial, messages } of tries) {
    const early = await trials.passedEarly(trial, messages);
    if (!early) break;
    if (early.isVoid) return undefined;
    if (wasHeld(early.history) || (!wasIdle(early.history) && hadWorkLeft(early.history, startMs / 2)))
      return early;
  }
  for (const { trial, messages } of tries) {
    const outcome = await trials.runAlone(trial, messages);
    const { history, faults, isVoid } = outcome;
    if (isVoid) break;
    if (faults.length > 0 || wasHeld(history) || !wasIdle(history)) return outcome;
  }
  return undefined;
}

function hadCallOpen({ events }: History, service: string): boolean {
  const at = events.findIndex((event) => event.type === 'signalled' || event.type === 'cut');
  const interruption = events[at];
  const count = (type: 'requested' | 'answered'): number =>
    events.slice(0, at).filter((event) => event.type === type && event.service === service).length;
  return (
    interruption !== undefined &&
    (interruption.type !== 'cut' || interruption.connections > 0) &&
    count('requested') > count('answered')
  );
}
