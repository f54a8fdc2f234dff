import { type FileHandle, open as openFile, rm, stat, writeFile } from 'node:fs/promises';
import { LINES } from '../../../core/json/delimiter.ts';
import type { OpenChannel } from '../transport.ts';
import { bodyOf } from '../wire-message.ts';
import { FileFollower } from './follower.ts';

const LF = 0x0a;

/** A message a line, unless its format has another framing. The file is only ever appended to. */
export const open: OpenChannel = async ({ name: path, delimiter = LINES }, broke) => {
  let isOurs = false;
  let file: FileHandle | undefined;
  let follower: FileFollower | undefined;
  let lacksLineEnd = false;
  let isEmpty = true;

  async function opened(): Promise<FileHandle> {
    if (file) return file;
    file = await openFile(path, 'a+');
    const { size } = await file.stat();
    isEmpty = size === 0;
    lacksLineEnd = size > 0 && (await file.read(Buffer.alloc(1), 0, 1, size - 1)).buffer[0] !== LF;
    return file;
  }
  async function write(bytes: Buffer): Promise<void> {
    const target = await opened();
    const header = isEmpty && delimiter.header?.(bytes);
    isEmpty = false;
    await target.appendFile(header ? Buffer.concat([header, bytes]) : bytes);
    if (bytes.length > 0) lacksLineEnd = bytes.at(-1) !== LF;
  }

  return {
    async create() {
      await writeFile(path, '', { flag: 'wx' });
      isOurs = true;
    },
    async remove() {
      if (isOurs) await rm(path, { force: true, recursive: true });
    },
    write,
    async send(messages) {
      const target = await opened();
      const bodies = messages.map(bodyOf);
      await write(delimiter.join(lacksLineEnd && delimiter.isText ? [Buffer.alloc(0), ...bodies] : bodies));
      // Skip the sync for our own temporary file, and for a device.
      if (!isOurs && (await target.stat()).isFile()) await target.datasync();
    },
    async receive(take, window) {
      if (!isOurs && !(await stat(path)).isFile()) throw new Error('It is not a regular file.');
      follower = new FileFollower(path, delimiter, window, {
        take,
        broke,
        overwritten() {
          const problem = 'was overwritten, after some of it had been read';
          if (!isOurs) throw new Error(`It ${problem}.`);
          // The stage wrote it, so this is shown as its output, to be blamed and not overlooked.
          take({ bytes: Buffer.from(`(the file ${problem})`), acknowledge() {} });
        },
      });
    },
    drain: async () => follower?.drain(),
    facts: async () => ({ bytes: (await stat(path).catch(() => undefined))?.size }),
    async close() {
      await follower?.close();
      await file?.close();
    },
  };
};
