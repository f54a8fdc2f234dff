import type { Contract } from '../../contract/contract.ts';
import { passesAny } from '../../contract/ports/envelope.ts';
import { keepsOneOrder } from '../../contract/ports/keyed-wires.ts';
import { same } from '../../core/json/differences.ts';
import { type Envelope, lazyMessage, type Message, messageFromBytes } from '../../core/message.ts';
import { checkConforms } from '../../judge/checks/conforms.ts';
import { damageDone } from '../../judge/checks/passthrough.ts';
import { checkIntegersKept, checkSpelling } from '../../judge/checks/spelling.ts';
import { identityOf, leavesNothing } from '../../judge/pairing/identity.ts';
import { type Held, Pairer } from '../../judge/pairing/pairer.ts';
import type { Backlog } from './backlog.ts';
import type { FindingsSoFar } from './findings-so-far.ts';
import { type Candidate, QuickJudge } from './quick-judge.ts';
import { FLAGS } from './screen.ts';

/** A message that is in flight, or was a moment ago. */
interface Entry extends Held<Entry>, Candidate {
  /** Its position among all that were sent. */
  serial: number;
  line: number;
  isAnswered: boolean;
  isInBacklog?: boolean;
  /** The rules held for an output as it came. */
  hasKeptRules: boolean;
  /** The outputs that the rules have yet to be put to. */
  outputs?: Message[];
}

const WINDOW = { aheadBytes: 32 * 2 ** 20, bytesPerEntry: 200, behind: 256, repeats: 3, context: 8 };
/** A budget of comparisons, topped up by each message sent, so that no stage can make the search quadratic. */
const PROBES = { perMessage: 256, most: 100_000 };

const OUTPUT_CHECKS = [checkConforms, checkSpelling, checkIntegersKept];

const isOpen = ({ isAnswered, flags }: Entry): boolean => !isAnswered || (flags & FLAGS.several) !== 0;

/**
 * Pairs a replay's outputs with a sliding window of inputs: by comparing their text, or by the pairer if that fails. An
 * output that is not clearly correct gets the same checks as in `check`: at once if its input is certain, and
 * otherwise through the backlog.
 */
export class Matcher {
  private entries: Entry[] = [];
  /** The entry after the last one that was answered. */
  private cursor = 0;
  /** How many entries have been taken off the front. */
  private dropped = 0;
  /** The serial of the first entry that the pairer has not been told of. */
  private unkeyed = 0;
  private answeredLine = 0;
  private aheadBytes = 0;
  private probes = PROBES.most;
  /** The entries that were answered last. The pairer keeps them, so that a repeat has a source. */
  private readonly recent: Entry[] = [];
  private answers = 0;
  private readonly quick: QuickJudge;
  /** Whether a rule speaks of all the outputs of a message together. */
  private readonly rulesNeedAll: boolean;
  private readonly pairer: Pairer<Entry>;
  /** Whether `when` or `keeps` may expect different results from twins: inputs that pairing cannot tell apart. */
  private readonly hasConditions: boolean;
  private readonly isOrdered: boolean;
  private readonly judgesEnvelopes: boolean;
  /** Whether equality outside `writes` is enough both to pair an output and to satisfy `passthrough`. */
  private readonly canWalk: boolean;

  constructor(
    private readonly contract: Contract,
    private readonly soFar: FindingsSoFar,
    private readonly backlog: Backlog,
    private readonly originOf: (line: number) => string,
    private readonly envelopeFor: (input: Message) => Envelope | undefined = () => undefined,
  ) {
    const { envelope } = contract;
    this.judgesEnvelopes = passesAny(envelope) || Boolean(envelope.outputKey ?? envelope.outputHeaders);
    this.quick = new QuickJudge(contract);
    this.rulesNeedAll = contract.rules.some(({ uses }) => uses.has('outputs'));
    const identity = identityOf(contract);
    this.pairer = new Pairer(identity, identity.isIdFixed || leavesNothing(contract));
    this.isOrdered = keepsOneOrder(contract);
    this.hasConditions = contract.when !== undefined || contract.keeps !== undefined;
    const isPlain = !this.hasConditions && contract.id === undefined;
    const tellsTwinsApart = identity.isIdFixed || !this.hasConditions;
    this.canWalk = contract.carries.length > 0 ? tellsTwinsApart : !leavesNothing(contract) || isPlain;
  }

  sent(bytes: Buffer, line: number, flags: number, block: Entry['block'], root: number): void {
    const serial = this.dropped + this.entries.length;
    this.entries.push({
      bytes,
      serial,
      line,
      flags,
      block,
      root,
      isAnswered: false,
      hasKeptRules: false,
      fingerprint: undefined,
      group: undefined,
    });
    this.aheadBytes += bytes.length + WINDOW.bytesPerEntry;
    this.probes = Math.min(this.probes + PROBES.perMessage, PROBES.most);
    if (this.aheadBytes > WINDOW.aheadBytes) this.advanceTo(this.cursor + 1);
  }

