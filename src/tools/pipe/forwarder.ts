import { joinLines } from '../../core/json/lines.ts';
import { bodyOf, NULL_MESSAGE, type WireMessage } from '../../io/transports/wire-message.ts';
import type { Result } from './batches.ts';
import { reasonFor, sendToErrorStore, withReason } from './error-store.ts';
import { type Metadata, metadataFor } from './metadata.ts';
import { halves, type Refused } from './outbox.ts';
import { type Input, type Plumbing, ProgramFailure } from './plumbing.ts';

/** An output can be traced only to its batch, so all inputs in a batch must share one key, headers and properties. */
export interface Batch {
  inputs: Input[];
  metadata: Metadata;
}

/**
 * Sends each batch's results on, and acknowledges the batch once they are delivered. The next batch need not wait:
 * the source's limit on unacknowledged messages bounds how far the program gets ahead.
 */
export class Forwarder {
  /** Resolves once every batch so far has been acknowledged. */
  acknowledged: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly plumbing: Plumbing,
    private readonly run: (inputs: Input[]) => Promise<Result>,
    private readonly fail: (error: unknown) => void,
  ) {}

  forward(batch: Batch, result: Result): void {
    const { source, to } = this.plumbing;
    // If the source has real tombstones, an input of the text `null` was not one, and must not come out as one.
    const isNullText = source.tombstones && batch.inputs.some(({ line }) => line?.equals(NULL_MESSAGE));
    const makesTombstones = to?.traits.tombstones && !isNullText;
    const bodies = result.outputs.map((each) => (makesTombstones && each.equals(NULL_MESSAGE) ? null : each));
    if (to) this.send(batch, bodies, result.records);
    else this.reply(batch, result);
  }

  /** Forwards what bypasses the program: tombstones, and blank messages, which are kept only if they have metadata. */
  forwardUnchanged(batch: Batch): void {
    const hasMetadata = Object.keys(batch.metadata).length > 0;
    const tombstone = this.plumbing.to?.traits.tombstones ? null : NULL_MESSAGE;
    const bodies = batch.inputs
      .filter(({ delivery }) => hasMetadata || delivery.bytes === null)
      .map(({ delivery }) => delivery.bytes ?? tombstone);
    this.send(batch, bodies, []);
  }

  /** Moves a message to the error store. If there is no store, throws, which ends the pipe. */
  async giveUp({ line, delivery, metadata }: Input, reason: string): Promise<void> {
    if (!this.plumbing.hasErrorStore)
      throw new ProgramFailure(
        `${reason}\n  The message that does this was left with the broker. To set such messages aside, add --errors URL.`,
      );
    await sendToErrorStore(this.plumbing, line ?? bodyOf(delivery), reason, metadata);
    delivery.acknowledge();
  }

  private send({ inputs, metadata }: Batch, bodies: WireMessage['bytes'][], records: Buffer[]): void {
    const outputs = bodies.map((bytes) => ({ ...metadata, bytes }));
    const posts = [this.plumbing.to?.post(outputs) ?? [], this.postRecords(records, metadata)];
    this.inTurn(Promise.all(posts), async (refusals) => {
      const refused = refusals.flat();
      const [first] = refused;
      const culprits = first ? await this.inputsBehind(refused, inputs) : [];
      for (const input of inputs) if (!culprits.includes(input)) input.delivery.acknowledge();
      if (!first) return;
      // Output that a reused process writes as it exits has no input to blame.
      if (culprits.length === 0) throw first.error;
      for (const input of culprits) await this.giveUp(input, reasonFor(first.error));
    });
  }

  private reply({ inputs: [input], metadata }: Batch, { outputs, records }: Result): void {
    const isRefusal = !this.plumbing.hasErrorStore && records.length > 0;
    const bytes = joinLines(isRefusal ? records : outputs);
    this.inTurn(this.postRecords(records, metadata), ([refused]) => {
      if (refused) throw refused.error;
      input?.delivery.acknowledge({ ...metadata, bytes, failure: isRefusal ? 'refused' : undefined });
    });
  }

  /** Drops the properties: the input's content type and expiry do not apply to an error record. */
  private postRecords(records: Buffer[], { key, headers }: Metadata): Promise<Refused[]> {
    const { errors, spec } = this.plumbing;
    const labels = { key, headers: withReason(spec.contract, headers, 'the program refused it') };
    const metadata = metadataFor(labels, errors.traits);
    return errors.post(records.map((bytes) => ({ ...metadata, bytes })));
  }

  private inTurn<T>(sending: Promise<T>, acknowledge: (sent: T) => unknown): void {
    this.acknowledged = Promise.all([sending, this.acknowledged]).then(([sent]) => acknowledge(sent));
    this.acknowledged.catch(this.fail);
  }

  /**
   * Bisects to find the inputs whose outputs are as long as the refused ones. Blames them all if no half reproduces
   * that.
   */
  private async inputsBehind(refused: Refused[], inputs: Input[]): Promise<Input[]> {
    if (inputs.length <= 1) return inputs;
    const shortest = refused.map(({ message }) => bodyOf(message).length).reduce((a, b) => Math.min(a, b));
    const found: Input[] = [];
    for (const half of halves(inputs)) {
      const { outputs, records, failure } = await this.run(half);
      if (failure !== undefined || [...outputs, ...records].some(({ length }) => length >= shortest))
        found.push(...(await this.inputsBehind(refused, half)));
    }
    return found.length > 0 ? found : inputs;
  }
}
