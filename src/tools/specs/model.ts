import type { Contract } from '../../contract/contract.ts';
import type { LawName } from '../../contract/promises/names.ts';
import type { Stage } from '../../contract/stage.ts';
import type { Pipeline } from '../../contract/subject.ts';
import type { Consumer } from './consumers.ts';
import type { Field } from './contract-fields.ts';
import type { WrittenFeature, WrittenScenario } from './features.ts';
import type { SavedResult } from './results/result-store.ts';

/** Everything that the pages show: the project as it is written, and the result of each law and scenario. */
export interface Model {
  root: string;
  contracts: ContractSpec[];
  pipelines: PipelineSpec[];
  features: FeatureSpec[];
  consumers: Consumer[];
}

export type State =
  'held' | 'broken' | 'passed' | 'failed' | 'skipped' | 'waived' | 'unknown' | 'error' | 'stale' | 'not run';

/** The status of one law or scenario on one line-up. */
export interface Standing {
  state: State;
  /** Never depends on the seed or the machine, so it can go in committed pages. */
  reason?: string;
  /** Absent if there is no result, or if it is stale. */
  result?: SavedResult;
  /** The last result, if it is stale. */
  outdated?: SavedResult;
}

/** One implementation, or one choice of implementations for a pipeline: a column of a matrix. */
export interface LineUp {
  label: string;
  stages: Stage[];
  /** The one stage that is not the pipeline's usual choice. */
  swapped?: Stage;
}

/** Standings by the label of their line-up. */
export type Standings = Map<string, Standing>;

export interface ScenarioSpec extends WrittenScenario {
  /** What the scenario tests, if its steps name one contract or one pipeline. */
  subject?: Contract | Pipeline;
  lineUps: LineUp[];
  standings: Standings;
  /** Its current results on stages that no line-up has, such as those that a user's own step chose. */
  otherRuns: Standing[];
}

export interface FeatureSpec extends Omit<WrittenFeature, 'scenarios'> {
  scenarios: ScenarioSpec[];
}

export interface Judged {
  lineUps: LineUp[];
  laws: { law: LawName; standings: Standings }[];
  scenarios: ScenarioSpec[];
}

export interface ContractSpec extends Judged {
  contract: Contract;
  fields: Field[];
  /** Whether the schema has more fields than are listed. */
  isCut: boolean;
}

export interface PipelineSpec extends Judged {
  pipeline: Pipeline;
  contracts: Contract[];
}
