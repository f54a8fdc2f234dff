import { randomUUID } from 'node:crypto';
import { system } from './system/current.ts';

export const MARK_PREFIX = 'STAGECHECK_MARK_';
/**
 * The environment variable that marks our descendants: a child can leave its process group, but keeps its
 * environment. The name is unique to this process, so the children of a nested stagecheck carry both marks.
 */
export const MARK = MARK_PREFIX + randomUUID().slice(0, 8);

let count = 0;

export function newMark(): string {
  return String(++count);
}

/** Kills the processes that have this mark, or any of ours. */
export function killMarked(mark?: string): void {
  const killed = new Set<number>();
  // Repeat until none is new, since a process may fork between being found and being killed.
  for (let before = -1; killed.size > before; ) {
    before = killed.size;
    for (const pid of system.processesMarked(MARK, mark)) {
      killed.add(pid);
      try {
        process.kill(pid, 'SIGKILL');
      } catch {
        // It has just ended.
      }
    }
  }
}
