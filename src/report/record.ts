import type { Fault } from '../checks/fault.ts';
import type { Coverage } from '../generate/coverage.ts';

/** The media type of the attachment, a list of records, through which a scenario tells the reports what it found. */
export const RECORD_MEDIA_TYPE = 'application/vnd.stagecheck+json';

export interface SubjectRecord {
  name: string;
  /** The command, or the stages of a pipeline. */
  how: string;
  contract: string;
  contractFile: string;
  isPipeline: boolean;
  /** A command that was given on the spot has no file. */
  stages: { name: string; file?: string }[];
  waivers: { name: string; reason: string }[];
}

/** A record holds whichever of these a step has to tell. */
export interface StepRecord {
  subject?: SubjectRecord;
  /** How the run was started, for `merge`, which has only its messages. */
  run?: { seed: number; words: string[]; stepFiles?: string[] };
  faults?: Fault[];
  /** How many messages a law judged. */
  cases?: number;
  skipped?: string;
  notes?: string[];
  coverage?: Coverage;
  /** Why a pass would prove nothing. */
  vacuous?: string;
  /** One real message, before and after, as JSON text. */
  example?: { input: string; output: string };
}

/** What a reader of any report must be told. */
export function remarksIn({ subject, skipped, notes = [] }: StepRecord): string[] {
  const waivers = subject?.waivers.map(({ name, reason }) => `Waived: ${name} (${reason})`) ?? [];
  return [...waivers, ...(skipped ? [`Skipped: ${skipped}`] : []), ...notes];
}
