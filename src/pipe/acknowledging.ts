import { isDeepStrictEqual } from 'node:util';
import { joinLines } from '../json/lines.ts';
import { bodyOf, NULL_MESSAGE, type WireMessage } from '../transports/wire-message.ts';
import { alarm } from './alarm.ts';
import { Batches, type Result } from './batches.ts';
import { reasonFor, setAside } from './error-store.ts';
import { type Metadata, metadataFor } from './metadata.ts';
import { halves, type Refused } from './outbox.ts';
import { type Input, type Plumbing, ProgramFailure } from './plumbing.ts';
import { recordOf, whyNoLine } from './records.ts';

/** Nothing ties an output to its input but the batch, so all in a batch have the same key, headers and properties. */
interface Batch {
  inputs: Input[];
  metadata: Metadata;
}

/** Puts batches through the program, and acknowledges each once all that came of it is safe. */
export async function pipeAcknowledging(plumbing: Plumbing, batchSize: number): Promise<void> {
  const { spec, source, to, errors } = plumbing;
  const program = new Batches(spec);
  const run = (inputs: Input[]): Promise<Result> => program.run(inputs.flatMap(({ line }) => line ?? []));
  let acknowledged: Promise<unknown> = Promise.resolve();
  const { failed, fail } = alarm();

  /** The next batch need not wait for this one's outputs. The source's window bounds how far we get ahead. */
  function acknowledgeAfter<T>(sending: Promise<T>, acknowledge: (sent: T) => unknown): void {
    acknowledged = Promise.all([sending, acknowledged]).then(([sent]) => acknowledge(sent));
    acknowledged.catch(fail);
  }

  function reply({ inputs, metadata }: Batch, { outputs, records }: Result): void {
    const isRefusal = !plumbing.hasErrorStore && records.length > 0;
    const bytes = joinLines(isRefusal ? records : outputs);
    acknowledgeAfter(postRecords(records, metadata), ([refused]) => {
      if (refused) throw refused.error;
      inputs[0]?.delivery.acknowledge({ ...metadata, bytes, failure: isRefusal ? 'refused' : undefined });
    });
  }

  function forward(
    { inputs, metadata }: Batch,
    outputs: WireMessage['bytes'][],
    records: Buffer[] = [],
  ): void {
    const sent = to?.post(outputs.map((bytes) => ({ ...metadata, bytes }))) ?? [];
    acknowledgeAfter(Promise.all([sent, postRecords(records, metadata)]), async (each) => {
      const refused = each.flat();
      const [first] = refused;
      const culprits = first ? await sourcesOf(refused, inputs) : [];
      for (const input of inputs) if (!culprits.includes(input)) input.delivery.acknowledge();
      if (first && culprits.length === 0) throw first.error;
      if (first) for (const input of culprits) await giveUp(input, reasonFor(first.error));
    });
  }

  /** Properties such as the content type and the expiry are not a record's. */
  function postRecords(records: Buffer[], { key, headers }: Metadata): Promise<Refused[]> {
    return errors.post(records.map((bytes) => ({ ...metadataFor({ key, headers }, errors.traits), bytes })));
  }

  function publish(batch: Batch, result: Result): void {
    // The text `null` that was read beside tombstones was not one, and must not come out as one.
    const isNullText = source.tombstones && batch.inputs.some(({ line }) => line?.equals(NULL_MESSAGE));
    const isTombstone = (bytes: Buffer) => to?.traits.tombstones && !isNullText && bytes.equals(NULL_MESSAGE);
    const outputs = result.outputs.map((bytes) => (isTombstone(bytes) ? null : bytes));
    forward(batch, outputs, result.records);
  }

  const pass = to ? publish : reply;

  /** A program has nothing to do with a tombstone, or with a blank message that is there for its key or headers. */
  function bypass(batch: Batch): void {
    const hasMetadata = Object.keys(batch.metadata).length > 0;
    const messages = batch.inputs
      .map(({ delivery }) => delivery)
      .filter(({ bytes }) => hasMetadata || !bytes);
    forward(
      batch,
      messages.map((each) => (to?.traits.tombstones ? each.bytes : bodyOf(each))),
    );
  }

  /** The inputs that lead to outputs as long as the refused ones. All of them, if smaller batches do not tell. */
  async function sourcesOf(refused: Refused[], inputs: Input[]): Promise<Input[]> {
    if (inputs.length <= 1) return inputs;
    const shortest = refused.reduce(
      (least, { message }) => Math.min(least, bodyOf(message).length),
      Infinity,
    );
    const found: Input[] = [];
    for (const half of halves(inputs)) {
      const { outputs, records } = await run(half);
      if ([...outputs, ...records].some(({ length }) => length >= shortest))
        found.push(...(await sourcesOf(refused, half)));
    }
    return found.length > 0 ? found : inputs;
  }

  async function giveUp({ line, delivery, metadata }: Input, reason: string): Promise<void> {
    if (!plumbing.hasErrorStore)
      throw new ProgramFailure(
        `${reason}\n  The message that does this was left with the broker. To set such messages aside, add --errors URL.`,
      );
    await setAside(plumbing, line ?? bodyOf(delivery), reason, metadata);
    delivery.acknowledge();
  }

  /** Splits a batch that fails, until the message that does it is alone. */
  async function work(batch: Batch): Promise<void> {
    const { inputs } = batch;
    const [first] = inputs;
    if (!first?.line) return bypass(batch);
    const unfit = inputs.map(({ line }) => line && whyNoLine(line)).find(Boolean);
    const result: Result = unfit ? { outputs: [], records: [], failure: unfit } : await run(inputs);
    const { failure } = result;
    if (failure === undefined) return pass(batch, result);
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
    if (!to) return reply(batch, { outputs: [], records: [recordOf(spec.contract, first.line, failure)] });
    await giveUp(first, failure);
  }

  async function workAll(): Promise<void> {
    for (let come = await plumbing.next(); come.length > 0; come = await plumbing.next()) {
      for (const batch of batchesOf(come, to ? batchSize : 1, (each) =>
        metadataFor(each, to?.traits ?? source),
      ))
        if (!plumbing.isStopping()) await work(batch);
    }
    await acknowledged;
    const last = await program.end();
    if (last) pass({ inputs: [], metadata: {} }, last);
    if (last?.failure) throw new ProgramFailure(last.failure);
  }

  await Promise.race([failed, workAll().finally(() => acknowledged)]);
}

function batchesOf(inputs: Input[], most: number, carried: (metadata: Metadata) => Metadata): Batch[] {
  const batches: Batch[] = [];
  for (const input of inputs) {
    const [last, metadata] = [batches.at(-1), carried(input.metadata)];
    const isAlike = !last?.inputs[0]?.line === !input.line && isDeepStrictEqual(last?.metadata, metadata);
    if (last && last.inputs.length < most && isAlike) last.inputs.push(input);
    else batches.push({ inputs: [input], metadata });
  }
  return batches;
}
