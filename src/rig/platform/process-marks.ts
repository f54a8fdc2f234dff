import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';

export const MARK_PREFIX = 'STAGECHECK_MARK_';
/**
 * A child can leave its process group, but takes its environment along. The name is this process's own, so
 * what a stagecheck within a stage starts has the marks of both.
 */
export const MARK = MARK_PREFIX + randomUUID().slice(0, 8);

let count = 0;
/** Reading these again after every run would cost more than the run. */
let strangers = new Set<string>();

export function newMark(): string {
  return String(++count);
}

/** Kills the processes that have this mark, or any of ours. It finds none where there is no /proc. */
export function killMarked(mark?: string): void {
  const wanted = mark === undefined ? `${MARK}=` : `${MARK}=${mark}\0`;
  const killed = new Set<string>();
  // One may fork between being found and being killed.
  for (let before = -1; killed.size > before; ) {
    before = killed.size;
    const known = strangers;
    strangers = new Set();
    for (const pid of process.platform === 'linux' ? readdirSync('/proc') : []) {
      try {
        const environment = known.has(pid) || !/^\d/.test(pid) ? '-' : readFileSync(`/proc/${pid}/environ`);
        // It is empty for a moment while a process changes its program.
        if (environment.length > 0 && !environment.includes(MARK)) strangers.add(pid);
        if (!environment.includes(wanted)) continue;
        killed.add(pid);
        process.kill(Number(pid), 'SIGKILL');
      } catch {
        // It is another user's, or it has just ended.
        strangers.add(pid);
      }
    }
  }
}
