const LEAST_MS = 0.001;
const GROWTH = 1.01;
/** Enough for a day. */
const BUCKETS = 2560;

/** Durations in fixed memory. A percentile is up to 1% too high, and never too low. */
export interface Histogram {
  buckets: Float64Array;
  count: number;
  maxMs: number;
}

export function emptyHistogram(): Histogram {
  return { buckets: new Float64Array(BUCKETS), count: 0, maxMs: 0 };
}

export function record(histogram: Histogram, ms: number): void {
  const steps = Math.ceil(Math.log(Math.max(ms, LEAST_MS) / LEAST_MS) / Math.log(GROWTH));
  (histogram.buckets[Math.min(steps, BUCKETS - 1)] as number)++;
  histogram.count++;
  histogram.maxMs = Math.max(histogram.maxMs, ms);
}

/** The least duration that `percent` of all do not exceed. */
export function percentile({ buckets, count, maxMs }: Histogram, percent: number): number {
  let left = Math.max(1, Math.ceil((count * percent) / 100 - 1e-9));
  const at = buckets.findIndex((held) => (left -= held) <= 0);
  return at < 0 || at === BUCKETS - 1 ? maxMs : Math.min(maxMs, LEAST_MS * GROWTH ** at);
}
