import { closeSync, readSync, unlinkSync } from 'node:fs';
import { Socket } from 'node:net';
import { LINES } from '../../core/json/delimiter.ts';
import type { Endpoint } from '../../io/transports/endpoint.ts';
import type { Channel } from '../../io/transports/transport.ts';
import { SendWindow } from '../../io/transports/window.ts';
import { LONGEST_LINE_BYTES } from '../process/stage-process.ts';
import { makePipe } from './pipes.ts';

const LOOK_FOR_END_MS = 20;
const READ_BYTES = 64 * 1024;

/** A named pipe that a stage writes messages to. Our own writer keeps it from ending each time the stage closes it. */
export function openFifo(
  { name: path, delimiter = LINES }: Endpoint,
  broke: (error: unknown) => void,
): Channel {
  const { read, write } = makePipe(path);
  const socket = new Socket({ fd: read, writable: false });
  let window: SendWindow | undefined;
  let reading: Promise<void> | undefined;
  let isKeptOpen = true;
  const letEnd = (): void => {
    if (isKeptOpen) closeSync(write);
    isKeptOpen = false;
  };
  return {
    create: async () => {},
    remove: async () => unlinkSync(path),
    send: () => Promise.reject(new Error('Only the stage writes to a named pipe.')),
    async receive(take) {
      // One message at a time, so that a stalled consumer buffers no more than it would on stdout.
      const own = new SendWindow(1);
      window = own;
      const splitter = delimiter.splitter(LONGEST_LINE_BYTES);
      const admit = (lines: Buffer[]): Promise<void> =>
        own.admit(lines, (bytes) => take({ bytes, acknowledge: () => own.free() }));
      reading = (async () => {
        for await (const chunk of socket) await admit(splitter.push(chunk as Buffer));
        await admit(splitter.flush());
      })().catch((error) => (own.isClosed ? undefined : broke(error)));
    },
    async drain() {
      letEnd();
      const looking = setInterval(() => readUnprompted(socket, read), LOOK_FOR_END_MS);
      await reading;
      clearInterval(looking);
    },
    facts: async () => ({}),
    async close() {
      window?.close();
      letEnd();
      socket.destroy();
    },
  };
}

/** macOS sends no event when the last writer closes a named pipe, so only a read finds the end. */
function readUnprompted(socket: Socket, fd: number): void {
  if (!socket.readable || socket.readableLength > 0) return;
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  try {
    const count = readSync(fd, buffer);
    socket.push(count > 0 ? buffer.subarray(0, count) : null);
  } catch {
    // It is empty, and still has a writer.
  }
}
