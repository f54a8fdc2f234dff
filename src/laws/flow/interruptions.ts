import type { Message } from '../../core/message.ts';
import { type History, messagesOf } from '../../core/script/history.ts';
import type { Action, Calls } from '../../core/script/script.ts';
import { randomOf } from '../../generate/values/random.ts';
import { wasIdle } from '../../judge/checks/flow/recovery.ts';
import type { DisturbedRuns, DisturbedTrial, TrialResult } from './disturbed-runs.ts';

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

/**
 * Runs a trial that interrupts the stage. Undefined if the stage had finished by then, even when given more
 * messages, or if the trial was void.
 */
export async function interrupt(
  trials: DisturbedRuns,
  point: InterruptionPoint,
  trialAt: (point: InterruptionPoint) => DisturbedTrial,
  most = MESSAGES.many,
): Promise<TrialResult | undefined> {
  const { pool, probe } = trials;
  const attempts: [InterruptionPoint, number][] = [[point, Math.min(most, MESSAGES.few)]];
  if (Math.min(most, pool.length) > MESSAGES.few) attempts.push([{ ...point, share: 0 }, most]);
  for (const [when, count] of attempts) {
    const outcome = await trials.run(trialAt(when), pool.slice(0, count));
    const { history, faults, isVoid } = outcome;
    if (isVoid) break;
    const wasHeld = when.at === 'call' && probe !== undefined && hadCallOpen(history, probe.service);
    if (faults.length > 0 || wasHeld || !wasIdle(history)) return outcome;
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