  /** The caller may reuse `bytes`, so whatever is kept must be copied. */
  received(bytes: Buffer, envelope?: Envelope): void {
    this.quick.turnTo(bytes);
    const found = this.canWalk ? this.search() : undefined;
    if (found && !(found.flags & FLAGS.barred) && this.quick.conforms()) {
      this.soFar.hasWritten ||= this.quick.isWritten;
      this.settle(found, bytes, envelope);
      return;
    }
    const output = messageFromBytes(Buffer.from(bytes));
    const source = found ?? this.sourceOf(output);
    if (source && isOpen(source)) {
      this.judge(source, output);
      this.settle(source, bytes, envelope);
      return;
    }
    if (this.judgesEnvelopes || envelope?.keyProblem) this.judgeEnvelope(source, { ...output, envelope });
    // A repeat, or the output of a twin that has left the window. The backlog has all such twins, and can count.
    if (source && !source.isInBacklog) {
      source.isInBacklog = true;
      this.backlog.addInput(source.bytes, source.line, true);
      this.backlog.addOutput(bytes, source.line);
    }
    this.backlog.addOutput(bytes, source?.line ?? this.answeredLine);
  }

  /** Ends the run. With `isCutShort`, returns the unanswered messages instead of counting them as lost. */
  finish(isCutShort: boolean): Message[] {
    const owed = this.entries.findIndex(
      ({ isAnswered, flags }, at) => at >= this.cursor || (!isAnswered && flags & FLAGS.owed),
    );
    this.dropped += this.entries.length;
    for (const entry of this.entries) this.pairer.forget(entry);
    const stranded = isCutShort && owed >= 0 ? this.entries.splice(owed) : [];
    for (const entry of this.entries.splice(0)) this.retire(entry, true);
    [this.cursor, this.aheadBytes] = [0, 0];
    return stranded.filter(({ isAnswered }) => !isAnswered).map((entry) => this.messageOf(entry));
  }

  /** Where an output most likely belongs: the current message of an expand, those ahead, then those overtaken. */
  private search(): Entry | undefined {
    const { entries, cursor, quick, probes: reach } = this;
    const current = entries[cursor - 1];
    if (current && current.flags & FLAGS.several && quick.comesFrom(current)) return current;
    const end = Math.min(entries.length, cursor + Math.max(2, reach));
    let next = cursor;
    while (next < end && (entries[next] as Entry).flags & FLAGS.barred) next++;
    if (next < end && quick.comesFrom(entries[next] as Entry)) return entries[next];
    // A near entry is likelier than a far one, on either side. But ahead comes first for an ordered stage, and where
    // an entry behind may rightly have been dropped.
    const looksBothWays = !this.isOrdered && current?.flags === FLAGS.owed;
    const first = Math.max(0, cursor - reach);
    let [ahead, behind] = [cursor, cursor - 1];
    let found: Entry | undefined;
    while (!found && (ahead < end || behind >= first)) {
      const isBehind =
        behind >= first && (ahead >= end || (looksBothWays && ahead - cursor >= cursor - behind));
      const at = isBehind ? behind-- : ahead++;
      const entry = entries[at] as Entry;
      if (at !== next && isOpen(entry) && this.isSource(entry)) found = entry;
    }
    const lookedAt = ahead - behind - 1;
    this.probes = Math.max(0, this.probes - lookedAt);
    return found;
  }

  private isSource(entry: Entry): boolean {
    return this.quick.mayComeFrom(entry) && this.quick.comesFrom(entry);
  }

  /** The input of an output, if that is certain. It may have been answered already. */
  private sourceOf(output: Message): Entry | undefined {
    for (const entry of this.entries.slice(Math.max(0, this.unkeyed - this.dropped)))
      if (isOpen(entry) || this.recent.includes(entry)) this.pairer.sent(entry);
    this.unkeyed = this.dropped + this.entries.length;
    const twins = this.pairer.sourcesOf(output);
    if (!twins?.areTwins || (twins.isMixed && twins.size > 1 && this.hasConditions)) return undefined;
    const reached = this.isOrdered ? this.dropped + this.cursor - 1 : 0;
    const source =
      twins.find((each) => isOpen(each) && each.serial >= reached) ?? twins.find(isOpen) ?? twins.first;
    if (isOpen(source) && this.backlog.hasNoInputs) return source;
    // An input with the same id may have left the window, so the id alone proves nothing.
    return this.isIntact(this.messageOf(source), output) ? source : undefined;
  }

