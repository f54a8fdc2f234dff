import { subjectOf } from '../../contract/subject.ts';
import type { Runner } from '../../engine/running/runner.ts';
import { applyLoad, type Conditions } from './apply-load.ts';
import type { Figures, Load, LoadFault, StageFigures } from './figures.ts';
import type { LoadMessages } from './load-messages.ts';
import { type Capacity, ceilingOf, type LoadDemand, planStage, type StagePlan } from './plan.ts';

/** `isAtLeast`: the harness or the length of the run gave out before the stage did. */
export type MeasuredCapacity = Capacity & { isAtLeast: boolean };

/** All that one `load` command finds. */
export interface Study {
  name: string;
  /** A rate that was not kept up fails, unless the harness may be the cause. */
  verdict: 'pass' | 'fail' | 'error';
  load: Load;
  origin: string;
  figures: Figures;
  /** By position. Absent for a stage that was not measured alone. */
  capacities: (MeasuredCapacity | undefined)[];
  bottleneck?: { name: string; why: string };
  plan?: { demand: LoadDemand; stages: StagePlan[] };
  notes: string[];
}

const ALONE_MS = 3000;
/** A pipeline that reaches less than this share of its slowest stage's rate is held back by something else. */
const SHORTFALL = 0.75;

/** Runs the load. Then, for a plan or a pipeline's throughput, it saturates one copy of each stage alone. */
export async function study(
  runner: Runner,
  source: LoadMessages,
  load: Load,
  demand: LoadDemand | undefined,
  conditions: Conditions,
): Promise<Study | { faults: LoadFault[] }> {
  const { name, stages } = runner.subject;
  const whole = await applyLoad(runner, source.lines, load, conditions);
  if (whole.faults) return whole;
  const { figures, reached } = whole;
  const isSaturating = load.rate === undefined && !load.isSequential;
  const extent = 'ms' in load.extent ? { ms: Math.min(load.extent.ms, ALONE_MS) } : load.extent;
  const notes = [...source.notes, ...figures.notes];
  const capacities: Study['capacities'] = [];
  for (const [at, stage] of demand || (isSaturating && stages.length > 1) ? stages.entries() : []) {
    const { replicas, messages } = figures.stages[at] as StageFigures;
    const lines = at === 0 ? source.lines : (reached[at] ?? []);
    if (lines.length === 0) {
      notes.push(`No message reached "${stage.name}", so its capacity is not known.`);
      continue;
    }
    const isAlreadyAlone = isSaturating && stages.length === 1 && replicas === 1;
    const alone = isAlreadyAlone
      ? whole
      : await applyLoad(runner.for(subjectOf(stage)), lines, { extent, replicas: new Map() }, conditions);
    if (alone.faults) return alone;
    capacities[at] = {
      name: stage.name,
      replicas,
      perCopy: alone.figures.throughput,
      share: messages / figures.messages,
      cpuSecondsPerMessage: alone.figures.stages[0]?.cpuSecondsPerMessage,
      isAtLeast: alone.figures.harness.isLimit || alone.figures.wasRising,
    };
  }
  const known = capacities.filter((each) => each !== undefined);
  const plan = demand && { demand, stages: known.map((capacity) => planStage(capacity, demand)) };
  for (const { name, contract } of stages) {
    const copies = Math.max(
      load.replicas.get(name) ?? 1,
      plan?.stages.find((each) => each.name === name)?.replicasToCatchUp ?? 1,
    );
    if (copies > 1 && (contract.stateful || contract.kind === 'aggregate'))
      notes.push(`"${name}" keeps state, so copies of it may not give the results of one.`);
  }
  const ceiling = Math.min(...known.map(ceilingOf));
  if (
    isSaturating &&
    known.length > 0 &&
    !figures.harness.isLimit &&
    figures.throughput < SHORTFALL * ceiling
  )
    notes.push(
      'Together the stages are well short of what the slowest does alone: they compete for something, such as CPUs.',
    );
  const bottleneck = stages.length > 1 ? bottleneckOf(figures, known) : undefined;
  const verdict = !figures.backlog?.isGrowing ? 'pass' : figures.harness.isLimit ? 'error' : 'fail';
  return { name, verdict, load, origin: source.origin, figures, capacities, bottleneck, plan, notes };
}

/**
 * Judges by capacity where that is known, and otherwise by where messages wait. A pipeline that keeps up has no
 * bottleneck.
 */
export function bottleneckOf(
  { stages, harness, backlog }: Pick<Figures, 'stages' | 'harness' | 'backlog'>,
  capacities: MeasuredCapacity[],
): Study['bottleneck'] {
  const [slowest] = capacities.toSorted((a, b) => ceilingOf(a) - ceilingOf(b));
  if (slowest)
    return slowest.isAtLeast ? undefined : { name: slowest.name, why: 'it has the least capacity' };
  if (harness.isLimit || !backlog?.isGrowing) return undefined;
  const [fullest] = stages.toSorted((a, b) => (b.backlog?.mean ?? 0) - (a.backlog?.mean ?? 0));
  return fullest && { name: fullest.name, why: 'the backlog builds up there' };
}
