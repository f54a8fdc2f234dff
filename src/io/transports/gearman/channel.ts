import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '../../../contract/files/setup-error.ts';
import { Unsendable } from '../refusal.ts';
import type { Facts, OpenChannel } from '../transport.ts';
import { bodyOf, headerText, type WireMessage } from '../wire-message.ts';
import { argumentsOf, greet, PACKET, packet } from './protocol.ts';
import { Replies } from './replies.ts';
import { startWorker, type Worker } from './worker.ts';

/** The server truncates a longer unique id, and would then merge different jobs. */
const UNIQUE_BYTES = 63;
/** How long the server may take to notice that a stage's workers have gone. */
const LEAVING_MS = 2000;

/** The name is the function. */
export const open: OpenChannel = async (endpoint, broke) => {
  const { name } = endpoint;
  const { unique = 'random', jobs = 'foreground' } = endpoint.options;
  if (unique !== 'random' && unique !== 'key')
    throw new SetupError(`the option "unique" of Gearman cannot be "${unique}"`, 'Write random or key.');
  if (jobs !== 'foreground' && jobs !== 'background')
    throw new SetupError(
      `the option "jobs" of Gearman cannot be "${jobs}"`,
      'Write foreground or background.',
    );
  if (/\p{Cc}/u.test(name))
    throw new SetupError(
      `Gearman allows no function ${JSON.stringify(name)}`,
      'Leave out control characters.',
    );
  const replies = new Replies();
  const server = await greet(endpoint, broke, replies.overhear);
  let worker: Worker | undefined;

  /** Never empty, since a persistent queue stores jobs by it. */
  function uniqueOf(message: WireMessage): string {
    const key = unique === 'key' && message.key && headerText(message.key);
    if (key && (Buffer.byteLength(key) > UNIQUE_BYTES || key.includes('\0')))
      throw new Unsendable(`A key that is a unique id can have at most ${UNIQUE_BYTES} bytes, and no NUL.`);
    return key || randomUUID();
  }
  /** The server answers `status` only after it has sent the replies of the jobs that it no longer counts. */
  function facts(): Promise<Required<Pick<Facts, 'consumers' | 'waiting' | 'unacknowledged'>>> {
    let [total, running, consumers] = [0, 0, 0];
    return server.ask([Buffer.from('status\n')], (frame) => {
      const [first, ...counts] = frame.toString().trimEnd().split('\t');
      if (first === '.' && counts.length === 0)
        return { consumers, waiting: total - running, unacknowledged: running };
      if (first === name) [total = 0, running = 0, consumers = 0] = counts.map(Number);
    });
  }

  return {
    // The server creates a function with its first job or worker.
    create: async () => {},
    async remove() {
      await worker?.stop();
      // Dropping a function would leave its jobs in the server's memory, so they are taken first.
      for (const deadline = performance.now() + LEAVING_MS; ; await sleep(1)) {
        const { consumers, waiting } = await facts();
        if (waiting > 0) {
          const sweeper = await startWorker(endpoint, Infinity, (job) => job.acknowledge(), broke);
          while ((await facts()).waiting > 0) await sleep(1);
          await sweeper.catchUp();
          await sweeper.stop();
        } else if (consumers === 0 || performance.now() > deadline) break;
      }
      await server.ask([Buffer.from(`drop function ${name}\n`)], String);
    },
    async send(messages, replied) {
      const type = replied ? PACKET.SUBMIT_JOB : PACKET.SUBMIT_JOB_BG;
      const created = (frame: Buffer): boolean => {
        if (replied) replies.expect(argumentsOf(frame, 0)[1].toString(), replied);
        return true;
      };
      const packets = messages.map((message) => packet(type, name, uniqueOf(message), bodyOf(message)));
      await Promise.all(packets.map((job) => server.ask(job, created)));
    },
    async receive(take, window) {
      worker = await startWorker(endpoint, window, take, broke);
    },
    async drain() {
      while ((await facts()).waiting > 0) await sleep(1);
      await worker?.catchUp();
    },
    facts,
    close: async () => void (await Promise.all([worker?.stop(), server.close()])),
  };
};
