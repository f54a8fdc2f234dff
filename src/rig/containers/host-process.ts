import { readFileSync } from 'node:fs';

/** A container's first process. Found only when the engine runs on this machine, where its pid is valid. */
export interface HostProcess {
  isRunning(): boolean;
  /** The process group in which it has put the stage. */
  group(): number | undefined;
}

export function findHostProcess(containerId: string, pid: number): HostProcess | undefined {
  const isRunning = (): boolean =>
    read(`/proc/${pid}/cgroup`).includes(containerId) && !/^State:\s*Z/m.test(read(`/proc/${pid}/status`));
  const firstChild = (): number | undefined =>
    Number.parseInt(isRunning() ? read(`/proc/${pid}/task/${pid}/children`) : '', 10) || undefined;
  let group: number | undefined;
  return isRunning() ? { isRunning, group: () => (group ??= firstChild()) } : undefined;
}

function read(file: string): string {
  try {
    return readFileSync(file, 'latin1');
  } catch {
    return ''; // It has ended, or there is no /proc.
  }
}
