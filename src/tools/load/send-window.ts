/** About how long messages queue when the stage is saturated, and so how long the last ones take to drain. */
const LEAST_EPOCH_MS = 250;
const PER_COPY = 2;
/** Each widening needs a longer silence, or a slow stage that is filling its first buffer would be flooded. */
const SILENCE = { firstMs: 20, growth: 1.4 };

/**
 * Limits the messages in flight while measuring throughput, like a congestion window. Filling the pipes could
 * leave a slow stage with hours of work, so the limit follows how many messages were finished in the last epoch.
 */
export class SendWindow {
  /** How often the stage was silent with the window full, and so may have been idle for want of input. */
  widenings = 0;
  private floor: number;
  private epoch = { at: 0, done: 0, previous: 0 };
  private movedAt = 0;
  private answeredAt = 0;
  /** The longest silence that the stage has ended by itself. A shorter one is no reason to widen. */
  private longestGapMs = 0;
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
    this.longestGapMs = Math.max(this.longestGapMs, Math.min(tookMs, now - this.answeredAt));
    this.movedAt = this.answeredAt = now;
  }

  /** Call this when the window is what holds messages back. */
  blocked(now: number): void {
    this.movedAt ||= now;
    const neededMs = Math.max(this.silenceMs ?? Infinity, SILENCE.firstMs * SILENCE.growth ** this.widenings);
    if (now - this.movedAt < Math.max(neededMs, this.longestGapMs)) return;
    this.widenings++;
    this.floor += this.size;
    this.movedAt = now;
  }
}
