import type { Readable, Writable } from 'node:stream';
import { adoptGroup, signalGroup } from '../platform/exit-hooks.ts';
import { spawnPiped } from '../platform/pipes.ts';
import { MARK, newMark } from '../platform/process-marks.ts';
import type { ProcessLaunch } from './launch.ts';

export type Exit = [code: number | null, signal: string | null];

/** What a stage runs as: a process group, or a container. */
export interface Child {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Its process group on this machine. */
  readonly group?: number;
  /** For a child that starts slowly, such as a container. The delay does not count against the stage. */
  started?: Promise<void>;
  exit: Promise<Exit>;
  shareInput?(): () => Readable;
  hasUnreadInput?(): Promise<boolean>;
  closeInput(): void;
  signal(signal: NodeJS.Signals): void;
  dispose(): Promise<void> | void;
}

export function spawnChild(
  { program, args, cwd, env }: ProcessLaunch,
  lendsOutput: boolean | undefined,
  couldNotRun: (error: Error) => void,
): Child {
  const mark = newMark();
  const options = { cwd, env: { ...env, [MARK]: mark }, detached: true };
  const { child, ...piped } = spawnPiped(program, args, options, lendsOutput);
  const group = child.pid;
  if (group !== undefined) adoptGroup(group, mark);
  return {
    ...piped,
    group,
    exit: new Promise((resolve) => {
      child.once('exit', (code, signal) => resolve([code, signal]));
      child.once('error', (error) => {
        couldNotRun(error);
        resolve([126, null]);
      });
    }),
    closeInput: () => piped.stdin.destroy(),
    signal: (signal) => group !== undefined && signalGroup(group, signal),
  };
}
