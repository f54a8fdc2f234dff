import { type Latency, percentilesOf } from './figures.ts';
import type { Study } from './study.ts';

/** What `--json` prints for a run in which no stage broke. What is not known is left out. */
export function studyDocument({
  name,
  verdict,
  load,
  figures,
  capacities,
  bottleneck,
  plan,
  notes,
}: Study): object {
  const { messages, seconds, throughput, wasRising, latency, backlog, peakMemoryBytes, harness } = figures;
  return {
    verdict,
    subject: name,
    rate: load.rate,
    messages,
    seconds,
    throughput,
    wasRising,
    ...latencyMembers(latency),
    backlog,
    peakMemoryBytes,
    harness,
    bottleneck: bottleneck?.name,
    stages: figures.stages.map(({ latency, ...stage }, at) => {
      const alone = capacities[at];
      return {
        ...stage,
        ...latencyMembers(latency),
        alone: alone && { throughput: alone.perCopy, isAtLeast: alone.isAtLeast },
      };
    }),
    plan: plan && { ...plan.demand, stages: plan.stages },
    timeline: figures.timeline.map(({ doneAtSeconds: _, ...sample }) => ({
      ...sample,
      latencyMs: latency.histogram && sample.latencyMs,
      backlog: backlog && sample.backlog,
      stages: sample.stages.map((each, at) => ({
        ...each,
        backlog: figures.stages[at]?.backlog && each.backlog,
      })),
    })),
    notes,
    faults: [],
  };
}

function latencyMembers({ histogram, unknown }: Latency): object {
  return histogram ? { latencyMs: percentilesOf(histogram) } : { latencyUnknown: unknown };
}
