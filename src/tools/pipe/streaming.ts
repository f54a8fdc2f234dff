import { bodyOf } from '../../io/transports/wire-message.ts';
import { reasonFor, sendToErrorStore } from './error-store.ts';
import { failureSignal } from './failure-signal.ts';
import type { Outbox, Refused } from './outbox.ts';
import { type Plumbing, ProgramFailure } from './plumbing.ts';
import { Program } from './program.ts';
import { recordOf, whyNotOneLine } from './records.ts';

const AHEAD_BYTES = 2 * 1024 * 1024;

/** For a source with no redelivery, where acknowledging protects nothing: one process handles the whole stream. */
export async function pipeStreaming(plumbing: Plumbing, to: Outbox): Promise<void> {
  const { errors } = plumbing;
  let wake: () => void = () => {};
  const { failed, fail } = failureSignal();
  const throttle = (): void => program.hold(to.unsentBytes + errors.unsentBytes > AHEAD_BYTES);
  let posted: Promise<unknown> = Promise.resolve();
  const postTo = (outbox: Outbox) => {
    let lines: Buffer[] = [];
    function flush(): void {
      const sent = outbox.post(lines.map((bytes) => ({ bytes }))).then(storeRefused);
      lines = [];
      posted = Promise.all([posted, sent]).then(throttle);
      posted.catch(fail);
      throttle();
    }
    return (bytes: Buffer): void => {
      if (lines.push(bytes) === 1) queueMicrotask(flush);
    };
  };
  /** The input behind a refused output is unknown, so the output itself goes to the error store. */
  async function storeRefused(refused: Refused[]): Promise<void> {
    for (const { message, error } of refused) {
      if (!plumbing.hasErrorStore) throw error;
      await sendToErrorStore(plumbing, bodyOf(message), reasonFor(error));
    }
  }
  const program = new Program(plumbing.spec, {
    output: postTo(to),
    record: postTo(errors),
    tookInput: () => wake(),
  });

  async function feed(): Promise<void> {
    for (let arrived = await plumbing.next(); arrived.length > 0; arrived = await plumbing.next()) {
      const lines = arrived.flatMap(({ line: bytes }) => {
        if (!bytes) return [];
        const unfit = whyNotOneLine(bytes);
        if (unfit) postTo(errors)(recordOf(plumbing.spec.contract, bytes, unfit));
        return unfit ? [] : [bytes];
      });
      program.give(lines);
      while (program.queuedBytes > AHEAD_BYTES) await new Promise<void>((resolve) => (wake = resolve));
      for (const { delivery } of arrived) delivery.acknowledge();
    }
    program.end();
  }

  feed().catch(fail);
  const failure = await Promise.race([failed, program.failure]);
  await posted;
  if (failure !== undefined) throw new ProgramFailure(failure);
}
