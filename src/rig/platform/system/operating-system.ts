/** All that stagecheck asks of the operating system, where Linux and macOS answer in different ways. */
export interface OperatingSystem {
  /** The processes that have this environment variable, with this value if one is given. */
  processesMarked(variable: string, value?: string): number[];
  /** The same as a shell command, for when Node has gone. It prints the pids for the variable that `$1` names. */
  listMarked: string;
  /** With `mayLag`, a reading may be that of the call before, if a fresh one would hold this process up. */
  usageMeter(options?: { mayLag: boolean }): UsageMeter;
  membersOf(group: number): GroupMember[];
  /** Tells the ports that closed connections still hold. Node can listen on those, but some servers cannot. */
  lingeringPorts(): (port: number) => boolean;
  /** Undefined unless the engine runs on this kernel, where the pid is valid. */
  findContainerProcess(containerId: string, pid: number): ContainerProcess | undefined;
  /** Undefined where the machine allows none. */
  emptyNetworkNamespace(): Promise<NetworkNamespace | undefined>;
  /**
   * Node gives a child sockets as its standard streams, which Linux cannot open as /dev/stdin or /dev/stderr. So there
   * a stage gets named pipes, which also show how much of its input it has read.
   */
  usesNamedPipesForStdio: boolean;
  /** A locale that is always installed, and sorts by code point. */
  plainLocale: string;
}

/** Reads the usage of process groups. A group that has ended is left out. */
export type UsageMeter = (groups: readonly number[]) => Map<number, ProcessUsage>;

/** What all the processes of one group use. */
export interface ProcessUsage {
  residentBytes: number;
  /** The peak of the largest process, which catches a spike between two readings. 0 where it is not known. */
  highWaterBytes: number;
  cpuSeconds: number;
  /** Whether a thread is running, or waits only for a core or the disk. Its silence then shows nothing. */
  isWorking(): boolean;
}

export interface GroupMember {
  pid: number;
  parent: number;
  isShell: boolean;
  /** Its standard input is a pipe with no name, such as a shell makes for `|`. */
  readsPipe: boolean;
}

/** A container's first process. */
export interface ContainerProcess {
  isRunning(): boolean;
  /** The process group in which it has put the stage. */
  group(): number | undefined;
}

export interface NetworkNamespace {
  /** Goes before a command, to run it in the namespace. */
  enter: [program: string, ...args: string[]];
  hasTriedToCall(): boolean;
}

export function isShell(program: string): boolean {
  return /(^|\/)(ba|da|z|k)?sh$/.test(program);
}

/** Adds one more process to the usage of its group. */
export function together(others: ProcessUsage | undefined, one: ProcessUsage): ProcessUsage {
  if (!others) return one;
  return {
    residentBytes: others.residentBytes + one.residentBytes,
    highWaterBytes: Math.max(others.highWaterBytes, one.highWaterBytes),
    cpuSeconds: others.cpuSeconds + one.cpuSeconds,
    isWorking: () => others.isWorking() || one.isWorking(),
  };
}
