/** About how long messages queue when the stage is saturated, and so how long the last ones take to drain. */
const LEAST_EPOCH_MS = 250;
const PER_COPY = 2;

/**
 * How many messages may be in flight while looking for the throughput. Filling the pipes would leave a slow stage
 * with hours of work, so it is what was finished in the last epoch: that grows until more adds only waiting.
 */
export class Window {
  private floor: number;
  private epoch = { at: 0, done: 0, previous: 0 };
  private movedAt = 0;
  private quickestMs = Infinity;

  /** `silenceMs` is given where a stage may need more input before it answers. */
  constructor(
    copies: number,
    private readonly silenceMs: number | undefined,
  ) {
    this.floor = PER_COPY * copies;
  }

  get size(): number {
    return this.floor + Math.max(this.epoch.done, this.epoch.previous);
  }

  done(now: number, tookMs: number): void {
    this.quickestMs = Math.min(this.quickestMs, tookMs);
    if (now - this.epoch.at > Math.max(LEAST_EPOCH_MS, 2 * this.quickestMs))
      this.epoch = { at: now, done: 0, previous: this.epoch.done };
    this.epoch.done++;
    this.movedAt = now;
  }

  /** To be told when it is the window that holds messages back. */
  blocked(now: number): void {
    this.movedAt ||= now;
    if (this.silenceMs === undefined || now - this.movedAt < this.silenceMs) return;
    this.floor += this.size;
    this.movedAt = now;
  }
}
