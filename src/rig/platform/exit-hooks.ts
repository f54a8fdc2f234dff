// Cleans up process groups, the scratch folder and whatever else is registered, however this process exits.
import { rmSync } from 'node:fs';
import { constants } from 'node:os';
import { temporaryFolder } from '../../contract/files/temporary-folder.ts';
import { postGuard } from './guard.ts';
import { killMarked } from './process-marks.ts';

/** Process groups to kill at exit, each with the mark of the processes that may have left it. */
const groups = new Map<number, string | undefined>();
const exitHooks = new Set<() => void>();
const asyncExitHooks = new Set<() => Promise<void>>();
const ASYNC_HOOKS_MS = 10_000;
let isLeaving = false;
let scratch: string | undefined;
let dismissGuard: (() => void) | undefined;
let isWatching = false;
let firstSignal: NodeJS.Signals | undefined;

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

/** Runs `hook` if this process ends before the returned function is called. */
export function onEarlyExit(hook: () => void): () => void {
  watchForExit();
  exitHooks.add(hook);
  return () => exitHooks.delete(hook);
}

/** Like `onEarlyExit`, for asynchronous cleanup. The hook runs on a signal, or on `leave`. */
export function beforeExit(hook: () => Promise<void>): () => void {
  watchForExit();
  asyncExitHooks.add(hook);
  return () => asyncExitHooks.delete(hook);
}

/** Like `beforeExit`, but only for a signal. */
export function onSignal(hook: (signal: NodeJS.Signals) => Promise<unknown>): void {
  beforeExit(async () => void (firstSignal && (await hook(firstSignal))));
}

/** Ends this process in the middle of its work. */
export function leave(status: number): void {
  if (isLeaving) return;
  if (asyncExitHooks.size === 0) process.exit(status);
  isLeaving = true;
  setTimeout(() => process.exit(status), ASYNC_HOOKS_MS);
  void Promise.allSettled([...asyncExitHooks].map((hook) => hook())).then(() => process.exit(status));
}

/** Never resolves while this process is exiting, so an interrupted run gives no verdict and starts no other run. */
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
      // A second signal exits at once, except SIGHUP, which a closing terminal sends twice.
      if (firstSignal && signal !== 'SIGHUP') process.exit(status);
      firstSignal ??= signal;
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

/** A step that fails stops no other step, and does not change the exit status. */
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
