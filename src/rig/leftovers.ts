import { mkdtempSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';

const groups = new Set<number>();
const lastRites = new Set<() => void>();
let scratch: string | undefined;
let isWatching = false;

/** A folder that is removed when this process ends. */
export function scratchFolder(): string {
  watchForExit();
  scratch ??= mkdtempSync(join(tmpdir(), 'stagecheck-'));
  return scratch;
}

/** Makes sure that a process group does not outlive this process. */
export function adoptGroup(pid: number): void {
  watchForExit();
  groups.add(pid);
}

export function signalGroup(pid: number, signal: NodeJS.Signals): void {
  if (!groups.has(pid)) return;
  if (signal === 'SIGKILL') groups.delete(pid);
  try {
    process.kill(-pid, signal);
  } catch {
    // The group has gone by itself.
  }
}

/** Runs `rite` if this process ends before the returned function is called. */
export function onEarlyExit(rite: () => void): () => void {
  watchForExit();
  lastRites.add(rite);
  return () => lastRites.delete(rite);
}

function watchForExit(): void {
  if (isWatching) return;
  isWatching = true;
  process.on('exit', () => {
    for (const pid of groups) signalGroup(pid, 'SIGKILL');
    for (const rite of lastRites) rite();
    if (scratch) rmSync(scratch, { recursive: true, force: true });
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
  }
}
