import { nowLessFormats } from '../../io/formats/format-thread.ts';

/** Waits for conditions that events bring about. Time only bounds a wait. */
export class Waiter {
  /** The longest silence that the stage came back from. */
  longestSilenceMs = 0;
  private lastProgress = nowLessFormats();
  private excusedUntil = 0;
  private isFresh = true;
  private recheck?: () => void;

  /** `isOurDelay` says that the stage is waiting on us, which is not its stall. `isExcused` is an excuse with no set end. */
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

  /** How long the wait in hand has gone without progress. Nothing if it has had none yet, or is not the stage's doing. */
  get owedMs(): number | undefined {
    const now = nowLessFormats();
    const isOwed = this.recheck && !this.isFresh && now > this.excusedUntil;
    return isOwed && !this.isOurDelay() && !this.isExcused() ? now - this.lastProgress : undefined;
  }

  /** The stage has a right to be silent for this long, so its patience starts only then. */
  excuse(ms: number): void {
    this.excusedUntil = Math.max(this.excusedUntil, nowLessFormats() + ms);
  }

  /** Something changed that is no sign of life. */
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
