import { randomUUID } from 'node:crypto';
import {
  closeSync,
  constants,
  linkSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../../rig/platform/exit-hooks.ts';
import { makePipe } from '../../rig/platform/pipes.ts';
import { entriesUnder } from './folder.ts';

const LF = 0x0a;

/** A named pipe in the place of an input file, so that a job can read so far and no further. */
export class InputGate {
  private readonly file = join(scratchFolder(), randomUUID());
  /** A second link to the pipe, since the job may move the one at its input path. */
  private readonly pipe = `${this.file}.pipe`;
  private rest: Buffer;
  private writer?: number;

  constructor(path: string, lines: number) {
    const bytes = readFileSync(path);
    let end = 0;
    for (let line = 0; line < lines && end < bytes.length; line++)
      end = bytes.indexOf(LF, end) + 1 || bytes.length;
    this.rest = bytes.subarray(0, end);
    const { read, write } = makePipe(this.pipe);
    for (const each of [read, write]) closeSync(each);
    renameSync(path, this.file);
    linkSync(this.pipe, path);
  }

  /**
   * Writes as much as the pipe takes. Returns whether the job has opened the pipe and all allowed lines are
   * written.
   */
  feed(): boolean {
    try {
      this.writer ??= openSync(this.pipe, constants.O_WRONLY | constants.O_NONBLOCK);
      while (this.rest.length > 0) this.rest = this.rest.subarray(writeSync(this.writer, this.rest));
      return true;
    } catch (error) {
      // The job has not opened the pipe yet, has not emptied it yet, or has closed it.
      if (['ENXIO', 'EAGAIN', 'EPIPE'].includes((error as NodeJS.ErrnoException).code ?? '')) return false;
      throw error;
    }
  }

  /** Signals the end of the input to the current reader. */
  end(): void {
    if (this.writer !== undefined) closeSync(this.writer);
    this.writer = undefined;
  }

  /** Puts the real file wherever in these folders the job has left the pipe. */
  remove(folders: readonly string[]): void {
    this.end();
    const { ino } = statSync(this.pipe);
    for (const [path, entry] of folders.flatMap(entriesUnder)) {
      if (!entry.isFIFO() || statSync(path).ino !== ino) continue;
      rmSync(path);
      linkSync(this.file, path);
    }
    for (const path of [this.pipe, this.file]) rmSync(path);
  }
}
