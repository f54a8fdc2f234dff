import type { Halted } from '../../core/script/history.ts';
import type { Recorder } from '../recorder.ts';
import type { RigOptions } from '../run.ts';

const TIMEOUTS = 5;

/**
 * A stage that keeps writing or calling is never silent, and may still never end. Headway is what cannot go on for
 * ever: taking input, and as many answers as there were messages. The time without it is rationed.
 */
export class TimeBudget {
  private spentMs = 0;
  private answers = 0;
  private deedsBefore = 0;

  constructor(
    private readonly recorder: Recorder,
    private readonly options: Pick<RigOptions, 'patienceMs' | 'messageMs'>,
  ) {}

  headway(): void {
    this.spentMs = 0;
    this.deedsBefore = this.recorder.deeds;
  }

  /** The stage has shown life, after `ms` of our waiting. */
  spend(ms: number): Halted | undefined {
    const { recorder } = this;
    const { sent, received, stored } = recorder.counts;
    const { patienceMs, messageMs } = this.options;
    const answers = Math.min(sent, received + stored);
    if (answers > this.answers) this.headway();
    else this.spentMs += Math.min(ms, patienceMs);
    this.answers = answers;
    // Bytes that end no message earn no time.
    const earned = Math.min(recorder.inHand, recorder.deeds - this.deedsBefore);
    const allowedMs = TIMEOUTS * patienceMs + earned * messageMs;
    if (this.spentMs <= allowedMs) return undefined;
    const detail = `went on writing or calling for ${Number((allowedMs / 1000).toFixed(1))} s, and had not finished`;
    return { type: 'halted', why: 'endless', detail };
  }
}
