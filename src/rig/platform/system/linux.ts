// Reads /proc, which is quick enough to poll.
import { spawn } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import type { Socket } from 'node:net';
import {
  type ContainerProcess,
  type GroupMember,
  isShell,
  type NetworkNamespace,
  type OperatingSystem,
  type ProcessUsage,
  together,
  type UsageMeter,
} from './operating-system.ts';

const TICKS_PER_SECOND = 100;
/** Positions in /proc/PID/stat, after the name. The times include those of children that have ended. */
const STAT = { group: 2, times: [11, 12, 13, 14] };

/** By variable, the pids known to lack it. Reading them again after every run would cost more than the run. */
const unmarkedBy = new Map<string, Set<string>>();

export const linux: OperatingSystem = {
  processesMarked,
  listMarked: 'grep -ls "$1=" /proc/[0-9]*/environ | cut -d / -f 3',
  usageMeter,
  membersOf: (group) => allPids().flatMap((pid) => memberOf(group, pid)),
  lingeringPorts() {
    const sockets = readOrEmpty('/proc/net/tcp') + readOrEmpty('/proc/net/tcp6');
    return (port) => sockets.includes(`:${port.toString(16).toUpperCase().padStart(4, '0')} `);
  },
  findContainerProcess,
  emptyNetworkNamespace,
  usesNamedPipesForStdio: true,
  plainLocale: 'C.UTF-8',
};

function processesMarked(variable: string, value?: string): number[] {
  const wanted = value === undefined ? `${variable}=` : `${variable}=${value}\0`;
  const [known, unmarked] = [unmarkedBy.get(variable), new Set<string>()];
  unmarkedBy.set(variable, unmarked);
  return allPids().flatMap((pid) => {
    try {
      const environment = known?.has(pid) ? '-' : readFileSync(`/proc/${pid}/environ`);
      // It is empty for a moment while a process changes its program.
      if (environment.length > 0 && !environment.includes(variable)) unmarked.add(pid);
      return environment.includes(wanted) ? [Number(pid)] : [];
    } catch {
      // It is another user's, or it has just ended.
      unmarked.add(pid);
      return [];
    }
  });
}

function usageMeter(): UsageMeter {
  // Reading every process each time would take long enough to show in the latencies.
  let unrelated = new Set<string>();
  return (groups) => {
    const usages = new Map<number, ProcessUsage>();
    const known = unrelated;
    unrelated = new Set();
    for (const pid of allPids()) {
      const stat = known.has(pid) ? '' : readOrEmpty(`/proc/${pid}/stat`);
      const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      const group = Number(fields[STAT.group]);
      if (!groups.includes(group)) {
        unrelated.add(pid);
        continue;
      }
      const status = readOrEmpty(`/proc/${pid}/status`);
      const bytes = (pattern: RegExp): number => 1024 * Number(pattern.exec(status)?.[1] ?? 0);
      const usage = together(usages.get(group), {
        residentBytes: bytes(/^VmRSS:\s*(\d+)/m),
        highWaterBytes: bytes(/^VmHWM:\s*(\d+)/m),
        cpuSeconds: STAT.times.reduce((ticks, at) => ticks + Number(fields[at]), 0) / TICKS_PER_SECOND,
        isWorking: () => hasWorkingThread(pid),
      });
      if (usage.residentBytes > 0) usages.set(group, usage);
    }
    return usages;
  };
}

function hasWorkingThread(pid: string): boolean {
  try {
    return readdirSync(`/proc/${pid}/task`).some((thread) =>
      /\) [RD] [^)]*$/.test(readOrEmpty(`/proc/${pid}/task/${thread}/stat`)),
    );
  } catch {
    return false; // The process has just ended.
  }
}

function memberOf(group: number, pid: string): GroupMember[] {
  try {
    const [, program = '', parent, its] =
      /^\d+ \((.*)\) \S (\d+) (\d+)/s.exec(readOrEmpty(`/proc/${pid}/stat`)) ?? [];
    if (Number(its) !== group) return [];
    return [
      {
        pid: Number(pid),
        parent: Number(parent),
        isShell: isShell(readlinkSync(`/proc/${pid}/exe`)) || program === 'sh',
        readsPipe: readlinkSync(`/proc/${pid}/fd/0`).startsWith('pipe:'),
      },
    ];
  } catch {
    return []; // The process has just ended.
  }
}

function findContainerProcess(containerId: string, pid: number): ContainerProcess | undefined {
  const isRunning = (): boolean =>
    readOrEmpty(`/proc/${pid}/cgroup`).includes(containerId) &&
    !/^State:\s*Z/m.test(readOrEmpty(`/proc/${pid}/status`));
  const firstChild = (): number | undefined =>
    Number.parseInt(isRunning() ? readOrEmpty(`/proc/${pid}/task/${pid}/children`) : '', 10) || undefined;
  let group: number | undefined;
  return isRunning() ? { isRunning, group: () => (group ??= firstChild()) } : undefined;
}

async function emptyNetworkNamespace(): Promise<NetworkNamespace | undefined> {
  // It keeps the namespace alive until our end closes its input.
  const holder = spawn('unshare', ['--map-current-user', '--net', 'sh', '-c', 'echo; read _'], {
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const isReady = await new Promise((resolve) => {
    holder.stdout.once('data', () => resolve(true));
    for (const event of ['error', 'exit']) holder.once(event, () => resolve(false));
  });
  if (!isReady) return undefined;
  for (const handle of [holder, holder.stdin as Socket, holder.stdout as Socket]) handle.unref();
  return {
    enter: ['nsenter', `--target=${holder.pid}`, '--user', '--net', '--preserve-credentials'],
    hasTriedToCall() {
      // The kernel counts each connection and each DNS query that found no route.
      const table = readFileSync(`/proc/${holder.pid}/net/snmp`, 'utf8');
      const [names = [], counts = []] = table.split('\n').map((line) => line.split(' '));
      return counts[names.indexOf('OutNoRoutes')] !== '0';
    },
  };
}

function allPids(): string[] {
  return readdirSync('/proc').filter((name) => /^\d/.test(name));
}

function readOrEmpty(file: string): string {
  try {
    return readFileSync(file, 'latin1');
  } catch {
    return ''; // The process has just ended.
  }
}
