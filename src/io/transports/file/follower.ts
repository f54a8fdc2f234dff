import { type FileHandle, open } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Delimiter, Splitter } from '../../../core/json/delimiter.ts';
import type { Delivery } from '../transport.ts';
import { SendWindow } from '../window.ts';

export interface FollowerListener {
  take(delivery: Delivery): void;
  /** What was read is no longer there. If this returns, the file is read again from its start. */
  overwritten(): void;
  broke(error: Error): void;
}

const LOOK_EVERY_MS = 3;
const READ_BYTES = 256 * 1024;
/** So much of what was last read is read again, to tell a file that grew from one that was written over. */
const OVERLAP_BYTES = 4096;

/** Follows a path, not an open file, since the file may come late or be replaced by a longer one. */
export class FileFollower {
  private readonly window: SendWindow;
  private readonly following: Promise<void>;
  private splitter: Splitter;
  private offset = 0;
  private overlap: Buffer = Buffer.alloc(0);
  private lastRead: Promise<void> = Promise.resolve();

  constructor(
    private readonly path: string,
    private readonly delimiter: Delimiter,
    windowSize: number,
    private readonly listener: FollowerListener,
  ) {
    this.splitter = delimiter.splitter();
    this.window = new SendWindow(windowSize);
    this.following = this.follow().catch(listener.broke);
  }

  /** The writer has finished, so a last line needs no end. */
  drain(): Promise<void> {
    return this.readInTurn(true);
  }

  async close(): Promise<void> {
    this.window.close();
    await this.following;
  }

  private async follow(): Promise<void> {
    for (; !this.window.isClosed; await sleep(LOOK_EVERY_MS)) await this.readInTurn(false);
  }

  private readInTurn(isWhole: boolean): Promise<void> {
    this.lastRead = this.lastRead.then(async () => {
      const file = await open(this.path).catch((error: NodeJS.ErrnoException) =>
        error.code === 'ENOENT' ? undefined : Promise.reject(error),
      );
      await this.readToEnd(file, isWhole).finally(() => file?.close());
      if (isWhole) await this.handOver(this.splitter.flush());
    });
    return this.lastRead;
  }

  private async readToEnd(file: FileHandle | undefined, isWhole: boolean): Promise<void> {
    while (!this.window.isClosed) {
      const known = this.overlap.length;
      const bytes = file ? await readFrom(file, this.offset - known) : Buffer.alloc(0);
      // A writer that starts afresh each time may yet put back what we have read.
      if (bytes.length < known && !isWhole) return;
      if (!this.overlap.equals(bytes.subarray(0, known))) {
        this.listener.overwritten();
        [this.offset, this.overlap, this.splitter] = [0, Buffer.alloc(0), this.delimiter.splitter()];
        continue;
      }
      if (bytes.length === known) return;
      this.offset += bytes.length - known;
      this.overlap = bytes.subarray(-OVERLAP_BYTES);
      await this.handOver(this.splitter.push(bytes.subarray(known)));
    }
  }

  private async handOver(lines: Buffer[]): Promise<void> {
    const acknowledge = (): void => this.window.free();
    await this.window.admit(lines, (bytes) => this.listener.take({ bytes, acknowledge }));
  }
}

async function readFrom(file: FileHandle, position: number): Promise<Buffer> {
  const { size } = await file.stat();
  const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(READ_BYTES, size - position)));
  return buffer.subarray(0, (await file.read(buffer, 0, buffer.length, position)).bytesRead);
}
