import { FOREVER, hasRows, type Nanos } from '../../../contract/aggregates/aggregation.ts';
import { isValidInput } from '../../../contract/validity.ts';
import { type Message, messageFromBytes } from '../../../core/message.ts';
import type { Event } from '../../../core/script/history.ts';
import { holdsOriginal } from '../../../judge/pairing/original.ts';
import { isBystander, type Windowed } from '../../../judge/windows/arrival.ts';
import { earlier } from '../../../judge/windows/event-time.ts';
import { readPane } from '../../../judge/windows/pane.ts';
import { NONE } from '../indexed/json-index.ts';
import { LineIndexer } from '../indexed/line-indexer.ts';
import { Column, FLAGS, type Screened } from '../screen.ts';
import { EventReader } from './event-reader.ts';
import { HELD, OpenWindows, TRUSTED_SHARE } from './open-windows.ts';
import { Tally } from './tally.ts';
import type { WindowTally } from './window-tally.ts';

/** Screened lines that were sent together. */
export interface Block extends Pick<Screened, 'rows' | 'index'> {
  bytes: Buffer;
  /** Of a line, by its number within the block. */
  originOf(line: number): string;
}

/** A block, with how things stood before it and what came out after it. */
interface Round {
  block: Block;
  /** The position of its first message. */
  at: number;
  watermark: Nanos;
  /** The message that had last moved the watermark. */
  mover: Message | undefined;
  /** Each pane with its window, and each error record with the position of its event. */
  answers: { event: Event; window?: WindowTally; at?: number }[];
}

export function messageIn(block: Block, number: number): Message {
  const line = block.rows[number * Column.Width + Column.Line] as number;
  return messageFromBytes(bytesIn(block, number), block.originOf(line));
}

function bytesIn({ bytes, rows }: Block, number: number): Buffer {
  const end = number * Column.Width + Column.End;
  return bytes.subarray(number === 0 ? 0 : (rows[end - Column.Width] as number) + 1, rows[end]);
}

/**
 * Judges the windows of a replay. While the stage gives just the panes that a running tally expects, no event is parsed.
 * At the first surprise, which need not be a fault, the audit takes over, from the oldest window that is not long settled.
 */
export class ReplayedWindows {
  /** It has the verdict, and finds nothing until it takes over. */
  readonly audit: OpenWindows;
  private isTallying: boolean;
  private readonly tally: Tally;
  private readonly reader: EventReader;
  private readonly indexer = new LineIndexer();
  private rounds: Round[] = [];
  private sent = 0;
  private nextReview: number;
  private judgedUpTo = -FOREVER;
  private mover?: Message;
  private youngest?: Message;
  private youngestTime = -FOREVER;
  /** The events that came too late, and have yet to show in the error store. */
  private readonly unstored = new Set<{ message: Message; at: number }>();

  constructor(
    private readonly contract: Windowed,
    private readonly limits = HELD,
  ) {
    this.audit = new OpenWindows(contract, limits);
    this.tally = new Tally(contract.aggregation);
    this.reader = new EventReader(contract.aggregation);
    this.nextReview = limits.atFirst;
    this.isTallying = contract.preamble.length === 0 && !hasRows(contract.aggregation);
    for (const message of contract.preamble) this.audit.add({ type: 'sent', stage: 0, message });
  }

  get hasSeenLate(): boolean {
    return this.tally.hasSeenLate || this.audit.hasSeenLate;
  }

  /** The message with the latest time so far. */
  get latest(): Message | undefined {
    return this.audit.latest ?? this.youngest;
  }

  send(block: Block): void {
    if (!this.isTallying) return void this.auditAll(block);
    this.rounds.push({
      block,
      at: this.sent,
      watermark: this.tally.watermark,
      mover: this.mover,
      answers: [],
    });
    if (!this.tallyAll(block)) this.handOver();
  }

  /** Takes an output or an error record. */
  receive(event: Event): void {
    const answers = this.rounds.at(-1)?.answers;
    if (answers && event.type === 'stored') {
      for (const late of this.unstored)
        if (holdsOriginal(event, late.message) && this.unstored.delete(late))
          return void answers.push({ event, at: late.at });
    } else if (answers && event.type === 'received') {
      const { contract } = this;
      const pane = readPane(event.message, contract.aggregation, this.sent);
      const hasPassedThrough =
        typeof pane === 'string' &&
        isBystander(contract, event.message.value) &&
        isValidInput(contract, event.message);
      if (hasPassedThrough) return;
      const window = typeof pane === 'string' ? undefined : this.tally.settle(pane);
      if (window) return void answers.push({ event, window });
    }
    this.handOver();
    this.audit.add(event);
  }

