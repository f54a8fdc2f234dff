import { type ChildProcess, execFileSync, type SpawnOptions, spawn } from 'node:child_process';
import { closeSync, constants, openSync, unlink } from 'node:fs';
import { Socket, type SocketConstructorOpts } from 'node:net';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { scratchFolder } from './exit-hooks.ts';
import { system } from './system/current.ts';

export interface PipedProcess {
  child: ChildProcess;
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Opens the stage's end of its standard input, which then keeps what the stage leaves unread. */
  shareInput?(): () => Readable;
  hasUnreadInput?(): Promise<boolean>;
  dispose(): void;
}

interface Pipe {
  path: string;
  read: number;
  write: number;
}

const READ = constants.O_RDONLY | constants.O_NONBLOCK;
const WRITE = constants.O_WRONLY | constants.O_NONBLOCK;
/** More than a pipe holds: after a read that fills its buffer, Node reads again before it writes, and the stage starves. */
const READ_BYTES = 128 * 1024;
/** Starting `mkfifo` costs more than making many pipes. */
const PIPES_AT_ONCE = { first: 24, most: 192 };
const spare: string[] = [];
let made = 0;

/** With `lendsOutput`, a chunk of stdout is good only during its event. */
export function spawnPiped(
  program: string,
  args: string[],
  options: SpawnOptions,
  lendsOutput = false,
): PipedProcess {
  if (!system.usesNamedPipesForStdio) {
    const child = spawn(program, args, { ...options, stdio: 'pipe' });
    return { child, stdin: child.stdin, stdout: child.stdout, stderr: child.stderr, dispose: () => {} };
  }
  const [input, output, log] = [openPipe(), openPipe(), openPipe()];
  const childEnds = [input.read, output.write, log.write];
  const child = spawn(program, args, { ...options, stdio: childEnds });
  for (const fd of childEnds) closeSync(fd);
  const stdin = new Socket({ fd: input.write, readable: false });
  let waking: NodeJS.Timeout | undefined;
  let isDisposed = false;
  // Opening a named pipe blocks until it has a writer, so a late open of /dev/stdin must be woken.
  stdin.once('close', () => {
    if (!isDisposed) waking = setInterval(() => wakeReaders(input.path), 10);
  });
  return {
    child,
    stdin,
    stdout: lendsOutput ? lendingSocket(output.read) : new Socket({ fd: output.read, writable: false }),
    stderr: new Socket({ fd: log.read, writable: false }),
    shareInput() {
      const fd = openSync(input.path, READ);
      return () => new Socket({ fd, writable: false });
    },
    hasUnreadInput: () => holdsBytes(input.path),
    dispose() {
      isDisposed = true;
      clearInterval(waking);
      for (const { path } of [input, output, log]) unlink(path, () => {});
    },
  };
}

/** Reuses one buffer, since a new one for each read costs a full garbage collection every 64 MB. */
function lendingSocket(fd: number): Socket {
  const buffer = Buffer.allocUnsafeSlow(READ_BYTES);
  const callback = (count: number): boolean => {
    socket.emit('data', buffer.subarray(0, count));
    return true;
  };
  const socket = new Socket({ fd, writable: false, onread: { buffer, callback } } as SocketConstructorOpts);
  return socket;
}

/** Node cannot peek into a pipe. But a reader with no room fails with ENOBUFS once there are bytes, and takes none. */
export async function holdsBytes(path: string): Promise<boolean> {
  const onread = { buffer: Buffer.alloc(0), callback: () => true };
  const reader = new Socket({ fd: openSync(path, READ), writable: false, onread } as SocketConstructorOpts);
  reader.on('error', () => {});
  // Two turns of the event loop are sure to have a poll between them.
  await nextTurn();
  await nextTurn();
  reader.destroy();
  return reader.errored !== null;
}

function openPipe(): Pipe {
  if (spare.length === 0) {
    spare.push(
      ...Array.from({ length: Math.min(PIPES_AT_ONCE.first + made, PIPES_AT_ONCE.most) }, () =>
        join(scratchFolder(), `pipe-${made++}`),
      ),
    );
    execFileSync('mkfifo', spare);
  }
  return bothEnds(spare.pop() as string);
}

export function makePipe(path: string): Pipe {
  execFileSync('mkfifo', [path]);
  return bothEnds(path);
}

function bothEnds(path: string): Pipe {
  return { path, read: openSync(path, READ), write: openSync(path, WRITE) };
}

export function wakeReaders(path: string): void {
  try {
    closeSync(openSync(path, WRITE));
  } catch {
    // Nobody is reading.
  }
}
