import { FOREVER, type Nanos } from '../../contract/aggregates/aggregation.ts';
import { withoutRepeats } from '../../contract/promises/repeats.ts';
import { isValidInput } from '../../contract/validity.ts';
import { valueAt } from '../../core/json/pointer.ts';
import { lazyMessage, type Message } from '../../core/message.ts';
import { eventsOf, type History } from '../../core/script/history.ts';
import { StreamWriter } from '../../generate/events/stream-writer.ts';
import type { Windowed } from '../../judge/windows/arrival.ts';
import { audit } from '../../judge/windows/audit.ts';
import { later, readTime } from '../../judge/windows/event-time.ts';
import { ledgerOf, nameOf } from '../../judge/windows/ledger.ts';
import { readPane } from '../../judge/windows/pane.ts';
import type { WindowFence } from '../../rig/run.ts';

const writers = new WeakMap<Windowed, StreamWriter>();

/**
 * For a stage that does not close its windows at the end of the input: one event later than all the others, and
 * a watermark past it. That event's pane shows that the stage has got that far. The event, the watermark and the
 * pane are kept out of the history.
 */
export class LastWindow implements WindowFence {
  readonly messages: Message[];
  readonly isAwaited: boolean;
  private readonly own = new Set<string>();
  private isSeen = false;
  private last?: { eventCount: number; state: 'owing' | 'paid' | 'astray' };

  /** `history` is that of the run, or an empty one where the run is too long to keep. */
  constructor(
    private readonly contract: Windowed,
    seed: number,
    stream: readonly Message[],
    private readonly history: History,
  ) {
    const writer = writers.get(contract) ?? new StreamWriter(contract, seed);
    writers.set(contract, writer);
    this.messages = fenceAfter(writer, stream);
    const { windows, endAt } = ledgerOf(contract, this.messages);
    for (const name of windows.keys()) this.own.add(name);
    const { onTime } = contract.aggregation.triggers;
    this.isAwaited =
      !contract.inapplicable?.windows &&
      [...windows.values()].some((each) => (onTime ? each.dueAt : each.closedAt) < endAt);
  }

  get state(): 'owing' | 'paid' | 'astray' {
    if (!this.isSeen) return 'owing';
    const eventCount = this.history.events.length;
    if (this.last?.eventCount !== eventCount) this.last = { eventCount, state: this.audited() };
    return this.last.state;
  }

  takes(bytes: Buffer): boolean {
    const pane = readPane(lazyMessage(bytes), this.contract.aggregation, 0);
    const isOwn = typeof pane !== 'string' && this.own.has(nameOf(pane.key, pane));
    this.isSeen ||= isOwn;
    return isOwn;
  }

  private audited(): 'owing' | 'paid' | 'astray' {
    const { contract, history } = this;
    // The stage may have given a window to a message that breaks the schema.
    const events = history.events.filter(
      (event) => event.type !== 'sent' || event.aside || isValidInput(contract, event.message),
    );
    const { ledger, discrepancies, strays } = audit({ ...history, events }, contract);
    const hasStrays = strays.length > 0 && events.length === history.events.length;
    if (ledger.doubt || hasStrays || discrepancies.some(({ kind }) => kind !== 'missing')) return 'astray';
    const { lateness, tooLate } = contract.aggregation;
    // A window that never closes is expected to give only its on-time pane.
    const isOwing = discrepancies.some(
      ({ dueSince = 0, window }) =>
        lateness < FOREVER || dueSince < ledger.endAt || window.dueAt === ledger.endAt,
    );
    const toStore = ledger.events.filter(
      ({ countedIn, droppedFrom }) => tooLate === 'store' && countedIn === 0 && droppedFrom.length > 0,
    );
    return isOwing || eventsOf(history, 'stored').length < toStore.length ? 'owing' : 'paid';
  }
}

/** Empty if the input schema allows no time that late. */
function fenceAfter(writer: StreamWriter, stream: readonly Message[]): Message[] {
  const { contract, span, hop } = writer;
  const { time, watermark } = contract.aggregation;
  const places = [time?.at, watermark && 'at' in watermark ? watermark.at : undefined];
  // The stage may have taken the time of a message that breaks the schema, too.
  const times = stream.flatMap(({ value = null }) =>
    places.flatMap((place) => (place && readTime(valueAt(value, place), time?.unit)) ?? []),
  );
  const latest: Nanos = times.reduce(later, times[0] ?? writer.origin);
  const distinct = withoutRepeats(contract, stream).length;
  for (let tries = 0; tries <= stream.length; tries++) {
    const event = writer.make(writer.startOf(latest + span) + 2n * hop, 0);
    const fence = event ? writer.closed([event]) : [];
    if (fence.length < 2) return [];
    if (withoutRepeats(contract, [...stream, ...fence]).length === distinct + fence.length) return fence;
  }
  return [];
}
