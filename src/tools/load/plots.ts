import type { Figures, Sample } from './figures.ts';
import { amount, duration, megabytes } from './units.ts';

export interface Series {
  name: string;
  /** The position of its stage. Absent for the whole subject. */
  stage?: number;
  points: [seconds: number, value: number][];
}

/** The first series is that of the whole subject. */
export interface Plot {
  title: string;
  format(value: number): string;
  series: [Series, ...Series[]];
  /** The value that was asked for. */
  target?: number;
  sendingSeconds?: number;
}

/** A rate is averaged over this many samples. With fewer, a slow stage's rate is mostly rounding error. */
const RATE_SAMPLES = 5;

/** What can be shown over time. What is not known has no plot. */
export function plotsOf(
  { timeline, stages, latency, backlog, sendingSeconds }: Figures,
  targetRate?: number,
): Plot[] {
  const series = (
    name: string,
    valueAt: (sample: Sample, at: number) => number | undefined,
    stage?: number,
  ): Series => ({
    name,
    stage,
    points: timeline.flatMap((sample, at) => {
      const value = valueAt(sample, at);
      return value === undefined ? [] : [[sample.seconds, value]];
    }),
  });
  const byStage = (key: 'backlog' | 'memoryBytes'): Series[] =>
    stages.length > 1
      ? stages.map(({ name }, at) => series(name, (sample) => sample.stages[at]?.[key], at))
      : [];
  const rate = ({ done, seconds }: Sample, at: number): number | undefined => {
    const earlier = timeline[Math.max(0, at - RATE_SAMPLES)] as Sample;
    return at === 0 ? undefined : (done - earlier.done) / (seconds - earlier.seconds);
  };
  const memory = (sample: Sample): number | undefined =>
    sample.stages.every(({ memoryBytes }) => memoryBytes === undefined)
      ? undefined
      : sample.stages.reduce((total, { memoryBytes = 0 }) => total + memoryBytes, 0);
  const plots: (Plot | undefined)[] = [
    backlog && {
      title: 'Finished a second',
      format: amount,
      series: [series('all', rate)],
      target: targetRate,
    },
    latency.histogram && {
      title: 'Worst latency',
      format: duration,
      series: [series('all', (sample) => sample.latencyMs)],
    },
    backlog && {
      title: 'Backlog',
      format: amount,
      series: [series('all', (sample) => sample.backlog), ...byStage('backlog')],
    },
    { title: 'Memory', format: megabytes, series: [series('all', memory), ...byStage('memoryBytes')] },
  ];
  return plots
    .filter((plot): plot is Plot => (plot?.series[0].points.length ?? 0) > 1)
    .map((plot) => ({ ...plot, sendingSeconds }));
}

export function peakOf({ points }: Series): number {
  return Math.max(0, ...points.map(([, value]) => value));
}
