import { system } from './system/current.ts';
import type { GroupMember } from './system/operating-system.ts';

/**
 * In a process group that is a shell pipeline, the processes at its head. Stopping just those lets the end of input
 * flow down, and flush what the others hold. Empty for any other group.
 */
export function headsOfPipeline(group: number): number[] {
  const members = system.membersOf(group);
  const isFed = ({ readsPipe, parent }: GroupMember): boolean =>
    readsPipe && members.some(({ pid, isShell }) => pid === parent && isShell);
  if (!members.some(isFed)) return [];
  return members.filter(({ isShell, readsPipe }) => !isShell && !readsPipe).map(({ pid }) => pid);
}
