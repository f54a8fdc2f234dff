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

/** How to bring a stage to a moment, and how to let it go on. */
export interface Gate {
  reach: Action[];
  open: Action[];
  /** As in "after output 3". */
  words: string;
}

export const TOO_QUICK = 'the stage had always done its work before it could be interrupted';
const MESSAGES = { few: 8, many: 400 };
/** Lets a stage that works on several at once get past the call that is held. It proves nothing. */
export const BREATH: Action = { do: 'pause', ms: 50 };

/** A seeded moment of each sort. Without a service, there are only outputs to go by. */
export function momentsOf(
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
    ? { reach: [...held, BREATH], open: [release], words: `while it waited for "${service}"` }
    : { reach: [...held, release], open: [], words: `just as "${service}" answered` };
}

/** Runs a trial at a moment. Gives nothing if the stage was done before it, with more messages too. */
export async function strike(
  trials: DisturbedRuns,
  moment: InterruptionPoint,
  trialAt: (moment: InterruptionPoint) => DisturbedTrial,
  most = MESSAGES.many,
): Promise<TrialResult | undefined> {
  const { pool, probe } = trials;
  const attempts: [InterruptionPoint, number][] = [[moment, Math.min(most, MESSAGES.few)]];
  if (Math.min(most, pool.length) > MESSAGES.few) attempts.push([{ ...moment, share: 0 }, most]);
  for (const [when, count] of attempts) {
    const outcome = await trials.run(trialAt(when), pool.slice(0, count));
    const { history, faults } = outcome;
    const wasHeld = when.at === 'call' && probe !== undefined && hadCallOpen(history, probe.service);
    if (faults.length > 0 || wasHeld || !wasIdle(history)) return outcome;
  }
  return undefined;
}

function hadCallOpen({ events }: History, service: string): boolean {
  const at = events.findIndex((event) => event.type === 'signalled' || event.type === 'cut');
  const blow = events[at];
  const count = (type: 'requested' | 'answered'): number =>
    events.slice(0, at).filter((event) => event.type === type && event.service === service).length;
  return (
    blow !== undefined &&
    (blow.type !== 'cut' || blow.connections > 0) &&
    count('requested') > count('answered')
  );
}
