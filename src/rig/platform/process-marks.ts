import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';

export const MARK_PREFIX = 'STAGECHECK_MARK_';
/**
 * The environment variable that marks our descendants: a child can leave its process group, but keeps its
 * environment. The name is unique to this process, so the children of a nested stagecheck carry both marks.
 */
export const MARK = MARK_PREFIX + randomUUID().slice(0, 8);

let count = 0;
/** Pids known to have no mark. Reading them again after every run would cost more than the run. */
let unmarked = new Set<string>();

export function newMark(): string {
  return String(++count);
}

/** Kills the processes that have this mark, or any of ours. It finds none where there is no /proc. */
export function killMarked(mark?: string): void {
  const wanted = mark === undefined ? `${MARK}=` : `${MARK}=${mark}\0`;
  const killed = new Set<string>();
  // Repeat until none is new, since a process may fork between being found and being killed.
  for (let before = -1; killed.size > before; ) {
    before = killed.size;
    const known = unmarked;
    unmarked = new Set();
    for (const pid of process.platform === 'linux' ? readdirSync('/proc') : []) {
      try {
        const environment = known.has(pid) || !/^\d/.test(pid) ? '-' : readFileSync(`/proc/${pid}/environ`);
        // It is empty for a moment while a process changes its program.
        if (environment.length > 0 && !environment.includes(MARK)) unmarked.add(pid);
        if (!environment.includes(wanted)) continue;
        killed.add(pid);
        process.kill(Number(pid), 'SIGKILL');
      } catch {
        // It is another user's, or it has just ended.
        unmarked.add(pid);
      }
    }
  }
}
