// Durations in fixed memory. Node's histogram takes whole numbers, so they are kept in nanoseconds.
import { createHistogram, type RecordableHistogram } from 'node:perf_hooks';

const NS_PER_MS = 1e6;

export type Histogram = RecordableHistogram;

export function emptyHistogram(): Histogram {
  return createHistogram();
}

export function record(histogram: Histogram, ms: number): void {
  histogram.record(Math.max(1, Math.ceil(ms * NS_PER_MS)));
}

/** The least duration that `percent` of all do not exceed. It is never too low, so the rank is rounded up. */
export function percentile(histogram: Histogram, percent: number): number {
  const { count } = histogram;
  const rank = Math.max(1, Math.ceil((count * percent) / 100 - 1e-9));
  return count === 0 ? 0 : histogram.percentile(Math.min(100, (100 * rank) / count)) / NS_PER_MS;
}
