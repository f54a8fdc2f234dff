import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { Stream } from '../../contract/stage.ts';
import { type Delimiter, LINES } from '../../core/json/delimiter.ts';
import { ContainerChild } from '../containers/container-child.ts';
import type { Launch } from './launch.ts';
import { type Child, spawnChild } from './stage-child.ts';

export interface ProcessListener {
  /** The listener keeps no line after a call, so buffers can be reused. */
  borrowsLines?: boolean;
  /** Default: lines. */
  delimiters?: Record<Stream | 'stdin', Delimiter>;
  line(stream: Stream, bytes: Buffer): void;
  /** Bytes came, whether or not they end a line. */
  wrote(stream: Stream, count: number): void;
  tookInput(): void;
  /** The engine of a container, or a format, has failed. */
  broke?(error: unknown): void;
  /** Called once, after the last line. */
  ended(code: number | null, signal: string | null): void;
}

const NEWLINE = 0x0a;
const LARGE_CHUNK_BYTES = 4096;
const WRITE_SIZE = 64 * 1024;
/** A stage that logs without ever ending the line must not take all our memory. */
export const LONGEST_LINE_BYTES = 128 * 2 ** 20;
/** How long a child that the stage left behind may keep its output open without writing. */
const ORPHAN_GRACE_MS = 250;

/** One running stage, in a process group or a container of its own. */
export class StageProcess {
  readonly done: Promise<void>;
  /** Written, and not yet taken. */
  queuedBytes = 0;
  /** Resolves once its pipes or container are removed, which may be later than `done`. */
  disposed?: Promise<void> | void;
  private readonly process: Child;
  private readonly queue: Buffer[] = [];
  private readonly held = new Set<Stream>();
  private isWriting = false;
  private hasInputBegun = false;
  private isClosing = false;
  private grace?: NodeJS.Timeout;
  private isTorn = false;
  private isAbandoned = false;
  private readRest?: () => Readable;
  private rest?: Buffer;

  constructor(
    launch: Launch,
    private readonly listener: ProcessListener,
  ) {
    this.process =
      'image' in launch
        ? new ContainerChild(launch, (error) => listener.broke?.(error))
        : spawnChild(launch, listener.borrowsLines, ({ message }) =>
            listener.line('stderr', Buffer.from(message)),
          );
    const { exit, stdin, stdout, stderr } = this.process;
    // Ignore EPIPE: a stage that stops reading is judged by its missing outputs.
    stdin.on('error', () => {});
    const outputs = Promise.all([this.read('stdout', stdout), this.read('stderr', stderr)]);
    this.done = exit.then(async ([code, signal]) => {
      // Output left in a paused pipe must be read before the grace period ends.
      for (const stream of [stdout, stderr]) stream.resume();
      this.grace = setTimeout(() => setImmediate(() => this.stopReading()), ORPHAN_GRACE_MS);
      await outputs;
      clearTimeout(this.grace);
      this.signal('SIGKILL');
      if (this.readRest) {
        this.closeInput();
        this.rest = await buffer(this.readRest());
      }
      stdin.destroy();
      this.disposed = this.process.dispose();
      listener.ended(code, signal);
    });
  }

  get group(): number | undefined {
    return this.process.group;
  }

  get started(): Promise<void> | undefined {
    return this.process.started;
  }

  /** Output waits to be read. */
  isBackedUp(stream: Stream): boolean {
    return this.process[stream].readableLength > 0;
  }

  /** Input waits in its pipe. False where that cannot be seen. */
  async hasUnreadInput(): Promise<boolean> {
    return !this.grace && (this.process.hasUnreadInput?.() ?? false);
  }

  hold(stream: Stream, isHeld: boolean): void {
    if (isHeld) this.held.add(stream);
    else this.held.delete(stream);
    if (isHeld && !this.grace) this.process[stream].pause();
    else this.process[stream].resume();
  }

