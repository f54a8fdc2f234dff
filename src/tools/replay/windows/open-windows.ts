import { FOREVER } from '../../../contract/aggregates/aggregation.ts';
import type { Finding } from '../../../core/finding.ts';
import type { Message } from '../../../core/message.ts';
import { type Event, eventsOf, type History } from '../../../core/script/history.ts';
import { takeRecord } from '../../../judge/pairing/original.ts';
import { arrivalOf, type Windowed } from '../../../judge/windows/arrival.ts';
import { type Audit, audit } from '../../../judge/windows/audit.ts';
import { checkLateStore } from '../../../judge/windows/check-late-store.ts';
import { checkAudited, findingOf } from '../../../judge/windows/check-windows.ts';
import { endsClosed } from '../../../judge/windows/ending.ts';
import { nameOf, type Window } from '../../../judge/windows/ledger.ts';
import { readPane, streamOf } from '../../../judge/windows/pane.ts';
import { isTooCostly } from './audit-cost.ts';

/** In messages: how many are held before the first audit, and at most. */
export const HELD = { atFirst: 20_000, atMost: 500_000 };
/** A stage may work out of order, so the last part of the input that it has reached is left for the next audit. */
export const TRUSTED_SHARE = 0.9;

/**
 * Judges the windows of a run that is too long to keep in memory. It keeps events back to the oldest window that
 * is open or still lacks a pane, audits them from time to time, and forgets the rest. It stops at the first fault.
 */
export class OpenWindows {
  /**
   * The first fault, and the messages to reproduce it: its window's events, and what had moved the watermark
   * before each.
   */
  found?: { finding: Finding; messages: Message[] };
  /** Why judging stopped without a verdict. */
  doubt?: string;
  /** The message with the latest time so far. */
  latest?: Message;
  hasSeenLate = false;
  /** Windows closed by this watermark have been judged already, and some of their events may be forgotten. */
  judgedUpTo = -FOREVER;
  private latestTime = -FOREVER;
  private history: History = { events: [], log: [], caveats: [] };
  private held = 0;
  /** The oldest window that lacked a pane when the limit was reached. If that pane never comes, it is a fault. */
  private unpaid?: { name: string; evidence: OpenWindows['found'] };
  private nextAudit: number;

  constructor(
    private readonly contract: Windowed,
    private readonly limits = HELD,
  ) {
    this.nextAudit = limits.atFirst;
  }

  get isJudging(): boolean {
    return !this.found && !this.doubt;
  }

  add(event: Event): void {
    if (event.type === 'sent') {
      const arrival = arrivalOf(this.contract, event.message);
      if (arrival.is === 'doubt' && !this.found)
        this.doubt ??= `${arrival.why}, as at ${event.message.origin}`;
      if ('time' in arrival && arrival.time > this.latestTime)
        [this.latest, this.latestTime] = [event.message, arrival.time];
      this.held++;
    }
    if (this.unpaid && event.type === 'received') {
      const pane = readPane(event.message, this.contract.aggregation, 0);
      if (typeof pane !== 'string' && nameOf(pane.key, pane) === this.unpaid.name) this.unpaid = undefined;
    }
    if (this.isJudging) this.history.events.push(event);
  }

  /** Audits what is held, if there is enough of it. */
  review(): void {
    const { atFirst, atMost } = this.limits;
    const result = this.held >= this.nextAudit ? this.audited(true) : undefined;
    if (result) {
      this.found = this.evidenceOf(this.retire(result));
      this.nextAudit = Math.min(Math.max(atFirst, 3 * this.held), atMost + 1);
      if (!this.found && this.held > atMost * TRUSTED_SHARE) this.giveUp(result);
    }
    if (!this.isJudging) this.history.events = [];
  }

  /** The run has ended well. */
  finish(): void {
    this.found ??= this.unpaid?.evidence;
    const result = this.audited(false);
    if (!result) return;
    const isClosed = endsClosed(this.contract);
    const discrepancies = result.discrepancies
      .filter(
        ({ kind, window, dueSince }) =>
          kind !== 'missing' || (!this.isJudged(window) && (isClosed || dueSince !== result.ledger.endAt)),
      )
      .slice(0, 1);
    this.found = this.evidenceOf(checkAudited({ ...result, discrepancies }, this.history, this.contract)[0]);
  }