  /** Forgets what is settled, if enough is held. */
  review(): void {
    if (this.isTallying && this.sent >= this.nextReview) this.forgetSettled();
    this.audit.review();
  }

  endInput(): void {
    this.tally.endInput();
  }

  /** The run has ended well. */
  finish(): void {
    if (this.isTallying && this.tally.unsettled().length + this.unstored.size === 0) return;
    this.handOver();
    this.audit.finish();
  }

  /** Gives false at a message that only the audit can place. */
  private tallyAll(block: Block): boolean {
    const { reader, tally } = this;
    const { watermark, tooLate } = this.contract.aggregation;
    const delay = watermark && 'delay' in watermark ? watermark.delay : undefined;
    const { rows, index } = block;
    let [mover, youngest] = [NONE, NONE];
    for (let number = 0, row = 0; row < rows.length; number++, row += Column.Width, this.sent++) {
      const line =
        index?.lineAt(rows[row + Column.Root] as number) ?? this.indexer.read(bytesIn(block, number));
      if (!line) return false;
      reader.line = line;
      const flags = rows[row + Column.Flags] as number;
      const time = flags & FLAGS.control ? reader.watermark : flags & FLAGS.idle ? undefined : reader.time;
      if (!(flags & (FLAGS.control | FLAGS.idle))) {
        const { key } = reader;
        if (key === undefined || time === undefined) return false;
        const fate = tally.add(this.sent, key, time, reader.value, reader.item);
        if (fate === 'lost') return false;
        if (fate === 'dropped' && tooLate === 'store')
          this.unstored.add({ message: messageIn(block, number), at: this.sent });
      }
      if (time === undefined) continue;
      if (time > this.youngestTime) {
        this.youngestTime = time;
        youngest = number;
      }
      const mark = flags & FLAGS.control ? time : delay === undefined ? undefined : time - delay;
      if (mark !== undefined && mark > tally.watermark) {
        tally.watermark = mark;
        mover = number;
      }
    }
    if (mover !== NONE) this.mover = messageIn(block, mover);
    if (youngest !== NONE) this.youngest = messageIn(block, youngest);
    return true;
  }

  /** Leaves what the audit would hold, had it judged the run so far. */
  private forgetSettled(): void {
    const { rounds, tally, limits } = this;
    const oldest = (rounds[0] as Round).at;
    const cut = oldest + TRUSTED_SHARE * Math.max(0, tally.reached - oldest);
    const trusted = rounds.findLast(({ at }) => at <= cut) as Round;
    const unsettled = tally.unsettled();
    const upTo = unsettled.reduce((least, { closing }) => earlier(least, closing - 1n), trusted.watermark);
    if (upTo > this.judgedUpTo) this.judgedUpTo = upTo;
    const isKept = (window: WindowTally): boolean => window.closing > this.judgedUpTo;

    let from = unsettled.reduce((least, { bornAt }) => Math.min(least, bornAt), trusted.at);
    for (const { at } of this.unstored) from = Math.min(from, at);
    for (const round of rounds) {
      round.answers = round.answers.filter(({ window }) => !window || isKept(window));
      for (const { window } of round.answers) from = Math.min(from, window?.bornAt ?? from);
    }
    this.rounds = rounds.slice(rounds.findLastIndex(({ at }) => at <= from));
    const held = this.sent - (this.rounds[0] as Round).at;
    this.nextReview = this.sent + Math.min(Math.max(limits.atFirst, held), limits.atMost - held);
    if (held > limits.atMost * TRUSTED_SHARE) this.handOver();
  }

  private handOver(): void {
    const { audit, rounds } = this;
    if (!this.isTallying) return;
    [this.isTallying, this.rounds] = [false, []];
    const { mover, at: from = 0 } = rounds[0] ?? {};
    audit.judgedUpTo = this.judgedUpTo;
    if (mover) audit.add({ type: 'sent', stage: 0, message: mover });
    for (const { block, answers } of rounds) {
      this.auditAll(block);
      for (const { event, at = from } of answers) if (at >= from) audit.add(event);
    }
  }

  private auditAll(block: Block): void {
    for (let number = 0; number * Column.Width < block.rows.length; number++)
      this.audit.add({ type: 'sent', stage: 0, message: messageIn(block, number) });
  }
}
