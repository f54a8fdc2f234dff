import type { Envelope } from '../../core/message.ts';
import { wireBytes } from '../../io/formats/wire-form.ts';
import { LOG_LINES } from '../recorder.ts';
import type { RigParts } from '../run.ts';
import type { LiveStage, StageListener } from './live-stage.ts';

/** Routes one stage's events to the recorder, the relay and the liveness checks. */
export function stageListener(run: RigParts, index: number, label: () => Envelope): StageListener {
  const { options, running, recorder, relay, liveness } = run;
  return {
    borrowsLines: options.tap !== undefined,
    label: () => (relay.isEntrance(index) ? label() : {}),
    came: (source, parcel) => {
      const { bytes } = parcel;
      if (liveness.isHalted && (source.isOutput || source.name)) return;
      // What a flood left in the pipe would be slow to read, and say nothing more.
      if (liveness.isHalted && recorder.history.log.length >= LOG_LINES) return;
      if (source.isOutput && run.windowFence?.takes(bytes)) return liveness.waiter.progress();
      const live = running[index] as LiveStage;
      const given = recorder.line(index, source, parcel);
      if (!given || liveness.isHalted) {
        live.logged(wireBytes(parcel));
        return liveness.waiter.notify();
      }
      const { repeated } = recorder.counts;
      const halt = relay.pass(index, given);
      const isNew = !given.aside && recorder.counts.repeated === repeated;
      if (live.endDetector && isNew && !source.name) live.endDetector.pending.answers++;
      if (halt || given.stored) liveness.advance(halt ?? recorder.wrote(bytes.length));
    },
    wrote: (count) => liveness.advance(recorder.wrote(count)),
    grew: (count) => liveness.advance(recorder.grew(count)),
    tookInput: () => {
      relay.unblockCaughtUp();
      liveness.timeBudget.headway();
      liveness.waiter.progress();
      options.tap?.tookInput?.();
    },
    changed: () => {
      relay.unblockCaughtUp();
      liveness.waiter.notify();
    },
    broke: (error) => liveness.fail(error),
    exited: (ending) => {
      if (!liveness.isHalted) recorder.note({ type: 'exited', stage: index, ...ending });
      liveness.advance(undefined);
    },
    ended: (left) => {
      const { replicas, endDetector, refusals } = running[index] as LiveStage;
      relay.passEnds();
      const wasPatient = (): boolean =>
        endDetector?.isToBlameForLeftovers(left, { ...options, isRepeatable: !options.tap }) ?? true;
      const isToBlame = left > 0 && !endDetector?.pending.hasUnmet && !liveness.isHalted && wasPatient();
      const detail = 'left some of its input with the broker, unacknowledged';
      liveness.advance(isToBlame ? { type: 'halted', why: 'unacknowledged', detail } : undefined);
      if (endDetector && !liveness.isHalted && replicas.isClean)
        liveness.advance(refusals.verdict(endDetector.pending, recorder.counts.stored, wasPatient));
    },
  };
}
