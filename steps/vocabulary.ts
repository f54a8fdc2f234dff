import type { DataTable } from '@cucumber/cucumber';
import type { EarlySteps } from '../src/gherkin/early/early-scenario.ts';
import type { StepMeaning } from '../src/gherkin/scenario-text.ts';
import { patternOf } from '../src/gherkin/sentences.ts';
import { ADVANCING_EVENTS, EDGE_EVENTS, LATE_EVENTS } from '../src/laws/windows/events.ts';
import { batchSteps } from './batch.ts';
import { callSteps } from './calls.ts';
import { commutingSteps } from './commuting.ts';
import { comparisonSteps } from './comparison.ts';
import { conditionSteps } from './conditions.ts';
import type { StepDefinition } from './define.ts';
import { disturbanceSteps } from './disturbances.ts';
import { downstreamSteps } from './downstream.ts';
import { envelopeSteps } from './envelopes.ts';
import { errorStoreSteps } from './error-store.ts';
import { graphSteps } from './graphs.ts';
import { inputSteps } from './inputs.ts';
import { intakeSteps } from './intake.ts';
import { lawSteps } from './laws.ts';
import { loadSteps } from './load.ts';
import { pactSteps } from './pact.ts';
import { processSteps } from './process.ts';
import { repeatSteps } from './repeats.ts';
import { replaySteps } from './replay.ts';
import { resourceSteps } from './resources.ts';
import { serviceSteps } from './services.ts';
import { subjectSteps } from './subject.ts';
import { tableSteps } from './tables.ts';
import { tombstoneSteps } from './tombstones.ts';
import { sourceStep, upstreamSteps } from './upstream.ts';
import { windowSteps } from './windows.ts';

/** Every step, under the heading that it is listed with. */
const SECTIONS: Record<string, StepDefinition[]> = {
  'What is under test': subjectSteps,
  Upstream: [...upstreamSteps, ...replaySteps],
  Downstream: [...downstreamSteps, ...pactSteps],
  'Named inputs': inputSteps,
  'Named outputs and edges': graphSteps,
  'Keys and headers': envelopeSteps,
  Tombstones: tombstoneSteps,
  'The error store': errorStoreSteps,
  Services: serviceSteps,
  'Calls in flight, caches and batches': callSteps,
  Databases: tableSteps,
  Resources: resourceSteps,
  'The process': processSteps,
  'Stalls, and what a stage takes': intakeSteps,
  'Repeats and gaps': repeatSteps,
  'Stops, kills and copies': disturbanceSteps,
  'Events, watermarks and panes': [sourceStep(EDGE_EVENTS, ADVANCING_EVENTS, LATE_EVENTS), ...windowSteps],
  'Batch jobs': batchSteps,
  Load: loadSteps,
  Laws: lawSteps,
  'Pairs of stages': commutingSteps,
  'Comparing a rewrite': comparisonSteps,
  'Which stages a law applies to': conditionSteps,
};

export const DEFINITIONS: StepDefinition[] = Object.values(SECTIONS).flat();

/** Each sentence as a user writes it, for the lists of steps and for editors. */
export const VOCABULARY = Object.fromEntries(
  Object.entries(SECTIONS).map(([heading, definitions]) => [
    heading,
    definitions.flatMap(({ keyword, sentences }) => sentences.map((sentence) => ({ keyword, ...sentence }))),
  ]),
);

export interface ResolvedStep {
  definition: StepDefinition;
  parameters: never[];
}

/** A suite repeats its sentences, and each step is looked up several times. */
const resolved = new Map<string, ResolvedStep>();

/** Gives nothing for a step that is not ours. */
export function resolveStep(text: string): ResolvedStep | undefined {
  const step = resolved.get(text) ?? matchStep(text);
  if (step) resolved.set(text, step);
  return step;
}

function matchStep(text: string): ResolvedStep | undefined {
  for (const definition of DEFINITIONS)
    for (const sentence of definition.sentences) {
      const parameters = sentence.read(text) as never[] | undefined;
      if (parameters) return { definition, parameters };
    }
  return undefined;
}

export function meaningOf(text: string): StepMeaning {
  const step = resolveStep(text);
  return step ? { keyword: step.definition.keyword, ...step.definition.traits(...step.parameters) } : {};
}

/** These steps send to one process and look at what it does. The others disturb it, time it, or start more. */
const PLAIN_STEPS = new Set([
  ...subjectSteps,
  ...upstreamSteps,
  ...downstreamSteps,
  ...pactSteps,
  ...inputSteps,
  ...graphSteps,
  ...envelopeSteps,
  ...tombstoneSteps,
  ...errorStoreSteps,
  ...serviceSteps,
  ...tableSteps,
  ...processSteps,
]);

/** Takes Cucumber's class of tables, so that the vocabulary can be listed without loading Cucumber. */
export const stepsForEarlyRuns = (Table: typeof DataTable): EarlySteps => ({
  meaningOf,
  find({ text, argument }) {
    const step = resolveStep(text);
    if (!step || !PLAIN_STEPS.has(step.definition) || step.definition.takesArgument !== Boolean(argument))
      return undefined;
    const given = argument?.dataTable ? new Table(argument.dataTable) : argument?.docString?.content;
    return (scenario) => step.definition.run(scenario, ...step.parameters, given as never);
  },
});

/** Cucumber knows our steps as regular expressions. This puts our sentences in their place, beside the user's steps. */
export function asWritten(patterns: string[]): string[] {
  const ours = DEFINITIONS.map(({ sentences }) => patternOf(sentences).source);
  return [
    ...patterns.filter((pattern) => !ours.some((source) => pattern.includes(source))),
    ...DEFINITIONS.flatMap(({ sentences }) => sentences.map(({ expression }) => expression)),
  ];
}
