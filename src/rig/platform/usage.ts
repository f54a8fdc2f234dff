import { readdirSync, readFileSync } from 'node:fs';

/** What all the processes of one group use. */
export interface ProcessUsage {
  residentBytes: number;
  /** The peak of the largest process, which catches a spike between two readings. */
  highWaterBytes: number;
  cpuSeconds: number;
  pids: string[];
}

const TICKS_PER_SECOND = 100;
/** Positions in /proc/PID/stat, after the name. The times include those of children that have ended. */
const STAT = { group: 2, times: [11, 12, 13, 14] };

/** Gives a function that reads the usage of process groups. It finds nothing where there is no /proc. */
export function usageMeter(): (groups: readonly number[]) => Map<number, ProcessUsage> {
  // Reading every process each time would take long enough to show in the latencies.
  let unrelated = new Set<string>();
  return (groups) => {
    const usages = new Map<number, ProcessUsage>();
    const known = unrelated;
    unrelated = new Set();
    for (const pid of process.platform === 'linux' ? readdirSync('/proc') : []) {
      const stat = known.has(pid) || !/^\d/.test(pid) ? '' : readOrEmpty(`/proc/${pid}/stat`);
      const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      const group = Number(fields[STAT.group]);
      if (!groups.includes(group)) {
        unrelated.add(pid);
        continue;
      }
      const status = readOrEmpty(`/proc/${pid}/status`);
      const bytes = (pattern: RegExp): number => 1024 * Number(pattern.exec(status)?.[1] ?? 0);
      const usage = usages.get(group) ?? { residentBytes: 0, highWaterBytes: 0, cpuSeconds: 0, pids: [] };
      usage.pids.push(pid);
      usage.residentBytes += bytes(/^VmRSS:\s*(\d+)/m);
      usage.highWaterBytes = Math.max(usage.highWaterBytes, bytes(/^VmHWM:\s*(\d+)/m));
      for (const at of STAT.times) usage.cpuSeconds += Number(fields[at]) / TICKS_PER_SECOND;
      if (usage.residentBytes > 0) usages.set(group, usage);
    }
    return usages;
  };
}

/** Whether a thread is running, or waits only for a core or the disk. Its silence then shows nothing. */
export function isWorking({ pids }: ProcessUsage): boolean {
  return pids.some((pid) => {
    try {
      return readdirSync(`/proc/${pid}/task`).some((thread) =>
        /\) [RD] [^)]*$/.test(readOrEmpty(`/proc/${pid}/task/${thread}/stat`)),
      );
    } catch {
      // The process has just ended.
      return false;
    }
  });
}

/** Whether a group is ready to run, yet has had a core for less than half of `waitedMs` in all its life. */
export function isStarved(groups: readonly number[], waitedMs: number): boolean {
  const usages = [...usageMeter()(groups).values()];
  return usages.some((usage) => isWorking(usage) && usage.cpuSeconds * 1000 < waitedMs / 2);
}

function readOrEmpty(file: string): string {
  try {
    return readFileSync(file, 'latin1');
  } catch {
    // The process has just ended.
    return '';
  }
}
