import type { Socket } from 'node:net';
import type { Container } from './engine.ts';

const HEADER_BYTES = 8;
const STDERR = 2;

/** Dockerode's own `attach` also sends its options as a body, which can end up on the container's stdin. */
export function attach(container: Container, streams: readonly string[]): Promise<Socket> {
  const request = {
    path: `/containers/${container.id}/attach?`,
    method: 'POST',
    options: Object.fromEntries(['stream', ...streams].map((name) => [name, true])),
    file: Buffer.alloc(0),
    hijack: true,
    isStream: true,
    statusCodes: {},
  };
  return new Promise((resolve, reject) => {
    container.modem.dial(request, (error: Error | null, socket: unknown) =>
      error ? reject(error) : resolve(socket as Socket),
    );
  });
}

/** Gives a function that sorts the engine's frames, however they are cut, into the two streams. */
export function demultiplexer(
  take: (stream: 'stdout' | 'stderr', bytes: Buffer) => void,
): (chunk: Buffer) => void {
  const header = Buffer.alloc(HEADER_BYTES);
  let [filled, bytesLeft] = [0, 0];
  return (chunk) => {
    for (let at = 0; at < chunk.length; ) {
      if (bytesLeft > 0) {
        const piece = chunk.subarray(at, at + bytesLeft);
        at += piece.length;
        bytesLeft -= piece.length;
        take(header[0] === STDERR ? 'stderr' : 'stdout', piece);
        continue;
      }
      const count = chunk.copy(header, filled, at);
      at += count;
      filled = (filled + count) % HEADER_BYTES;
      if (filled === 0) bytesLeft = header.readUInt32BE(4);
    }
  };
}