  private isIntact({ value = null }: Message, output: Message): boolean {
    return damageDone(this.contract, value, output.value ?? null).length === 0;
  }

  private settle(entry: Entry, output: Buffer, envelope: Envelope | undefined): void {
    const at = entry.serial - this.dropped;
    const latest = this.entries[this.cursor - 1];
    entry.isAnswered = true;
    if (this.contract.rules.length > 0 && !(entry.flags & FLAGS.idle)) {
      const mustWait = this.rulesNeedAll && entry.flags & FLAGS.several;
      if (!mustWait && this.quick.keepsRules(entry)) entry.hasKeptRules = true;
      else (entry.outputs ??= []).push(lazyMessage(Buffer.from(output), envelope));
    }
    if (this.judgesEnvelopes || envelope?.keyProblem)
      this.judgeEnvelope(entry, lazyMessage(output, envelope));
    const slot = this.answers++ % WINDOW.repeats;
    const old = this.recent[slot];
    if (old?.group && !isOpen(old)) this.pairer.forget(old);
    this.recent[slot] = entry;
    this.answeredLine = Math.max(this.answeredLine, entry.line);
    if (at >= this.cursor) this.advanceTo(at + 1);
    else if (this.isOrdered && latest?.isAnswered && latest !== entry) {
      const late = messageFromBytes(Buffer.from(output), this.originOf(latest.line));
      this.soFar.addLate(late, [this.messageOf(entry), this.messageOf(latest)]);
    }
  }

  private advanceTo(cursor: number): void {
    for (; this.cursor < cursor; this.cursor++)
      this.aheadBytes -= (this.entries[this.cursor] as Entry).bytes.length + WINDOW.bytesPerEntry;
    // Shifting the array costs its length, so it is done only when much can go.
    const gone = this.cursor - WINDOW.behind;
    if (gone < Math.max(WINDOW.behind, this.entries.length / 8)) return;
    const answeredUpTo = this.entries.findLastIndex(({ isAnswered }, at) => at < this.cursor && isAnswered);
    this.entries.splice(0, gone).forEach((entry, at) => void this.retire(entry, at < answeredUpTo));
    this.cursor -= gone;
    this.dropped += gone;
  }

  /** An entry that may yet get an output goes to the backlog. Once overtaken, an ordered stage's may not. */
  private retire(entry: Entry, isOvertaken: boolean): void {
    const { bytes, line, flags, isAnswered, isInBacklog } = entry;
    if (entry.group) this.pairer.forget(entry);
    const isOwed = !isAnswered && (flags & FLAGS.owed) !== 0;
    if (this.contract.rules.length > 0 && !isOwed && !(flags & FLAGS.idle)) this.judgeRules(entry);
    if (isInBacklog) return;
    if (isOwed || (isOpen(entry) && !(this.isOrdered && isOvertaken && this.backlog.hasNoOutputs)))
      this.backlog.addInput(bytes, line, isOwed);
  }

  private judgeRules(entry: Entry): void {
    const { hasKeptRules, outputs = [] } = entry;
    if (outputs.length === 0 && !hasKeptRules && !this.rulesNeedAll) return;
    const isClear =
      (outputs.length === 0 && hasKeptRules) ||
      (this.rulesNeedAll &&
        this.quick.keepsRulesWith(
          entry,
          outputs.map((output) => output.bytes),
        ));
    if (isClear) this.soFar.judgedByRules++;
    else {
      const input = this.messageOf(entry);
      this.soFar.judgeRules(input, outputs, this.envelopeFor(input));
    }
  }

  private judge(entry: Entry, output: Message): void {
    const input = this.messageOf(entry);
    const isAllowed = !(entry.flags & FLAGS.barred) && this.isIntact(input, output);
    if (isAllowed && OUTPUT_CHECKS.every((check) => check(output, [input], this.contract).length === 0)) {
      this.soFar.hasWritten ||= !same(input.value, output.value);
      return;
    }
    this.soFar.judge(
      [
        { type: 'sent', stage: 0, message: input },
        { type: 'received', stage: 0, message: output },
      ],
      () => this.before(entry),
    );
  }

  private judgeEnvelope(entry: Entry | undefined, output: Message): void {
    const input = entry && this.messageOf(entry);
    this.soFar.judgeEnvelope(
      output,
      input,
      input && this.envelopeFor(input),
      entry && (() => this.before(entry)),
    );
  }

  private before({ serial }: Entry): Message[] {
    const at = serial - this.dropped;
    return this.entries.slice(Math.max(0, at - WINDOW.context), at).map((each) => this.messageOf(each));
  }

  private messageOf({ bytes, line }: Entry): Message {
    return messageFromBytes(bytes, this.originOf(line));
  }
}
