// The scripts of `at-least-once`. Each only chooses a moment: the stage is blamed for nothing but what is then lost.

import { traitsOf } from '../../contract/ports/wiring.ts';
import { canWithhold } from '../../contract/promises/recovery.ts';
import type { Stage } from '../../contract/stage.ts';
import type { Message } from '../../core/message.ts';
import { messagesOf } from '../../core/script/history.ts';
import { type Action, type Script, send } from '../../core/script/script.ts';
import { checkRecovery, gaveUpBeforeKill, wasKilled } from '../../judge/checks/flow/recovery.ts';
import { countOutputsOf } from '../../judge/checks/flow/sharing.ts';
import type { DisturbedRuns, DisturbedTrial } from './disturbed-runs.ts';
import { gateAt, type InterruptionPoint } from './interruptions.ts';

export const ACKNOWLEDGES_EARLY =
  'A message is acknowledged, committed or marked as seen before its output is safe (BLPOP, auto-ack, auto-commit). Do that last.';
const IGNORES_FAILED_SENDS =
  'A send that failed is ignored, or was never confirmed, and its message is acknowledged all the same.';
/** Long enough for a stage to notice the cut. A slower stage still finds its connections dead afterwards. */
export const CUT_MS = 150;
/** How long work is held for a timer to acknowledge it, on top of the interval that the broker's clients default to. */
const TIMER_MS = 1500;
export const KILL: Action = { do: 'signal', signal: 'SIGKILL' };
export const RESTART: Script = [{ do: 'restart' }, { do: 'close' }];

/** Whether the usual clients of the stage's input commit by the clock, whatever the stage has finished. */
export function mayAutoCommit({ wiring }: Stage): boolean {
  return Boolean(traitsOf(wiring.input)?.hidesDeliveries);
}

/** Why a stage that may commit by the clock was never held up for long enough to tell, and what would let it be. */
export function whyNotHeldUp(stage: Stage): string {
  const { output } = stage.wiring;
  const seconds = Math.ceil(holdMs(stage) / 1000);
  const remedy =
    output.query || canWithhold(traitsOf(output))
      ? `Let its writes wait for ${seconds} s or more, with no TLS`
      : output.transport === 'stdout'
        ? 'Allow a long text in its input, so that its outputs can fill a pipe'
        : 'Wire its output to a broker, HTTP, a database or stdout';
  return `its work could not be held up for a commit interval, so auto-commit cannot be ruled out. ${remedy}`;
}

export function killedAt(trials: DisturbedRuns, point: InterruptionPoint): DisturbedTrial {
  return (messages, usual) => {
    const { reach, open, words } = gateAt(trials, point, messages, usual);
    return judged([...reach, KILL, ...open, ...RESTART], `Killed ${words} and restarted`);
  };
}

/** The call is held for long enough that a timer would acknowledge its message. */
export function killedInLongCall(trials: DisturbedRuns, point: InterruptionPoint): DisturbedTrial {
  return (messages, usual) => {
    const { reach, open, words } = gateAt(trials, point, messages, usual);
    const wait = open.length > 0 ? [awaitTimer(trials.stage)] : [];
    const script = [...reach, ...wait, KILL, ...open, ...RESTART];
    return { ...judged(script, `Killed ${words} and restarted`), isVoid: gaveUpBeforeKill };
  };
}

/** For a stage with no call to hold, too: its output waits at a relay, or for a consumer that has stalled. */
export function killedInLongWrite({ stage }: DisturbedRuns, holder: 'relay' | 'stall'): DisturbedTrial {
  const withheld: Action = { do: 'await', until: { of: 'withheld', count: 1 }, atMostMs: stage.timeoutMs };
  return (messages) => {
    const reach: Script =
      holder === 'relay'
        ? [{ do: 'relay' }, ...awaitStart(stage), { do: 'withhold' }, send(messages), withheld]
        : [...awaitStart(stage), { do: 'stall' }, send(messages)];
    const open: Script = holder === 'stall' ? [{ do: 'resume' }] : [];
    const script = [...reach, awaitTimer(stage), KILL, ...open, ...RESTART];
    return {
      ...judged(script, 'Killed while an output was held up, and restarted'),
      isVoid: gaveUpBeforeKill,
    };
  };
}

/** There is a kill only if the broker shows a message to be gone before its output has been written. */
export function killedOnAcknowledgement({ stage, session }: DisturbedRuns): DisturbedTrial {
  return (messages, usual) => {
    const outputsOf = (some: Message[]): number => countOutputsOf(some, usual, session.contract);
    // Outputs that cannot be paired are taken to be spread evenly.
    const straysEach = (messagesOf(usual, 'received').length - outputsOf(messages)) / messages.length;
    const outputs = messages.map(
      (_, at) => outputsOf(messages.slice(0, at + 1)) + Math.floor((at + 1) * straysEach),
    );
    const { script, judge } = judged(
      [{ do: 'relay' }, ...awaitStart(stage), { do: 'watch', messages, outputs }, { do: 'close' }],
      'Killed when a message had left its broker and had no output yet, and restarted',
    );
    return { script, judge: (history, tally) => (wasKilled(history) ? judge(history, tally) : []) };
  };
}

export function cutOff(trials: DisturbedRuns, point: InterruptionPoint): DisturbedTrial {
  return (messages, usual) => {
    const { reach, open, words } = gateAt(trials, point, messages, usual);
    const script: Script = [
      { do: 'relay' },
      ...reach,
      { do: 'cut' },
      ...open,
      { do: 'pause', ms: CUT_MS },
      { do: 'reconnect' },
      { do: 'close' },
    ];
    return judged(script, `Cut off from its broker ${words} and let in again`, IGNORES_FAILED_SENDS);
  };
}

function judged(script: Script, story: string, causeOfLoss = ACKNOWLEDGES_EARLY): ReturnType<DisturbedTrial> {
  return {
    script,
    judge: (history, tally) => checkRecovery(history, tally, { law: 'at-least-once', story, causeOfLoss }),
  };
}

/** Waits until the stage is idle, and has joined its group where that takes time. */
function awaitStart(stage: Stage): Script {
  const joined: Action = { do: 'await', until: { of: 'consumers', count: 1 }, atMostMs: stage.timeoutMs };
  return [...(traitsOf(stage.wiring.input)?.partitions ? [joined] : []), { do: 'quiet', ms: 50 }];
}

/** Ends early once everything is acknowledged, since some of it is still being held. */
export function awaitTimer(stage: Stage): Action {
  return { do: 'await', until: { of: 'settled', count: 1 }, atMostMs: holdMs(stage) };
}

function holdMs(stage: Stage): number {
  return TIMER_MS + (mayAutoCommit(stage) ? (traitsOf(stage.wiring.input)?.acknowledgesWithinMs ?? 0) : 0);
}
