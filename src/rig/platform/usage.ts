import { system } from './system/current.ts';
import type { ProcessUsage } from './system/operating-system.ts';

export const { usageMeter } = system;

export function isWorking(usage: ProcessUsage): boolean {
  return usage.isWorking();
}

/** Whether a group is ready to run, yet has had a core for less than half of `waitedMs` in all its life. */
export function isStarved(groups: readonly number[], waitedMs: number): boolean {
  const usages = [...usageMeter()(groups).values()];
  return usages.some((usage) => isWorking(usage) && usage.cpuSeconds * 1000 < waitedMs / 2);
}
