import type { Conversation } from '../conversation.ts';
import type { Endpoint } from '../endpoint.ts';
import type { Delivery, Reply } from '../transport.ts';
import { SendWindow } from '../window.ts';
import { argumentsOf, catchUp, greet, PACKET, packet, typeOf } from './protocol.ts';

export interface Worker {
  /** Resolves once `take` has had the jobs that the server has so far given out. */
  catchUp(): Promise<unknown>;
  stop(): Promise<void>;
}

const MOST_AT_ONCE = 256;
const GRAB = packet(PACKET.GRAB_JOB_UNIQ);

/** Consumes one function's jobs. Each job takes a request, so requests go in batches that double while jobs remain. */
export async function startWorker(
  endpoint: Endpoint,
  size: number,
  take: (delivery: Delivery) => void,
  broke: (error: Error) => void,
): Promise<Worker> {
  const window = new SendWindow(size);
  let wake = (): void => {};
  const server = await greet(endpoint, broke, (frame) => {
    if (typeOf(frame) === PACKET.NOOP) wake();
    return typeOf(frame) === PACKET.NOOP;
  });

  function assigned(frame: Buffer): boolean {
    if (typeOf(frame) === PACKET.NO_JOB || window.isClosed) return false;
    const [[handle = '', , key], bytes] = argumentsOf(frame, 3);
    window.took();
    take({
      bytes,
      ...(endpoint.options.unique === 'key' && key && { key: Buffer.from(key) }),
      acknowledge(reply) {
        finish(server, handle, reply);
        window.free();
      },
    });
    return true;
  }
  async function work(): Promise<void> {
    for (let count = 1, room = await window.room(); room > 0; room = await window.room()) {
      const grabs = Array.from({ length: Math.min(count, room) }, () => server.ask(GRAB, assigned));
      const wasFull = (await Promise.all(grabs)).every(Boolean);
      count = wasFull ? Math.min(2 * count, MOST_AT_ONCE) : 1;
      if (wasFull) continue;
      server.tell(packet(PACKET.PRE_SLEEP));
      await new Promise<void>((resolve) => (wake = resolve));
    }
  }

  server.tell(packet(PACKET.CAN_DO, endpoint.name));
  await catchUp(server);
  work().catch((error) => window.isClosed || broke(error));
  return {
    catchUp: () => catchUp(server),
    async stop() {
      window.close();
      // The server may drop what it has not yet read from a connection that has ended.
      if (server.isOpen) await catchUp(server);
      await server.close();
    },
  };
}

/** A refusal is its bytes and then a failure, as `gearman -w` sends it, since not every client takes exceptions. */
function finish(
  server: Conversation,
  handle: string,
  { bytes, failure }: Reply = { bytes: Buffer.of() },
): void {
  if (failure === undefined) server.tell(packet(PACKET.WORK_COMPLETE, handle, bytes));
  else server.tell([...packet(PACKET.WORK_DATA, handle, bytes), ...packet(PACKET.WORK_FAIL, handle)]);
}
