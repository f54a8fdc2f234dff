import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

interface Member {
  pid: number;
  parent: number;
  isShell: boolean;
  readsPipe: boolean;
}

/**
 * In a process group that is a shell pipeline, the processes at its head. Stopping just those lets the end of input
 * flow down, and flush what the others hold. Empty for any other group.
 */
export function headsOfPipeline(group: number): number[] {
  const members =
    process.platform === 'linux' ? readdirSync('/proc').flatMap((name) => memberOf(group, name)) : [];
  const isFed = ({ readsPipe, parent }: Member): boolean =>
    readsPipe && members.some(({ pid, isShell }) => pid === parent && isShell);
  if (!members.some(isFed)) return [];
  return members.filter(({ isShell, readsPipe }) => !isShell && !readsPipe).map(({ pid }) => pid);
}

function memberOf(group: number, name: string): Member[] {
  try {
    const [, program = '', parent, its] =
      /^\d+ \((.*)\) \S (\d+) (\d+)/s.exec(readFileSync(`/proc/${name}/stat`, 'utf8')) ?? [];
    if (Number(its) !== group) return [];
    const isShell = /\/(ba|da|z|k)?sh$/.test(readlinkSync(`/proc/${name}/exe`)) || program === 'sh';
    const readsPipe = readlinkSync(`/proc/${name}/fd/0`).startsWith('pipe:');
    return [{ pid: Number(name), parent: Number(parent), isShell, readsPipe }];
  } catch {
    return []; // It is no process, or it has just ended.
  }
}
