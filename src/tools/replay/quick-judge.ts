import type { Contract } from '../../contract/contract.ts';
import type { SchemaNode } from '../../contract/schema/node.ts';
import { changeable } from '../../judge/pairing/identity.ts';
import { fingerprintOf } from './indexed/fingerprint.ts';
import { FreeTree } from './indexed/free-tree.ts';
import { JsonIndex, Kind, ROOT } from './indexed/json-index.ts';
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
  private isOutputIndexed: boolean | undefined;
  private outputFingerprint: number | undefined;
  private input: Buffer | undefined;
  private isInputIndexed = false;
  private readonly outputLists = new JsonIndex();
  private readonly free: FreeTree;
  private readonly sameness: Sameness;
  private readonly outputSchema: SchemaNode;
  private readonly rulesHold: ReturnType<typeof ruleTest>;

  constructor(private readonly contract: Contract) {
    this.free = new FreeTree(changeable(contract));
    this.sameness = new Sameness(contract, this.free);
    this.outputSchema = leftToTest(contract.output, contract.input, this.free);
    this.rulesHold = ruleTest(contract);
  }

  /** Names the output that the next questions are about. */
  turnTo(output: Buffer): void {
    this.output = output;
    this.isOutputIndexed = this.outputFingerprint = undefined;
  }

  /** Whether the output has all of this input that must pass through. */
  comesFrom({ bytes, flags }: Candidate): boolean {
    const { sameness } = this;
    const [isIdle, hasCarries] = [(flags & FLAGS.idle) !== 0, this.contract.carries.length > 0];
    this.isWritten = this.isInDoubt = false;
    if (this.isCopyOf(bytes) && (isIdle || !hasCarries)) return true;
    if (!this.indexOutput()) return false;
    if (!isIdle && !hasCarries && !this.free.isFree && this.onlyAddsTo(bytes)) {
      if (!sameness.holdsAfter(bytes.length)) return false;
    } else {
      if (!this.indexInput(bytes) || !sameness.holds(isIdle)) return false;
      this.isInDoubt = ((sameness.sent.kind(ROOT) | sameness.received.kind(ROOT)) & Kind.Null) !== 0;
    }
    this.isInDoubt ||= sameness.isSpellingInDoubt;
    this.isWritten = sameness.isWritten;
    return true;
  }

  /** A cheap test to put before `comesFrom`, for an input that is one of many. */
  mayComeFrom(input: Candidate): boolean {
    const { sameness, free } = this;
    const { carries } = this.contract;
    if (this.isCopyOf(input.bytes)) return true;
    if (!this.indexOutput()) return false;
    // The fingerprints of an idle input and its output differ if the contract carries anything.
    if (input.flags & FLAGS.idle && carries.length > 0) return true;
    this.outputFingerprint ??= fingerprintOf(sameness.received, free, carries, 'to');
    if (input.fingerprint === undefined)
      input.fingerprint = this.indexInput(input.bytes)
        ? fingerprintOf(sameness.sent, free, carries, 'from')
        : null;
    return input.fingerprint === this.outputFingerprint;
  }

  /** After `comesFrom`: whether the output fits its schema, and is spelt as it should be. */
  conforms(): boolean {
    const { received } = this.sameness;
    if (this.isInDoubt) return false;
    if (!this.isWritten && this.contract.input === this.contract.output) return true;
    return this.indexOutput() && unlessTooLong(() => fitsIndexed(this.outputSchema, received)) === true;
  }

  /** Whether the rules hold, with the output as the input's only one. */
  keepsRules(input: Buffer): boolean {
    const { sent, received } = this.sameness;
    return this.indexOutput() && this.indexInput(input) && this.rulesHold(sent, received, [ROOT]);
  }

  /** Whether the rules hold for an input and all its outputs. */
  keepsRulesWith(input: Buffer, outputs: Buffer[]): boolean {
    const list = this.outputLists;
    const items = outputs.flatMap((bytes) => [Buffer.from(','), bytes]).slice(1);
    if (!list.read(Buffer.concat([Buffer.from('['), ...items, Buffer.from(']')]))) return false;
    if (list.childCount(ROOT) !== outputs.length || !this.indexInput(input)) return false;
    const nodes = outputs.map((_, at) => list.child(ROOT, at));
    return this.rulesHold(this.sameness.sent, list, nodes);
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

  private indexOutput(): boolean {
    return (this.isOutputIndexed ??= this.sameness.received.read(this.output));
  }

  private indexInput(input: Buffer): boolean {
    if (input !== this.input) this.isInputIndexed = this.sameness.sent.read(input);
    this.input = input;
    return this.isInputIndexed;
  }
}
