import { rmSync } from 'node:fs';
import { constants } from 'node:os';
import { temporaryFolder } from '../../contract/files/temporary-folder.ts';
import { postGuard } from './guard.ts';
import { killMarked } from './process-marks.ts';

/** Each with the mark of the processes that die with it. */
const groups = new Map<number, string | undefined>();
const exitHooks = new Set<() => void>();
const asyncExitHooks = new Set<() => Promise<void>>();
const FAREWELL_MS = 10_000;
let isLeaving = false;
let scratch: string | undefined;
let dismissGuard: (() => void) | undefined;
let isWatching = false;
let wasSignalled = false;

/** A folder that is removed when this process ends. */
export function scratchFolder(): string {
  watchForExit();
  scratch ??= temporaryFolder('stagecheck-');
  dismissGuard ??= postGuard(scratch);
  return scratch;
}

/** Makes sure that a process group does not outlive this process. */
export function adoptGroup(pid: number, mark?: string): void {
  watchForExit();
  groups.set(pid, mark);
}

export function signalGroup(pid: number, signal: NodeJS.Signals): void {
  if (!groups.has(pid)) return;
  try {
    process.kill(-pid, signal);
  } catch {
    // The group has gone by itself.
  }
  if (signal !== 'SIGKILL') return;
  const mark = groups.get(pid);
  groups.delete(pid);
  if (mark !== undefined) killMarked(mark);
}

/** Runs `rite` if this process ends before the returned function is called. */
export function onEarlyExit(rite: () => void): () => void {
  watchForExit();
  exitHooks.add(rite);
  return () => exitHooks.delete(rite);
}

/** Like `onEarlyExit`, for what takes a round trip to undo. It runs on a signal, or on `leave`. */
export function beforeExit(farewell: () => Promise<void>): () => void {
  watchForExit();
  asyncExitHooks.add(farewell);
  return () => asyncExitHooks.delete(farewell);
}

/** Ends this process in the middle of its work. */
export function leave(status: number): void {
  if (isLeaving) return;
  if (asyncExitHooks.size === 0) process.exit(status);
  isLeaving = true;
  setTimeout(() => process.exit(status), FAREWELL_MS);
  void Promise.allSettled([...asyncExitHooks].map((farewell) => farewell())).then(() => process.exit(status));
}

/** Never resolves once we are leaving, so that a run that we cut short leads to no verdict, and to no other run. */
export function unlessLeaving(): Promise<never> | undefined {
  return isLeaving ? new Promise(() => {}) : undefined;
}

/** From here on a signal leads to a tidy exit, and waits for code that does not yield, such as the writing of files. */
export function watchForExit(): void {
  if (isWatching) return;
  isWatching = true;
  process.on('exit', clearUp);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const) {
    const status = 128 + constants.signals[signal];
    process.on(signal, () => {
      // A second one does not wait. A terminal that closes sends SIGHUP twice by itself.
      if (wasSignalled && signal !== 'SIGHUP') process.exit(status);
      wasSignalled = true;
      leave(status);
    });
  }
  if (process.env.CUCUMBER_PARALLEL && process.send) {
    // We are a worker, and Cucumber's own process has gone or is leaving. What we still send it fails.
    process.once('disconnect', () => {
      process.on('error', () => {});
      leave(128 + constants.signals.SIGHUP);
    });
  }
}

/** One step that fails keeps neither the others from running, nor the exit status from being the right one. */
function clearUp(): void {
  const steps = [
    ...[...groups.keys()].map((pid) => () => signalGroup(pid, 'SIGKILL')),
    ...exitHooks,
    () => scratch && killMarked(),
    () => scratch && rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }),
    () => dismissGuard?.(),
  ];
  for (const step of steps) {
    try {
      step();
    } catch (error) {
      console.error(`stagecheck could not clear up: ${(error as Error).message}`);
    }
  }
}
