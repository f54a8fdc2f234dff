import { isDeepStrictEqual } from 'node:util';
import type { Traits } from '../../io/transports/transport.ts';
import { alarm } from './alarm.ts';
import { Batches, type Result } from './batches.ts';
import { type Batch, Forwarder } from './forwarder.ts';
import { metadataFor } from './metadata.ts';
import { halves } from './outbox.ts';
import { type Input, type Plumbing, ProgramFailure } from './plumbing.ts';
import { recordOf, whyNoLine } from './records.ts';

/** Puts batches through the program, and acknowledges each once all that came of it is safe. */
export async function pipeAcknowledging(plumbing: Plumbing, batchSize: number): Promise<void> {
  const { spec, source, to } = plumbing;
  const program = new Batches(spec);
  const run = (inputs: Input[]): Promise<Result> => program.run(inputs.flatMap(({ line }) => line ?? []));
  const { failed, fail } = alarm();
  const forwarder = new Forwarder(plumbing, run, fail);

  /** Splits a batch that fails, until the message that does it is alone. */
  async function work(batch: Batch): Promise<void> {
    const { inputs } = batch;
    const [first] = inputs;
    if (!first?.line) return forwarder.forwardUnchanged(batch);
    const unfit = inputs.map(({ line }) => line && whyNoLine(line)).find(Boolean);
    const result: Result = unfit ? { outputs: [], records: [], failure: unfit } : await run(inputs);
    const { failure } = result;
    if (failure === undefined) return forwarder.forward(batch, result);
    if (!unfit && (await run([])).failure !== undefined)
      throw new ProgramFailure(
        `${failure}\n  It does so with no input too, so no message is to blame, and none was lost. If that status means success, as grep's 1 does, add --accept STATUS.`,
      );
    if (inputs.length > 1) {
      // Halving would wait out the timeout at each step, and RabbitMQ takes back what is held for 30 minutes.
      for (const part of result.isTimedOut ? inputs.map((input) => [input]) : halves(inputs))
        await work({ ...batch, inputs: part });
      return;
    }
    // What the program wrote as it failed may not hold the message, so the record is ours.
    if (to) await forwarder.giveUp(first, failure);
    else forwarder.forward(batch, { outputs: [], records: [recordOf(spec.contract, first.line, failure)] });
  }

  async function workAll(): Promise<void> {
    for (let come = await plumbing.next(); come.length > 0; come = await plumbing.next()) {
      for (const batch of batchesOf(come, to ? batchSize : 1, to?.traits ?? source))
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
