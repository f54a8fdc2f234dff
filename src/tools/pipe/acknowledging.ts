import { isDeepStrictEqual } from 'node:util';
import type { Traits } from '../../io/transports/transport.ts';
import { Batches, type Result } from './batches.ts';
import { failureSignal } from './failure-signal.ts';
import { type Batch, Forwarder } from './forwarder.ts';
import { metadataFor } from './metadata.ts';
import { halves } from './outbox.ts';
import { type Input, type Plumbing, ProgramFailure } from './plumbing.ts';
import { recordOf, whyNotOneLine } from './records.ts';

/** Runs batches through the program, and acknowledges each once its outputs and error records have been delivered. */
export async function pipeAcknowledging(plumbing: Plumbing, batchSize: number): Promise<void> {
  const { spec, source, to } = plumbing;
  const program = new Batches(spec);
  const run = (inputs: Input[]): Promise<Result> => program.run(inputs.flatMap(({ line }) => line ?? []));
  const { failed, fail } = failureSignal();
  const forwarder = new Forwarder(plumbing, run, fail);

  /** Runs a batch. If it fails, splits it until the message that causes the failure is isolated. */
  async function work(batch: Batch): Promise<void> {
    const { inputs } = batch;
    const [first] = inputs;
    if (!first?.line) return forwarder.forwardUnchanged(batch);
    const unfit = inputs.map(({ line }) => line && whyNotOneLine(line)).find(Boolean);
    const result: Result = unfit ? { outputs: [], records: [], failure: unfit } : await run(inputs);
    const { failure } = result;
    if (failure === undefined) return forwarder.forward(batch, result);
    if (!unfit && (await run([])).failure !== undefined)
      throw new ProgramFailure(
        `${failure}\n  It does so with no input too, so no message is to blame, and none was lost. If that status means success, as grep's 1 does, add --accept STATUS.`,
      );
    if (inputs.length > 1) {
      // After a timeout, try messages singly: halving would time out at each step, and RabbitMQ requeues after 30
      // minutes.
      for (const part of result.isTimedOut ? inputs.map((input) => [input]) : halves(inputs))
        await work({ ...batch, inputs: part });
      return;
    }
    // Make our own error record: what the program wrote as it failed may not include the message.
    if (to) await forwarder.giveUp(first, failure);
    else forwarder.forward(batch, { outputs: [], records: [recordOf(spec.contract, first.line, failure)] });
  }

  async function workAll(): Promise<void> {
    for (let arrived = await plumbing.next(); arrived.length > 0; arrived = await plumbing.next()) {
      for (const batch of batchesOf(arrived, to ? batchSize : 1, to?.traits ?? source))
        if (!plumbing.isStopping()) await work(batch);
    }
    await forwarder.acknowledged;
    const last = await program.end();
    if (last) forwarder.forward({ inputs: [], metadata: {} }, last);
    if (last?.failure) throw new ProgramFailure(last.failure);
  }

  await Promise.race([failed, workAll().finally(() => forwarder.acknowledged)]);
}

function batchesOf(inputs: Input[], most: number, sink: Traits): Batch[] {
  const batches: Batch[] = [];
  for (const input of inputs) {
    const [last, metadata] = [batches.at(-1), metadataFor(input.metadata, sink)];
    const isAlike = !last?.inputs[0]?.line === !input.line && isDeepStrictEqual(last?.metadata, metadata);
    if (last && last.inputs.length < most && isAlike) last.inputs.push(input);
    else batches.push({ inputs: [input], metadata });
  }
  return batches;
}
