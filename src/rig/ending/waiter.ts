import { nowLessFormats } from '../../io/formats/format-thread.ts';

/** Waits for conditions that events bring about. Time only bounds a wait. */
export class Waiter {
  /** The longest silence that the stage came back from. */
  longestSilenceMs = 0;
  private lastProgress = nowLessFormats();
  private excusedUntil = 0;
  private isFresh = true;
  private recheck?: () => void;

  /** While `isOurDelay` (the stage is waiting on us) or `isExcused` holds, silence does not count against the stage. */
  constructor(
    private readonly isOurDelay: () => boolean,
    private readonly isExcused: () => boolean = () => false,
  ) {}

  progress(): void {
    const now = nowLessFormats();
    if (this.recheck) this.longestSilenceMs = Math.max(this.longestSilenceMs, now - this.lastProgress);
    this.lastProgress = now;
    this.isFresh = false;
    this.recheck?.();
  }

  /** Time since the last progress in the current wait. Undefined before any progress, or if the silence is excused. */
  get stalledMs(): number | undefined {
    const now = nowLessFormats();
    const isStalled = this.recheck && !this.isFresh && now > this.excusedUntil;
    return isStalled && !this.isOurDelay() && !this.isExcused() ? now - this.lastProgress : undefined;
  }

  /** Allows the stage `ms` of silence before its timeout starts. */
  excuse(ms: number): void {
    this.excusedUntil = Math.max(this.excusedUntil, nowLessFormats() + ms);
  }

  /** Checks the condition again, without counting the change as progress. */
  notify(): void {
    this.recheck?.();
  }

  /** Gives false once `quietMs` have passed with no progress and the condition still unmet. */
  until(condition: () => boolean, quietMs: number, rule?: 'no excuses'): Promise<boolean> {
    if (condition()) return Promise.resolve(true);
    this.lastProgress = nowLessFormats();
    this.isFresh = true;
    return new Promise((resolve) => {
      let timer: NodeJS.Timeout | undefined;
      const finish = (met: boolean): void => {
        clearTimeout(timer);
        timer = undefined;
        this.recheck = undefined;
        resolve(met);
      };
      const arm = (ms: number): void => {
        // If this process was busy, what the stage wrote meanwhile must be read before it is called silent.
        timer = setTimeout(() => setImmediate(expire), ms);
      };
      const expire = (): void => {
        if (!timer) return;
        const since = Math.max(this.lastProgress, rule ? 0 : this.excusedUntil);
        const left =
          this.isOurDelay() || (!rule && this.isExcused()) ? quietMs : since + quietMs - nowLessFormats();
        if (left > 0) arm(left);
        else finish(false);
      };
      this.recheck = () => condition() && finish(true);
      arm(quietMs);
    });
  }
}
