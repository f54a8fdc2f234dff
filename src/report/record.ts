import type { Revision } from '../contract/git/other-repository.ts';
import { describeCommand } from '../contract/stage.ts';
import type { Subject } from '../contract/subject.ts';
import type { Fault } from '../core/fault.ts';
import { formatPointer } from '../core/json/pointer.ts';
import type { FieldStrength } from '../core/strength.ts';
import type { Coverage } from '../generate/corpus/coverage.ts';
import { type AcceptedRecord, describeAccepted } from './accepted-text.ts';

/** The media type of the attachment, a list of records, that carries a scenario's findings to the reports. */
export const RECORD_MEDIA_TYPE = 'application/vnd.stagecheck+json';

/** The media type of a `FoundRecord`, which is sent at once and not when its scenario ends. */
export const FOUND_MEDIA_TYPE = 'application/vnd.stagecheck.found+json';

/** A fault that will fail its scenario, which is still running. */
export interface FoundRecord {
  subject: SubjectRecord;
  fault: Fault;
  isShrunk: boolean;
}

export interface SubjectRecord {
  name: string;
  /** The command, or the stages of a pipeline. */
  how: string;
  contract: string;
  contractFile: string;
  isPipeline: boolean;
  /** A command that was given on the command line has no file. */
  stages: { name: string; file?: string }[];
  waivers: { name: string; reason: string }[];
  revisions?: Revision[];
}

/** What one step reports. It sets only the fields that apply. */
export interface StepRecord {
  subject?: SubjectRecord;
  /** How the run was started, for `merge`, which has only its messages. */
  run?: { seed: number; words: string[]; stepFiles?: string[] };
  faults?: Fault[];
  found?: FoundRecord;
  skipped?: string;
  notes?: string[];
  accepted?: AcceptedRecord[];
  /** How long the scenario took, if it was performed before Cucumber came to it. */
  seconds?: number;
  coverage?: Coverage;
  /** One real message, before and after, as JSON text. */
  example?: { input: string; output: string };
  /** What the scenario's expectations guard. For a law, what the contract does. */
  strength?: FieldStrength[];
}

/** The waivers, accepted findings, skips and notes that every report must show. */
export function remarksIn({ subject, skipped, notes = [], accepted = [] }: StepRecord): string[] {
  const waivers = subject?.waivers.map(({ name, reason }) => `Waived: ${name} (${reason})`) ?? [];
  return [
    ...waivers,
    ...accepted.map(describeAccepted),
    ...(skipped ? [`Skipped: ${skipped}`] : []),
    ...notes,
  ];
}

export function subjectRecord({ name, contract, stages, pipeline }: Subject): SubjectRecord {
  return {
    name,
    how: pipeline
      ? stages.map((stage) => stage.name).join(pipeline.graph ? ', ' : ' → ')
      : stages.map(({ command }) => describeCommand(command)).join(),
    contract: contract.name,
    contractFile: contract.file,
    isPipeline: Boolean(pipeline),
    stages: stages.map(({ name, file }) => ({ name, file })),
    revisions: pipeline?.revisions,
    waivers: contract.waivers.map(({ name, at, reason }) => ({
      name: at ? `${name} ${formatPointer(at)}` : name,
      reason,
    })),
  };
}