  private giveUp(result: Audit): void {
    this.doubt = `the windows that were open or without their panes reached back over ${this.held} messages, which is too many to hold: replay at most ${this.limits.atMost} at a time`;
    const missing = result.discrepancies.find(
      ({ kind, window }) => kind === 'missing' && !this.isJudged(window),
    );
    this.unpaid = missing && {
      name: nameOf(missing.window.key, missing.window),
      evidence: this.evidenceOf(findingOf(missing, result, this.contract)),
    };
  }

  private audited(isOpen: boolean): Audit | undefined {
    if (this.isJudging && isTooCostly(this.history, this.contract))
      this.doubt =
        'a window has too many events and early panes to hold each pane against them: replay less at a time';
    if (!this.isJudging) return undefined;
    const result = audit(this.history, this.contract, { isOpen });
    this.hasSeenLate ||= result.ledger.events.some(({ isLate }) => isLate);
    return result;
  }

  private isJudged({ end }: Window): boolean {
    return end + this.contract.aggregation.lateness <= this.judgedUpTo;
  }

  /** Forgets the windows that are closed and have their panes. If one is wrong, returns the finding instead. */
  private retire(result: Audit): Finding | undefined {
    const { contract, history } = this;
    const { ledger, panes, discrepancies, strays } = result;
    if (strays.length + panes.unreadable.length > 0)
      return checkAudited({ ...result, discrepancies: [] }, history, contract, { isOpen: true })[0];
    const [misstored] = checkLateStore(history, ledger, contract.aggregation, true);
    if (misstored) return misstored;
    let reached = 0;
    for (const name of panes.byWindow.keys())
      reached = Math.max(reached, ledger.windows.get(name)?.bornAt ?? 0);
    let cut = Math.floor(reached * TRUSTED_SHARE);
    const wrong = discrepancies.find(({ kind, window }) => kind !== 'missing' && window.closedAt < cut);
    if (wrong) return findingOf(wrong, result, contract);
    for (const { window } of discrepancies) if (!this.isJudged(window)) cut = Math.min(cut, window.closedAt);

    // A session window is finished only when the last window that it merged into is.
    const open = new Set<Window>();
    const done = new Set<Message>();
    let [from, judgedUpTo] = [cut, this.judgedUpTo];
    for (const [name, window] of [...ledger.windows].reverse()) {
      if (open.has(window) || (window.mergedAt === Infinity && window.closedAt >= cut)) {
        for (const parent of window.parents) open.add(parent);
        from = Math.min(from, window.bornAt);
        continue;
      }
      for (const { message } of panes.byWindow.get(name) ?? []) done.add(message);
      const closing = window.end + contract.aggregation.lateness;
      if (closing > judgedUpTo) judgedUpTo = closing;
    }
    const records = new Set(eventsOf(history, 'stored'));
    for (const { at, message, droppedFrom, countedIn } of contract.aggregation.tooLate === 'store'
      ? ledger.events
      : []) {
      if (at >= from || droppedFrom.length === 0) continue;
      if (!takeRecord(records, message) && countedIn === 0) from = at;
    }
    const stream = streamOf(history);
    // Keep the message that last moved the watermark, so that the next audit starts from the same watermark.
    const mover = moversBefore(contract, stream.slice(0, from + 1)).at(-1);
    let at = 0;
    history.events = history.events.filter((event) => {
      if (event.type === 'sent') return at++ >= from || event.message === mover;
      return event.type === 'stored'
        ? records.has(event)
        : event.type === 'received' && !done.has(event.message);
    });
    [this.held, this.judgedUpTo] = [stream.length - from, judgedUpTo];
    return undefined;
  }

  private evidenceOf(finding: Finding | undefined): OpenWindows['found'] {
    if (!finding) return undefined;
    const stream = streamOf(this.history);
    const suspects = new Set(finding.suspects);
    const movers = moversBefore(this.contract, stream);
    const needed = new Set(
      stream.flatMap((message, at) => (suspects.has(message) ? [message, movers[at]] : [])),
    );
    return { finding, messages: stream.filter((message) => needed.has(message)) };
  }
}

/** For each message, the one that had last moved the watermark. */
function moversBefore(contract: Windowed, stream: Message[]): (Message | undefined)[] {
  const { watermark } = contract.aggregation;
  const moving = watermark && ('delay' in watermark ? 'event' : 'watermark');
  let [mover, time]: [Message | undefined, bigint] = [undefined, -FOREVER];
  return stream.map((message) => {
    const [before, arrival] = [mover, arrivalOf(contract, message)];
    if (arrival.is === moving && arrival.time > time) [mover, time] = [message, arrival.time];
    return before;
  });
}
