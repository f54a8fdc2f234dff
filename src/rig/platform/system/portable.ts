// Asks ps and lsof, with only the options that macOS and Linux share.
import { execFile, spawnSync } from 'node:child_process';
import {
  type GroupMember,
  isShell,
  type OperatingSystem,
  type ProcessUsage,
  together,
  type UsageMeter,
} from './operating-system.ts';

const PS = '/bin/ps';
/** The user's own processes, each with its environment after its command. With a dash, `e` would mean something else. */
const WITH_ENVIRONMENTS = ['xeww', ...columns('pid', 'command')];
const USAGE_COLUMNS = columns('pgid', 'rss', 'time', 'state');

export const portable: OperatingSystem = {
  processesMarked(variable, value) {
    const wanted = value === undefined ? ` ${variable}=` : ` ${variable}=${value} `;
    const lines = outputOf(PS, WITH_ENVIRONMENTS).split('\n');
    return lines.filter((line) => `${line} `.includes(wanted)).flatMap((line) => pidAtStart(line) ?? []);
  },
  listMarked: `${PS} ${WITH_ENVIRONMENTS.join(' ')} | awk -v name="$1" 'index($0, " " name "=") { print $1 }'`,
  usageMeter: (options) => (options?.mayLag ? laggingMeter() : readUsage),
  membersOf,
  // Neither program shows a socket that no process has open.
  lingeringPorts: () => () => false,
  findContainerProcess: () => undefined,
  emptyNetworkNamespace: async () => undefined,
  usesNamedPipesForStdio: false,
  plainLocale: 'C',
};

function readUsage(groups: readonly number[]): Map<number, ProcessUsage> {
  return usagesIn(groups.length > 0 ? outputOf(PS, [...selecting(groups), ...USAGE_COLUMNS]) : '');
}

function laggingMeter(): UsageMeter {
  let latest: Map<number, ProcessUsage> | undefined;
  let isReading = false;
  return (groups) => {
    if (!latest || groups.length === 0) return (latest = readUsage(groups));
    if (!isReading)
      execFile(PS, [...selecting(groups), ...USAGE_COLUMNS], (_, table) => {
        [latest, isReading] = [usagesIn(table), false];
      });
    isReading = true;
    return latest;
  };
}

/** Reads `USAGE_COLUMNS`. A process that waits for the disk has the state U on macOS, and D on Linux. */
export function usagesIn(table: string): Map<number, ProcessUsage> {
  const usages = new Map<number, ProcessUsage>();
  for (const [group, kilobytes, time = '', state = ''] of rowsOf(table)) {
    const usage = together(usages.get(Number(group)), {
      residentBytes: 1024 * Number(kilobytes),
      highWaterBytes: 0,
      cpuSeconds: secondsIn(time),
      isWorking: () => /^[RUD]/.test(state),
    });
    if (usage.residentBytes > 0) usages.set(Number(group), usage);
  }
  return usages;
}

/** macOS writes MINUTES:SS.hh, and Linux [DAYS-]HH:MM:SS. */
function secondsIn(time: string): number {
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = time.split(/[-:]/).map(Number).reverse();
  return seconds + 60 * (minutes + 60 * (hours + 24 * days));
}

function membersOf(group: number): GroupMember[] {
  const rows = rowsOf(outputOf(PS, [...selecting([group]), ...columns('pid', 'ppid', 'comm')]));
  if (rows.length === 0) return [];
  const pids = rows.map(([pid]) => pid).join();
  const readers = pipeReadersIn(outputOf('lsof', ['-nPw', '-a', '-p', pids, '-d', '0', '-F', 'tn']));
  return rows.map(([pid, parent, ...program]) => ({
    pid: Number(pid),
    parent: Number(parent),
    isShell: isShell(program.join(' ')),
    readsPipe: readers.includes(Number(pid)),
  }));
}

/** Reads lsof's fields, of which each has a line. A pipe has the type PIPE on macOS, and the name "pipe" on Linux. */
export function pipeReadersIn(fields: string): number[] {
  const processes = fields.split(/^p/m);
  return processes.filter((each) => /^(tPIPE|npipe)$/m.test(each)).flatMap((each) => pidAtStart(each) ?? []);
}

/** Linux takes the numbers for sessions, which comes to the same: each of our groups leads its own. */
function selecting(groups: readonly number[]): string[] {
  return ['-g', groups.join()];
}

/** Each needs its own -o, or BSD would take all that follows the first "=" for a heading. */
function columns(...names: string[]): string[] {
  return names.flatMap((name) => ['-o', `${name}=`]);
}

function rowsOf(table: string): string[][] {
  return table.split('\n').flatMap((line) => (line.trim() ? [line.trim().split(/\s+/)] : []));
}

function pidAtStart(text: string): number | undefined {
  return Number(/^\s*(\d+)\s/.exec(text)?.[1]) || undefined;
}

/** Both programs fail when they find no process, so the exit status says nothing. */
function outputOf(program: string, args: string[]): string {
  return spawnSync(program, args, { encoding: 'latin1', maxBuffer: Infinity }).stdout ?? '';
}
