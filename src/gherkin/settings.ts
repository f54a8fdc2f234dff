import type { Swaps } from '../contract/project.ts';
import type { StepRecord } from '../report/record.ts';

/** What a run tells its scenarios, through the world parameter `stagecheck`. */
export interface RunSettings {
  seed?: number;
  /** For each contract, the stage to test in its place. */
  stages?: Swaps;
  /** The project's folder. Default: the nearest with `contracts/` or `stages/`, from the feature upwards. */
  root?: string;
  timeoutMs?: number;
  run?: StepRecord['run'];
}

export const DEFAULT_SEED = 1;
/** The name of our Before and After hooks. */
export const HOOK_NAME = 'stagecheck';
