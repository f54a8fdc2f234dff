import { closeSync, unlinkSync } from 'node:fs';
import { Socket } from 'node:net';
import { LINES } from '../../core/json/delimiter.ts';
import type { Endpoint } from '../../io/transports/endpoint.ts';
import type { Channel } from '../../io/transports/transport.ts';
import { bodyOf } from '../../io/transports/wire-message.ts';
import { holdsBytes, makePipe, wakeReaders } from './pipes.ts';

/** A named pipe that a stage reads messages from. */
export interface InputPipe extends Channel {
  /** The stage meets the end of the file once it has read all that was sent. */
  end(): void;
  hasUnreadBytes(): Promise<boolean>;
}

export function isInputPipe(channel: Channel): channel is InputPipe {
  return 'hasUnreadBytes' in channel;
}

const WAKE_EVERY_MS = 10;

/** Our own reader takes nothing. It keeps the bytes in the pipe until the stage opens it. */
export function openInputPipe({ name: path, delimiter = LINES }: Endpoint): InputPipe {
  const { read, write: fd } = makePipe(path);
  const socket = new Socket({ fd, readable: false });
  let [hasBegun, isClosed] = [false, false];
  let waking: NodeJS.Timeout | undefined;
  // A stage that stops reading is judged by its missing outputs.
  socket.on('error', () => {});
  // Opening a named pipe blocks until it has a writer, so a stage that opens it late must be woken.
  socket.once('close', () => {
    if (!isClosed) waking = setInterval(() => wakeReaders(path), WAKE_EVERY_MS);
  });
  function write(bytes: Buffer): Promise<void> {
    const header = !hasBegun && delimiter.header?.(bytes);
    hasBegun = true;
    return new Promise((resolve) =>
      socket.write(header ? Buffer.concat([header, bytes]) : bytes, () => resolve()),
    );
  }
  return {
    create: async () => {},
    remove: async () => unlinkSync(path),
    write,
    send: (messages) => write(delimiter.join(messages.map(bodyOf))),
    receive: () => Promise.reject(new Error('Only the stage reads from this named pipe.')),
    drain: async () => {},
    facts: async () => ({}),
    end: () => void socket.destroy(),
    hasUnreadBytes: async () => !socket.destroyed && holdsBytes(path),
    async close() {
      if (!isClosed) closeSync(read);
      isClosed = true;
      clearInterval(waking);
      socket.destroy();
    },
  };
}
