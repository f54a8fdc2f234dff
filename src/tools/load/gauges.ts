import { usageMeter } from '../../rig/platform/usage.ts';
import type { Latency, Sample, StageFigures } from './figures.ts';
import type { Station } from './station.ts';

interface Gauge {
  peakBacklog: number;
  backlogSum: number;
  peakMemoryBytes?: number;
  cpu?: { atStart: number; perMessage?: number };
}

const MOST_SAMPLES = 600;
const UNTIMED = 'it is measured only at a fixed rate, or in sequence';

/** Samples each stage's backlog, memory and CPU. A long run thins out its samples, but keeps the peaks. */
export class Gauges {
  timeline: Sample[] = [];
  peakMemoryBytes?: number;
  private readonly meter = usageMeter({ mayLag: true });
  private readonly gauges: Gauge[];
  private readings = 0;
  private stride = 1;
  private worstLatencyMs?: number;

  constructor(private readonly stations: readonly Station[]) {
    this.gauges = stations.map(() => ({ peakBacklog: 0, backlogSum: 0 }));
  }

  noteLatency(ms: number): void {
    this.worstLatencyMs = Math.max(this.worstLatencyMs ?? 0, ms);
  }

  noteBacklogs(): void {
    this.stations.forEach(({ arrived, settled }, at) => {
      const gauge = this.gauges[at] as Gauge;
      gauge.peakBacklog = Math.max(gauge.peakBacklog, arrived - settled);
    });
  }

  read(whole: Omit<Sample, 'stages' | 'latencyMs'>, isLast = false): void {
    const groupsOf = ({ copies }: Station): number[] => copies.flatMap(({ groups }) => groups);
    const usages = this.meter(this.stations.flatMap(groupsOf));
    const stages = this.stations.map((station, at) => {
      const gauge = this.gauges[at] as Gauge;
      const backlog = station.arrived - station.settled;
      gauge.backlogSum += backlog;
      const own = groupsOf(station).flatMap((group) => usages.get(group) ?? []);
      if (own.length === 0) return { backlog };
      const memoryBytes = sum(own.map(({ residentBytes }) => residentBytes));
      const highWaters = own.map(({ highWaterBytes }) => highWaterBytes);
      gauge.peakMemoryBytes = Math.max(gauge.peakMemoryBytes ?? 0, memoryBytes, ...highWaters);
      const cpuSeconds = sum(own.map((usage) => usage.cpuSeconds));
      gauge.cpu ??= { atStart: cpuSeconds };
      if (own.length === station.copies.length && station.settled > 0 && cpuSeconds >= gauge.cpu.atStart)
        gauge.cpu.perMessage = (cpuSeconds - gauge.cpu.atStart) / station.settled;
      return { backlog, memoryBytes };
    });
    if (usages.size > 0) {
      const together = sum(stages.map(({ memoryBytes }) => memoryBytes ?? 0));
      const peaks = this.gauges.map(({ peakMemoryBytes }) => peakMemoryBytes ?? 0);
      this.peakMemoryBytes = Math.max(this.peakMemoryBytes ?? 0, together, ...peaks);
    }
    if (this.readings++ % this.stride === 0 || isLast)
      this.keep({ ...whole, latencyMs: this.worstLatencyMs, stages });
  }

  stageFigures(isTimed: boolean): StageFigures[] {
    return this.stations.map((station, at) => {
      const { peakBacklog, backlogSum, peakMemoryBytes, cpu } = this.gauges[at] as Gauge;
      const isCounting = station.copies.every(({ inFlight }) => inFlight.isCounting);
      return {
        name: station.name,
        replicas: station.copies.length,
        messages: station.arrived,
        outputs: station.outputs,
        latency: isTimed ? latencyAt(station) : { unknown: UNTIMED },
        backlog: isCounting ? { peak: peakBacklog, mean: backlogSum / this.readings } : undefined,
        peakMemoryBytes,
        cpuSecondsPerMessage: cpu?.perMessage,
      };
    });
  }

  private keep(sample: Sample): void {
    this.worstLatencyMs = undefined;
    if (this.timeline.length >= MOST_SAMPLES) {
      const all = this.timeline;
      this.timeline = all.flatMap((each, at) => {
        const latencies = [all[at - 1]?.latencyMs, each.latencyMs].filter((ms) => ms !== undefined);
        return at % 2 === 0
          ? []
          : [{ ...each, latencyMs: latencies.length > 0 ? Math.max(...latencies) : undefined }];
      });
      this.stride *= 2;
    }
    this.timeline.push(sample);
  }
}

function latencyAt({ name, copies, latency, runner }: Station): Latency {
  if (runner.subject.contract.kind === 'aggregate')
    return { unknown: `an output of "${name}" comes of many messages` };
  if (copies.some(({ inFlight }) => inFlight.isBlind))
    return {
      unknown: `nothing in an output of "${name}" says which message it came from. Add "carries" to its contract`,
    };
  if (copies.some(({ inFlight }) => !inFlight.isCertain)) {
    const remedy = 'Give its contract an "id", promise "ordered" if that holds, or send more varied traffic';
    return { unknown: `some outputs of "${name}" could have come from several messages. ${remedy}` };
  }
  return latency.count > 0 ? { histogram: latency } : { unknown: `nothing came out of "${name}"` };
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
