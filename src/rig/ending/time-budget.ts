import type { Halted } from '../../core/script/history.ts';
import type { Recorder } from '../recorder.ts';
import type { RigOptions } from '../run.ts';

const TIMEOUTS = 5;

/**
 * Halts a stage that keeps writing or calling and never finishes. Headway is progress that must come to an end:
 * taking input, or giving up to one answer per message. Time without headway is limited.
 */
export class TimeBudget {
  private spentMs = 0;
  private answers = 0;
  private activityBefore = 0;

  constructor(
    private readonly recorder: Recorder,
    private readonly options: Pick<RigOptions, 'patienceMs' | 'messageMs'>,
  ) {}

  headway(): void {
    this.spentMs = 0;
    this.activityBefore = this.recorder.activity;
  }

  /** The stage was active after we had waited `ms`. Returns a halt once the budget is used up. */
  spend(ms: number): Halted | undefined {
    const { recorder } = this;
    const { sent, received, stored } = recorder.counts;
    const { patienceMs, messageMs } = this.options;
    const answers = Math.min(sent, received + stored);
    if (answers > this.answers) this.headway();
    else this.spentMs += Math.min(ms, patienceMs);
    this.answers = answers;
    // Only whole messages and calls earn more time.
    const earned = Math.min(recorder.inHand, recorder.activity - this.activityBefore);
    const allowedMs = TIMEOUTS * patienceMs + earned * messageMs;
    if (this.spentMs <= allowedMs) return undefined;
    const detail = `went on writing or calling for ${Number((allowedMs / 1000).toFixed(1))} s, and had not finished`;
    return { type: 'halted', why: 'endless', detail };
  }
}
