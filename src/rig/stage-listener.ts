import { wireBytes } from '../formats/wire-form.ts';
import type { Envelope } from '../json/message.ts';
import type { LiveStage, StageListener } from './live-stage.ts';
import { LOG_LINES } from './recorder.ts';
import type { Run } from './run.ts';

/** What a run does with each thing that one of its stages does. */
export function stageListener(run: Run, index: number, label: () => Envelope): StageListener {
  const { options, running, recorder, relay, pulse } = run;
  return {
    borrowsLines: options.tap !== undefined,
    label: () => (relay.isEntrance(index) ? label() : {}),
    came: (source, parcel) => {
      const { bytes } = parcel;
      if (pulse.isHalted && (source.isOutput || source.name)) return;
      // What a flood left in the pipe would be slow to read, and say nothing more.
      if (pulse.isHalted && recorder.history.log.length >= LOG_LINES) return;
      if (source.isOutput && run.windowFence?.takes(bytes)) return pulse.watch.progress();
      const live = running[index] as LiveStage;
      const given = recorder.line(index, source, parcel);
      if (!given || pulse.isHalted) {
        live.logged(wireBytes(parcel));
        return pulse.watch.notify();
      }
      const { repeated } = recorder.counts;
      const halt = relay.pass(index, given);
      const isNew = !given.aside && recorder.counts.repeated === repeated;
      if (live.windDown && isNew && !source.name) live.windDown.account.answers++;
      if (halt || given.stored) pulse.advance(halt ?? recorder.wrote(bytes.length));
    },
    wrote: (count) => pulse.advance(recorder.wrote(count)),
    grew: (count) => pulse.advance(recorder.grew(count)),
    tookInput: () => {
      relay.ease();
      pulse.overtime.headway();
      pulse.watch.progress();
      options.tap?.tookInput?.();
    },
    changed: () => {
      relay.ease();
      pulse.watch.notify();
    },
    broke: (error) => pulse.fail(error),
    exited: (ending) => {
      if (!pulse.isHalted) recorder.note({ type: 'exited', stage: index, ...ending });
      pulse.advance(undefined);
    },
    ended: (left) => {
      const { crew, windDown, refusals } = running[index] as LiveStage;
      relay.passEnds();
      const wasPatient = (): boolean =>
        windDown?.isToBlameForLeftovers({ ...options, isRepeatable: !options.tap }) ?? true;
      const isToBlame = left > 0 && !pulse.isHalted && wasPatient();
      const detail = 'left some of its input with the broker, unacknowledged';
      pulse.advance(isToBlame ? { type: 'halted', why: 'unacknowledged', detail } : undefined);
      if (windDown && !pulse.isHalted && crew.isClean)
        pulse.advance(refusals.verdict(windDown.account, recorder.counts.stored, wasPatient));
    },
  };
}
