// Before a message goes to one input of a stage, the stage must have taken what went to the others.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Stage } from '../../contract/stage.ts';
import { memo } from '../../core/json/memo.ts';
import { isInputPipe } from '../platform/input-pipe.ts';
import { isWorking, usageMeter } from '../platform/usage.ts';
import type { LiveStage } from '../process/live-stage.ts';
import type { RigParts } from '../run.ts';
import type { Inlet } from './inlet.ts';
import { isAcknowledged } from './ports.ts';

/** `unseen`: all was sent, and the transport cannot tell what became of it. */
type Progress = 'waiting' | 'taken' | 'unseen';

/** A stage that has read a message may still be working on it. */
const IDLE_AFTER_SIGN_MS = 10;
/** The silence that stands in for a sign. */
const QUIET_MS = { usual: 750, onBroker: 5000 };
const POLL_MS = { first: 4, growth: 1.3, longest: 40 };
/** A stage that is busy may be starting, or short of a core, so it gets this many timeouts. */
const TIMEOUTS_WHILE_BUSY = 5;

/** The signs that a stage was once waited for in full, and did not give. Later runs do not wait for them as long. */
const missedSignsOf = memo((_: Stage) => new Set<string>());

/** Waits until each stage has taken what it was sent, and is idle. Taking nothing is no fault here: the run goes on. */
export async function awaitHandover(run: RigParts): Promise<void> {
  for (const index of run.relay.shape.order) {
    const live = run.running[index] as LiveStage;
    if (live.isBatch) continue;
    for (const input of [...live.untaken]) {
      live.untaken.delete(input);
      if (await awaitTaken(live, input, run)) continue;
      const which = input === undefined ? 'its main input' : `its "${input}" input`;
      const caveat = `Nothing showed that "${live.stage.name}" had taken ${which}, so a quiet period stood in before another input was sent to.`;
      run.recorder.addCaveat(caveat);
    }
  }
}

/** Returns false if a quiet period had to stand in for a sign. */
async function awaitTaken(live: LiveStage, input: string | undefined, run: RigParts): Promise<boolean> {
  const inlet = inletOf(live, input);
  const limits = limitsFor(live, inlet);
  const missed = missedSignsOf(live.stage);
  const meter = usageMeter();
  let [lastChange, lastBusy, before, pollMs] = [0, 0, '', POLL_MS.first];
  while (live.replicas.running.length > 0 && !run.liveness.isHalted) {
    const progress = await progressOf(live, input);
    const consumers = live.inlet?.consumers;
    const state = String([
      progress,
      consumers,
      inlet?.backlog,
      inlet?.unsentBytes,
      live.queuedBytes,
      run.recorder.activity,
    ]);
    const now = performance.now();
    if (state !== before) [before, lastChange, lastBusy] = [state, now, now];
    if ([...meter(live.replicas.groups).values()].some(isWorking)) lastBusy = now;
    if (progress === 'taken' && now - lastBusy >= IDLE_AFTER_SIGN_MS) return true;

    const sign = progress === 'taken' ? 'idleness' : `input ${input}`;
    // Silence counts only once the stage is up.
    const expectsNoSign = (missed.has(sign) || progress === 'unseen') && consumers !== 0;
    const limitMs = expectsNoSign ? limits.quietMs : limits.signMs;
    const wasBusyLately = now - lastBusy < limitMs / 4;
    if (now - lastChange > limitMs * (wasBusyLately ? TIMEOUTS_WHILE_BUSY : 1)) {
      missed.add(sign);
      return progress === 'taken';
    }
    pollMs = progress === 'taken' ? POLL_MS.first : Math.min(POLL_MS.longest, POLL_MS.growth * pollMs);
    await sleep(pollMs);
  }
  return true;
}

/** These go by the stage's own timeout, since a hurried run must not teach later ones to expect no sign. */
function limitsFor({ stage: { timeoutMs } }: LiveStage, inlet?: Inlet): { signMs: number; quietMs: number } {
  const { broker, acknowledgesWithinMs = 0 } = inlet?.port.traits ?? {};
  // A broker's client may be idle for a while, as it connects or between polls.
  const quietMs = broker
    ? Math.min(QUIET_MS.onBroker, Math.max(QUIET_MS.usual, timeoutMs / 2))
    : QUIET_MS.usual;
  return { signMs: timeoutMs + acknowledgesWithinMs, quietMs };
}

function inletOf(live: LiveStage, input: string | undefined): Inlet | undefined {
  return input === undefined ? live.inlet : live.inputs.get(input)?.inlet;
}

async function progressOf(live: LiveStage, input: string | undefined): Promise<Progress> {
  const inlet = inletOf(live, input);
  if (!inlet) return live.queuedBytes > 0 || (await live.replicas.hasUnreadInput()) ? 'waiting' : 'taken';
  if (!inlet.isFlushed) return 'waiting';
  const { port } = inlet;
  if (isInputPipe(port.channel)) return (await port.channel.hasUnreadBytes()) ? 'waiting' : 'taken';
  // An answer to every message is as good a sign, and may come long before the acknowledgements do.
  if (input === undefined && live.endDetector?.pending.isComplete) return 'taken';
  if (!inlet.isSettled) return 'waiting';
  return isAcknowledged(port) || port.traits.replies || inlet.facts.waiting !== undefined
    ? 'taken'
    : 'unseen';
}
