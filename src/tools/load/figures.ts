import type { Fact } from '../../core/finding.ts';
import { type Histogram, percentile } from './histogram.ts';

/** How hard to push, and for how long. */
export interface Load {
  /** Messages a second, on a fixed schedule. Without it, as many as the subject takes. */
  rate?: number;
  extent: { ms: number } | { messages: number };
  /** One message at a time through all the stages. */
  isSequential?: boolean;
  /** By stage name. Default: 1. */
  replicas: ReadonlyMap<string, number>;
}

/** Something that a stage did wrong under load, which invalidates the measurements. */
export interface LoadFault {
  stage: string;
  kind: string;
  summary: string;
  facts: Fact[];
  cause?: string;
  log: string[];
}

export type Latency =
  { histogram: Histogram; unknown?: undefined } | { histogram?: undefined; unknown: string };

/** One reading, taken about ten times a second. */
export interface Sample {
  seconds: number;
  /** Messages finished so far, and when the last of them was. */
  done: number;
  doneAtSeconds: number;
  /** Messages that are due and not finished. */
  backlog: number;
  /** The highest latency since the previous reading. */
  latencyMs?: number;
  stages: { backlog: number; memoryBytes?: number }[];
}

export interface StageFigures {
  name: string;
  replicas: number;
  messages: number;
  outputs: number;
  latency: Latency;
  /** Absent where it cannot be seen when the stage has finished with a message. */
  backlog?: { peak: number; mean: number };
  /** For all the stage's copies together. */
  peakMemoryBytes?: number;
  cpuSecondsPerMessage?: number;
}

export interface Figures {
  messages: number;
  seconds: number;
  /** When the last message was sent. The rest of the run is the drain. */
  sendingSeconds: number;
  /** Messages from upstream that were finished in a second. */
  throughput: number;
  /** The load was still building up for much of the run, so the throughput is only a lower bound. */
  wasRising: boolean;
  latency: Latency;
  backlog?: { peak: number; isGrowing: boolean };
  peakMemoryBytes?: number;
  harness: {
    /** The share of the time that stagecheck's one thread was not idle. */
    busy: number;
    isLimit: boolean;
    /** How late stagecheck sent messages that nothing held back: the 99th percentile. */
    lateMs?: number;
  };
  stages: StageFigures[];
  timeline: Sample[];
  notes: string[];
}

const PERCENTILES = { p50: 50, p90: 90, p99: 99, max: 100 } as const;

export function percentilesOf(histogram: Histogram): Record<string, number> {
  return Object.fromEntries(
    Object.entries(PERCENTILES).map(([name, at]) => [name, percentile(histogram, at)]),
  );
}
