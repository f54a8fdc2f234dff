import { counted, type Fact } from '../../core/finding.ts';
import { type Latency, percentilesOf } from './figures.ts';
import { percentile } from './histogram.ts';
import { CATCH_UP_SECONDS, type StagePlan } from './plan.ts';
import type { Study } from './study.ts';
import { amount, duration, megabytes, percent } from './units.ts';

/** A study in words, which the terminal and the page lay out in their own ways. A table's first row is its head. */
export interface Wording {
  title: string;
  subtitle: string;
  verdict: { word: string; why: string };
  facts: Fact[];
  tables: { title: string; rows: string[][]; after?: string }[];
  notes: string[];
}

export function wordingOf(study: Study): Wording {
  const { name, load, figures, origin, notes } = study;
  const pace =
    load.rate === undefined ? 'as fast as they were taken' : `due at ${amount(load.rate)} a second`;
  const how = load.isSequential ? `one at a time${load.rate === undefined ? '' : `, ${pace}`}` : pace;
  return {
    title: name,
    subtitle: `${counted(figures.messages, 'message')} from ${origin} in ${duration(1000 * figures.seconds)}, ${how}`,
    verdict: verdictOf(study),
    facts: factsOf(study),
    tables: [...(figures.stages.length > 1 ? [stageTable(study)] : []), ...planTable(study)],
    notes,
  };
}

function verdictOf({ verdict, load, figures, bottleneck, plan }: Study): Wording['verdict'] {
  const reached = `${amount(figures.throughput)} a second`;
  if (load.rate === undefined) {
    const isLowerBound = figures.harness.isLimit || figures.wasRising;
    const isShort = plan && figures.throughput < plan.demand.rate;
    const target = plan
      ? ` The target of ${amount(plan.demand.rate)} was ${isShort ? 'not ' : ''}reached.`
      : '';
    return { word: 'Measured', why: `It finishes ${isLowerBound ? 'at least ' : ''}${reached}.${target}` };
  }
  const asked = `${amount(load.rate)} a second`;
  const blame = bottleneck ? ` The bottleneck is "${bottleneck.name}".` : '';
  if (verdict === 'fail')
    return { word: 'Fail', why: `It cannot keep up with ${asked}, and finished ${reached}.${blame}` };
  if (verdict === 'error')
    return { word: 'No verdict', why: `stagecheck itself could not keep up with ${asked}.` };
  return figures.backlog
    ? { word: 'Pass', why: `At ${asked}, its backlog does not keep growing.` }
    : { word: 'Measured', why: `Its backlog cannot be seen, so it may or may not keep up with ${asked}.` };
}

function factsOf({ figures, load, bottleneck }: Study): Fact[] {
  const { throughput, latency, backlog, peakMemoryBytes, harness, wasRising } = figures;
  const isAtLeast = load.rate === undefined && (harness.isLimit || wasRising);
  const rising = wasRising ? ', as the load was still building up' : '';
  const lateness =
    harness.lateMs === undefined
      ? ''
      : `; it sent 99% within ${duration(harness.lateMs)} of when they were due`;
  const growing = backlog?.isGrowing ? ', and growing: this rate cannot be kept up' : '';
  const facts: (Fact | false | undefined)[] = [
    [
      'Throughput',
      `${isAtLeast ? 'at least ' : ''}${amount(throughput)} a second (one every ${duration(1000 / throughput)})${rising}`,
    ],
    ['Latency', latencyText(latency)],
    load.rate !== undefined && [
      'Backlog',
      backlog
        ? `at most ${counted(backlog.peak, 'message')}${growing}`
        : 'not known: it cannot be seen when a message is finished',
    ],
    [
      'Memory',
      peakMemoryBytes === undefined
        ? 'not known: no process of the stage could be seen'
        : `at most ${megabytes(peakMemoryBytes)}`,
    ],
    bottleneck && ['Bottleneck', `${bottleneck.name}: ${bottleneck.why}`],
    [
      'Harness',
      `${harness.isLimit ? 'stagecheck itself is the limit: ' : ''}busy ${percent(harness.busy)} of the time${lateness}`,
    ],
  ];
  return facts.filter((fact) => Array.isArray(fact));
}

function latencyText({ histogram, unknown }: Latency): string {
  if (!histogram) return `not known: ${unknown}`;
  return Object.entries(percentilesOf(histogram))
    .map(([name, ms]) => `${name} ${duration(ms)}`)
    .join(', ');
}

function stageTable({ figures, capacities }: Study): Wording['tables'][number] {
  const head = ['Stage', 'Copies', 'Messages', 'One copy alone', 'p50', 'p99', 'Peak backlog', 'Peak memory'];
  const rows = figures.stages.map(
    ({ name, replicas, messages, latency: { histogram }, backlog, peakMemoryBytes }, at) => {
      const alone = capacities[at];
      return [
        name,
        String(replicas),
        messages.toLocaleString('en'),
        alone ? `${alone.isAtLeast ? '≥ ' : ''}${amount(alone.perCopy)}` : '',
        ...[50, 99].map((each) => (histogram ? duration(percentile(histogram, each)) : '')),
        backlog?.peak.toLocaleString('en') ?? '',
        peakMemoryBytes === undefined ? '' : megabytes(peakMemoryBytes),
      ];
    },
  );
  return { title: 'Stages', rows: withoutEmptyColumns(head, rows) };
}

function planTable({ plan, capacities }: Study): Wording['tables'] {
  if (!plan) return [];
  const { demand, stages } = plan;
  const head = [
    'Stage',
    'Copies',
    'Busy',
    `To clear ${amount(demand.backlog)} in ${CATCH_UP_SECONDS} s`,
    'Scaling down',
  ];
  const atMost = (name: string): string =>
    capacities.some((each) => each?.name === name && each.isAtLeast) ? '≤ ' : '';
  const rows = stages.map(({ name, replicas, utilisation, replicasToCatchUp, scaleDown }) => [
    name,
    `${replicas > 1 ? atMost(name) : ''}${replicas}`,
    atMost(name) + percent(utilisation),
    demand.backlog > 0 ? String(replicasToCatchUp) : '',
    scaleDownText(scaleDown),
  ]);
  const options = stages.map(({ name, replicas }) => `--replicas ${name}=${replicas}`).join(' ');
  return [
    {
      title: `Plan for ${amount(demand.rate)} a second`,
      rows: withoutEmptyColumns(head, rows),
      after: `To confirm it, run with: --rate ${demand.rate} ${options}`,
    },
  ];
}

function scaleDownText(scaleDown: StagePlan['scaleDown']): string {
  if (!scaleDown) return '';
  return 'to' in scaleDown ? `safe, to ${scaleDown.to}` : `not safe: ${scaleDown.unsafe}`;
}

function withoutEmptyColumns(head: string[], rows: string[][]): string[][] {
  return [head, ...rows].map((row) => row.filter((_, at) => rows.some((each) => each[at] !== '')));
}
