// Before a message goes to one input of a stage, the stage must have taken what went to the others.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Stage } from '../../contract/stage.ts';
import { memo } from '../../core/json/memo.ts';
import { isInputPipe } from '../platform/input-pipe.ts';
import { isWorking, usageMeter } from '../platform/usage.ts';
import type { LiveStage } from '../process/live-stage.ts';
import type { RigParts } from '../run.ts';
import { isAcknowledged } from './ports.ts';

/** `unseen`: all was sent, and the transport cannot tell what became of it. */
type Progress = 'waiting' | 'taken' | 'unseen';

/** How long a stage must be idle, after a sign that it has taken its input or in place of one. */
const IDLE_MS = { afterSign: 10, withNoSign: 750 };
const POLL_MS = { first: 4, longest: 40 };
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
      const { caveats } = run.recorder.history;
      const which = input === undefined ? 'its main input' : `its "${input}" input`;
      const caveat = `Nothing showed that "${live.stage.name}" had taken ${which}, so a quiet period stood in before another input was sent to.`;
      if (!caveats.includes(caveat)) caveats.push(caveat);
    }
  }
}

/** Returns whether there was a sign, or the stage has ended. */
async function awaitTaken(live: LiveStage, input: string | undefined, run: RigParts): Promise<boolean> {
  // A hurried run must not teach later ones to expect no sign.
  const patienceMs = Math.max(run.options.patienceMs, live.stage.timeoutMs);
  const missed = missedSignsOf(live.stage);
  const inlet = input === undefined ? live.inlet : live.inputs.get(input)?.inlet;
  const fullMs = patienceMs + (inlet?.port.traits.acknowledgesWithinMs ?? 0);
  const meter = usageMeter();
  const began = performance.now();
  let [lastChange, lastBusy, before, pollMs] = [began, began, '', POLL_MS.first];
  for (
    ;
    !live.hasEnded && live.replicas.running.length > 0 && !run.liveness.isHalted;
    pollMs = Math.min(POLL_MS.longest, 1.3 * pollMs)
  ) {
    const progress = await progressOf(live, input);
    const state = String([
      progress,
      inlet?.backlog,
      inlet?.unsentBytes,
      live.queuedBytes,
      live.inlet?.consumers,
      run.recorder.activity,
    ]);
    const isBusy = [...meter(live.replicas.groups).values()].some(isWorking);
    const now = performance.now();
    if (state !== before) [before, lastChange, lastBusy] = [state, now, now];
    if (isBusy) lastBusy = now;

    const sign = progress === 'taken' ? 'idleness' : `input ${input}`;
    const isUp = progress !== 'unseen' || live.inlet?.consumers !== 0;
    const isBrief = missed.has(sign) ? live.inlet?.consumers !== 0 : progress === 'unseen' && isUp;
    if (progress === 'taken' && now - lastBusy >= IDLE_MS.afterSign) return true;
    const limitMs = isBrief ? IDLE_MS.withNoSign : fullMs;
    const isOverdue =
      now - lastChange > limitMs * (isBusy || now - lastBusy < limitMs / 4 ? TIMEOUTS_WHILE_BUSY : 1);
    if (isOverdue) {
      missed.add(sign);
      return progress === 'taken';
    }
    await sleep(progress === 'taken' ? POLL_MS.first : pollMs);
  }
  return true;
}

async function progressOf(live: LiveStage, input: string | undefined): Promise<Progress> {
  const inlet = input === undefined ? live.inlet : live.inputs.get(input)?.inlet;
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
