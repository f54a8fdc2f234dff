import type { Contract } from '../../contract/contract.ts';
import type { SchemaNode } from '../../contract/schema/node.ts';
import { changeable } from '../../judge/pairing/identity.ts';
import { fingerprinter } from './indexed/fingerprint.ts';
import { FreeTree } from './indexed/free-tree.ts';
import type { BlockIndex } from './indexed/index-ring.ts';
import { type JsonIndex, Kind } from './indexed/json-index.ts';
import { LineIndexer } from './indexed/line-indexer.ts';
import { ruleTest } from './indexed/rule-test.ts';
import { Sameness } from './indexed/sameness.ts';
import { fitsIndexed, unlessTooLong } from './indexed/schema-test.ts';
import { leftToTest } from './left-to-test.ts';
import { FLAGS } from './screen.ts';

const [COMMA, CLOSING_BRACE] = [0x2c, 0x7d];

/** A valid message that was sent. */
export interface Candidate {
  bytes: Buffer;
  flags: number;
  /** Where screening has left its index. */
  block: BlockIndex | undefined;
  root: number;
  /** Worked out when first needed. `null` if the message cannot be indexed. */
  fingerprint: number | null | undefined;
}

/**
 * Clears the outputs that are plainly right, without parsing them. Each "true" is certain, and "false" only means that
 * the usual checks must decide. A line is indexed when it is first needed, so a mere copy never is.
 */
export class QuickJudge {
  /** Whether the output is another value than the input that it was last found to come from. */
  isWritten = false;
  /** Whether it needs the checks of spelling and of tombstones. */
  private isInDoubt = false;
  private output: Buffer = Buffer.alloc(0);
  /** `null` if the output cannot be indexed. */
  private received: JsonIndex | null | undefined;
  private outputFingerprint: number | undefined;
  /** The input that was last indexed here. */
  private input: { bytes: Buffer; line: JsonIndex | undefined } | undefined;
  private readonly indexers = {
    input: new LineIndexer(),
    output: new LineIndexer(),
    outputs: new LineIndexer(),
  };
  private readonly free: FreeTree;
  private readonly fingerprintOfInput: (line: JsonIndex) => number;
  private readonly fingerprintOfOutput: (line: JsonIndex) => number;
  private readonly sameness: Sameness;
  private readonly outputSchema: SchemaNode;
  private readonly rulesHold: ReturnType<typeof ruleTest>;

  constructor(private readonly contract: Contract) {
    this.free = new FreeTree(changeable(contract));
    this.fingerprintOfInput = fingerprinter(contract, this.free, 'input');
    this.fingerprintOfOutput = fingerprinter(contract, this.free, 'output');
    this.sameness = new Sameness(contract, this.free);
    this.outputSchema = leftToTest(contract.output, contract.input, this.free);
    this.rulesHold = ruleTest(contract);
  }

  /** Names the output that the next questions are about. */
  turnTo(output: Buffer): void {
    this.output = output;
    this.received = this.outputFingerprint = undefined;
  }

  /** Whether the output has all of this input that must pass through. */
  comesFrom(input: Candidate): boolean {
    const { sameness } = this;
    const { bytes, flags } = input;
    const isIdle = (flags & FLAGS.idle) !== 0;
    const hasCarries = this.contract.carries.length > 0;
    this.isWritten = this.isInDoubt = false;
    if (this.isCopyOf(bytes) && (isIdle || !hasCarries)) return true;
    const received = this.indexOutput();
    if (!received) return false;
    if (!isIdle && !hasCarries && !this.free.isFree && this.onlyAddsTo(bytes)) {
      if (!sameness.holdsAfter(bytes.length, received)) return false;
    } else {
      const sent = this.indexInput(input);
      if (!sent || !sameness.holds(sent, received, isIdle)) return false;
      this.isInDoubt = ((sent.kind(sent.root) | received.kind(received.root)) & Kind.Null) !== 0;
    }
    this.isInDoubt ||= sameness.isSpellingInDoubt;
    this.isWritten = sameness.isWritten;
    return true;
  }

  /** A cheap test to put before `comesFrom`, for an input that is one of many. */
  mayComeFrom(input: Candidate): boolean {
    const received = this.indexOutput();
    if (!received) return this.isCopyOf(input.bytes);
    // The fingerprints of an idle input and its output differ if the contract carries anything.
    if (input.flags & FLAGS.idle && this.contract.carries.length > 0) return true;
    this.outputFingerprint ??= this.fingerprintOfOutput(received);
    if (input.fingerprint === undefined) {
      const sent = this.indexInput(input);
      input.fingerprint = sent ? this.fingerprintOfInput(sent) : null;
    }
    return input.fingerprint === null
      ? this.isCopyOf(input.bytes)
      : input.fingerprint === this.outputFingerprint;
  }

  /** After `comesFrom`: whether the output fits its schema, and is spelt as it should be. */
  conforms(): boolean {
    if (this.isInDoubt) return false;
    if (!this.isWritten && this.contract.input === this.contract.output) return true;
    const received = this.indexOutput();
    return received !== null && unlessTooLong(() => fitsIndexed(this.outputSchema, received)) === true;
  }

  /** Whether the rules hold, with the output as the input's only one. */
  keepsRules(input: Candidate): boolean {
    const received = this.indexOutput();
    const sent = received && this.indexInput(input);
    return sent ? this.rulesHold(sent, received, [received.root]) : false;
  }

  /** Whether the rules hold for an input and all its outputs. */
  keepsRulesWith(input: Candidate, outputs: Buffer[]): boolean {
    const items = outputs.flatMap((bytes) => [Buffer.from(','), bytes]).slice(1);
    const list = this.indexers.outputs.read(Buffer.concat([Buffer.from('['), ...items, Buffer.from(']')]));
    const sent = list?.childCount(list.root) === outputs.length && this.indexInput(input);
    if (!list || !sent) return false;
    return this.rulesHold(
      sent,
      list,
      outputs.map((_, at) => list.child(list.root, at)),
    );
  }

  private isCopyOf(input: Buffer): boolean {
    return input.length === this.output.length && input.equals(this.output);
  }

  /** Most stages that keep the spelling add their fields at the end. */
  private onlyAddsTo(input: Buffer): boolean {
    const last = input.length - 1;
    const { output } = this;
    const goesOn = input[last] === CLOSING_BRACE && output.length > last && output[last] === COMMA;
    return goesOn && input.compare(output, 0, last, 0, last) === 0;
  }

  private indexOutput(): JsonIndex | null {
    if (this.received === undefined) this.received = this.indexers.output.read(this.output) ?? null;
    return this.received;
  }

  private indexInput({ bytes, block, root }: Candidate): JsonIndex | undefined {
    const kept = block?.lineAt(root);
    if (kept) return kept;
    if (bytes !== this.input?.bytes) this.input = { bytes, line: this.indexers.input.read(bytes) };
    return this.input.line;
  }
}
