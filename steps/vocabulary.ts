import { ADVANCING_EVENTS, EDGE_EVENTS, LATE_EVENTS } from '../src/laws/aggregate/events.ts';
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
import { intakeSteps } from './intake.ts';
import { lawSteps } from './laws.ts';
import { loadSteps } from './load.ts';
import { pactSteps } from './pact.ts';
import { processSteps } from './process.ts';
import { repeatSteps } from './repeats.ts';
import { replaySteps } from './replay.ts';
import { serviceSteps } from './services.ts';
import { subjectSteps } from './subject.ts';
import { sourceStep, upstreamSteps } from './upstream.ts';
import { windowSteps } from './windows.ts';

/** Every step, under the heading that it is listed with. */
export const VOCABULARY: Record<string, StepDefinition[]> = {
  'What is under test': subjectSteps,
  Upstream: [...upstreamSteps, ...replaySteps],
  Downstream: [...downstreamSteps, ...pactSteps],
  'Named outputs and edges': graphSteps,
  'Keys and headers': envelopeSteps,
  'The error store': errorStoreSteps,
  Services: serviceSteps,
  'Calls in flight, caches and batches': callSteps,
  'The process': processSteps,
  'Stalls, and what a stage takes': intakeSteps,
  'Repeats and gaps': repeatSteps,
  'Stops, kills and copies': disturbanceSteps,
  'Events, watermarks and panes': [
    ...[EDGE_EVENTS, ADVANCING_EVENTS, LATE_EVENTS].map(sourceStep),
    ...windowSteps,
  ],
  'Batch jobs': batchSteps,
  Load: loadSteps,
  Laws: lawSteps,
  'Pairs of stages': commutingSteps,
  'Comparing a rewrite': comparisonSteps,
  'Which stages a law applies to': conditionSteps,
};
