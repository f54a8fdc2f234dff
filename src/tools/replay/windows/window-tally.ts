import type { Aggregation, Nanos } from '../../../contract/aggregates/aggregation.ts';
import type { Json } from '../../../core/json/value.ts';
import { Combiner } from '../../../judge/windows/combiner.ts';
import type { Bounds } from '../../../judge/windows/ledger.ts';
import type { Pane, Timing } from '../../../judge/windows/pane.ts';

/** One window's result so far, and the panes that a stage owes for it if it fires each trigger at once. */
export class WindowTally implements Bounds {
  start: Nanos;
  end: Nanos;
  /** The watermark has reached its end. */
  isDue = false;
  isClosed = false;
  private combiner: Combiner;
  /** How many events no pane covers yet. */
  private fresh = 0;
  private readonly owed: { timing: Timing; combiner: Combiner }[] = [];

  constructor(
    private readonly aggregation: Aggregation,
    { start, end }: Bounds,
    /** The position of its first event. */
    public bornAt: number,
  ) {
    this.start = start;
    this.end = end;
    this.combiner = new Combiner(aggregation, []);
  }

  /** The watermark at which it closes. */
  get closing(): Nanos {
    return this.end + this.aggregation.lateness;
  }

  get isSettled(): boolean {
    return this.isClosed && this.owed.length === 0;
  }

  /** A window learns of the watermark only when it is next touched, so that moving the watermark costs nothing. */
  catchUp(watermark: Nanos): void {
    if (watermark < this.end || this.isClosed) return;
    if (!this.isDue && this.aggregation.triggers.onTime) this.fire('on-time');
    this.isDue = true;
    this.isClosed = watermark >= this.closing;
    if (this.isClosed) this.fire('late');
  }

  /** Gives false if the result can no longer be followed. */
  add(value: Json | undefined, item: Json | undefined): boolean {
    const { discards, triggers } = this.aggregation;
    // A pane that is owed keeps the result as it was.
    if (this.fresh === 0 && (discards || this.owed.length > 0)) {
      const earlier = this.combiner;
      this.combiner = new Combiner(this.aggregation, []);
      if (!discards && !this.combiner.absorb(earlier)) return false;
    }
    this.combiner.include(value, item);
    const count = this.isDue ? triggers.late : triggers.early;
    if (++this.fresh >= (count ?? Infinity)) this.fire(this.isDue ? 'late' : 'early');
    return true;
  }

  /** Takes in the session before it. Neither may have fired. Gives false if the result can no longer be followed. */
  absorb(earlier: WindowTally): boolean {
    this.start = earlier.start;
    this.bornAt = Math.min(this.bornAt, earlier.bornAt);
    this.fresh += earlier.fresh;
    return this.combiner.absorb(earlier.combiner);
  }

  /** Whether this is the next pane that is owed. */
  settles({ timing, result }: Pane): boolean {
    const next = this.owed.shift();
    return next !== undefined && (timing ?? next.timing) === next.timing && next.combiner.fits(result);
  }

  private fire(timing: Timing): void {
    if (this.fresh > 0) this.owed.push({ timing, combiner: this.combiner });
    this.fresh = 0;
  }
}