  /** Larger pieces are quicker, and show progress less often. */
  write(bytes: Buffer, pieceSize = WRITE_SIZE): void {
    // An empty write, such as an empty preamble, does not show which line end the header needs.
    if (bytes.length > 0) this.beginInput(bytes);
    this.queuedBytes += bytes.length;
    for (let at = 0; at < bytes.length; at += pieceSize) this.queue.push(bytes.subarray(at, at + pieceSize));
    this.pump();
  }

  closeInput(): void {
    this.beginInput(Buffer.alloc(0));
    this.isClosing = true;
    this.pump();
  }

  signal(signal: NodeJS.Signals): void {
    this.process.signal(signal);
  }

  /** Kills it for good. A child that escapes, and goes on writing, is not waited for. */
  abandon(): void {
    this.isAbandoned = true;
    this.signal('SIGKILL');
  }

  /** Call before a mid-run signal. SIGKILL may cut a line short, and after SIGTERM we count the unread input. */
  expect(signal: NodeJS.Signals): void {
    this.isTorn ||= signal === 'SIGKILL';
    if (signal === 'SIGTERM' && !this.grace) this.readRest ??= this.process.shareInput?.();
  }

  /** Once it has obeyed SIGTERM, how many lines it did not read to their end, where that can be known. */
  get unreadLines(): number | undefined {
    if (!this.rest || this.isTorn || (this.listener.delimiters?.stdin ?? LINES) !== LINES) return undefined;
    return Buffer.concat([this.rest, ...this.queue]).filter((byte) => byte === NEWLINE).length;
  }

  signalMember(pid: number, signal: NodeJS.Signals): void {
    try {
      process.kill(pid, signal);
    } catch {
      // It has gone by itself.
    }
  }

  /** Each process is sent the header of its format, even one that gets no message. */
  private beginInput(first: Buffer): void {
    if (this.hasInputBegun) return;
    this.hasInputBegun = true;
    const header = this.listener.delimiters?.stdin.header?.(first);
    if (header) this.write(header);
  }

  /** One write at a time, so that each one taken shows progress. */
  private pump(): void {
    const { stdin } = this.process;
    if (this.isWriting || !stdin.writable) return;
    const chunk = this.queue.shift();
    if (!chunk) {
      if (this.isClosing) this.process.closeInput();
      return;
    }
    this.isWriting = true;
    stdin.write(chunk, (error) => {
      this.isWriting = false;
      if (error) return;
      this.queuedBytes -= chunk.length;
      this.listener.tookInput();
      this.pump();
    });
  }

  private read(name: Stream, stream: Readable): Promise<void> {
    const splitter = (this.listener.delimiters?.[name] ?? LINES).splitter(LONGEST_LINE_BYTES);
    const take = (line: Buffer): void => this.listener.line(name, line);
    const split = (chunk: Buffer): Buffer[] => {
      try {
        return splitter.push(chunk);
      } catch (error) {
        this.listener.broke?.(error);
        return [];
      }
    };
    stream.on('data', (chunk: Buffer) => {
      if (!this.isAbandoned) this.grace?.refresh();
      if (this.listener.borrowsLines && splitter.lend) splitter.lend(chunk, take);
      else for (const line of split(chunk)) take(line);
      this.listener.wrote(name, chunk.length);
      if (name !== 'stderr' || chunk.length < LARGE_CHUNK_BYTES || this.grace) return;
      // Node would read 2 MB of a flooded log in one go, and no deadline or signal would be heard meanwhile.
      stream.pause();
      setImmediate(() => this.hold(name, this.held.has(name)));
    });
    return new Promise((resolve) => {
      stream.once('close', () => {
        for (const line of this.isTorn ? [] : splitter.flush()) take(line);
        resolve();
      });
    });
  }

  private stopReading(): void {
    this.process.stdout.destroy();
    this.process.stderr.destroy();
  }
}
