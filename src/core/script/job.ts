import type { Message } from '../message.ts';
import type { History } from './history.ts';

/** What makes the batch job at `stage` fail part-way. */
export type InjectedFailure = { stage: number } & (
  | { at: 'input'; lines: number }
  /**
   * A control run with no failure: the whole input comes through the same pipe as for `input`, to show whether the
   * pipe itself affects the job.
   */
  | { at: 'open-gate' }
  /** `call`: the job is killed while that call is held. `outage`: every call after that one fails. */
  | { at: 'call' | 'outage'; service: string; call: number }
  /** No file can grow past so many bytes, rounded down to a block of 512. */
  | { at: 'disk'; bytes: number }
  /** The job is killed once a file beside its input has grown. */
  | { at: 'write' }
);

/** One run of a batch job or of a pipeline of them, on what the earlier runs have left. */
export interface JobAction {
  do: 'job';
  /** The run starts from the job that failed, and not from the first. */
  isRestart?: boolean;
  injection?: InjectedFailure;
  /** The run is expected to fail, so the implicit checks skip it. */
  isMeantToFail?: boolean;
}

/** The files in the folder of the inputs and outputs. The names leave out that of the run. */
export type Folder = ReadonlyMap<string, Buffer>;

/** A file that a batch job is wired to write. */
export interface OutputFile {
  stage: number;
  /** `output`, or a named output. */
  port: string;
  name: string;
  messages: Message[];
}

export interface JobRun {
  history: History;
  /** Each job that was started, with the name of its input, and the folder before and after it. */
  turns: { stage: number; input: string; found: Folder; left: Folder }[];
  /** As the run left them. */
  folder: Folder;
  outputs: OutputFile[];
  /** The injected failure happened while the job was running. */
  isStruck: boolean;
  /** If the job was idle when the failure was injected, the calls that had been answered by then. */
  settledCalls?: ReadonlySet<number>;
}

export function describeInjection(injection: InjectedFailure): string {
  if (injection.at === 'input') return `it was killed once it had read up to line ${injection.lines}`;
  if (injection.at === 'call') return `it was killed during call ${injection.call} to "${injection.service}"`;
  if (injection.at === 'outage') return `"${injection.service}" went down after call ${injection.call}`;
  if (injection.at === 'disk') return `its writes failed at byte ${injection.bytes}, as on a full disk`;
  return injection.at === 'write' ? 'it was killed as it began to write' : 'its input came through a pipe';
}
