import { FOREVER, NANOS_IN, type Nanos, overlapOf } from '../../contract/aggregates/aggregation.ts';
import { waiverOf } from '../../contract/contract.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import { eventsIn, type Windowed } from '../../judge/windows/arrival.ts';
import { type Counted, ledgerOf } from '../../judge/windows/ledger.ts';
import { writeCrowds } from './crowded-windows.ts';
import { writeBridges, writeEdges, writeGaps } from './edge-events.ts';
import type { StreamWriter } from './stream-writer.ts';

const AFTER_32_BITS = 2n ** 31n * NANOS_IN.s;
/** A stream is thinned out if its windows overlap so much that it would yield more panes than this. */
const MOST_PANES = 20_000;
const LEAST_EVENTS = 8;
const ROUNDS = 5;
const RANDOM_EVENTS = 80;
const EVENTS_PER_BYSTANDER = 7;

/** Events on and beside the edges of windows, around 1970, today and 2038. None is late, but to join two sessions. */
export function edgeStream(writer: StreamWriter): JsonMessage[] {
  const { contract, origin, span, hop } = writer;
  const { shape } = contract.aggregation.window;
  const write = shape === 'session' ? writeGaps : writeEdges;
  const apart = 12n * (span + hop);
  const eras = [
    ...(waiverOf(contract, 'before-1970') ? [] : [-apart, -hop]),
    ...(waiverOf(contract, 'after-2038') || contract.inapplicable?.['after-2038']
      ? []
      : [AFTER_32_BITS - hop]),
  ];
  // Many schemas refuse these times, so the count of refusals is reset after them.
  for (const era of shape === 'global' ? [] : eras) write(writer, writer.startOf(era));
  Object.assign(writer.orders, { all: 0, refused: 0 });
  write(writer, origin);
  writeCrowds(writer, origin + apart);
  const inOrder = inTimeOrder(contract, writer.take());
  return withBystanders(
    writer,
    shape === 'session' ? withBridges(writer, inOrder) : affordable(contract, inOrder),
  );
}

/** Whether no program should be surprised by this time. */
export function isOrdinary(time: Nanos, { contract, span, hop }: StreamWriter): boolean {
  if (contract.aggregation.window.shape === 'global') return true;
  return time > 6n * (span + hop) && time < AFTER_32_BITS - 2n * (span + hop);
}

function withBridges(writer: StreamWriter, inOrder: JsonMessage[]): JsonMessage[] {
  const { contract, origin, span } = writer;
  writeBridges(writer, (eventsIn(contract, inOrder).at(-1)?.time ?? origin) + 3n * span);
  const messages = [...inOrder, ...writer.take()];
  const merged = [...ledgerOf(contract, messages).windows.values()].filter(
    ({ parents }) => parents.length > 1,
  );
  const bridges = new Set(merged.flatMap(({ events }) => events.map(({ at }) => at)));
  return without(contract, messages, ({ isLate, at }) => isLate && !bridges.has(at));
}

/**
 * Adds messages outside `when`. Each follows an event of the same time, so it cannot move the watermark even if the
 * stage reads it.
 */
function withBystanders(writer: StreamWriter, messages: JsonMessage[]): JsonMessage[] {
  const { contract, maker } = writer;
  return messages.flatMap((message, at) => {
    const [event] = at % EVENTS_PER_BYSTANDER === 0 ? eventsIn(contract, [message]) : [];
    const bystander = event && isOrdinary(event.time, writer) && maker.bystanderOf(event);
    return bystander ? [message, bystander] : [message];
  });
}

/** The watermark stops just short of each end, reaches it, and now and then leaps. No event is late. */
export function advancingStream(writer: StreamWriter): JsonMessage[] {
  const { contract, origin, span, hop, grain, random } = writer;
  const { window, triggers } = contract.aggregation;
  const isSession = window.shape === 'session';
  const stride = isSession ? 3n * span : hop * ((span + hop - 1n) / hop);
  for (let round = 0; round < ROUNDS; round++) {
    const start = origin + BigInt(round) * stride;
    const end = start + span;
    const crowd = round === 1 ? Math.min(2 * (triggers.early ?? 1) + 1, 500) : random.below(2);
    for (const key of [0, 1, 2]) writer.event(start, key);
    for (let count = 0; count < crowd; count++)
      writer.event(start + (isSession ? 0n : writer.within(span)), 0);
    writer.advance(end - grain);
    writer.event(end - grain, 0);
    writer.event(end, 1);
    if (round !== 2) writer.advance(end);
    if (round !== 2 && isSession) writer.advance(end - grain + span);
  }
  return affordable(
    contract,
    without(contract, writer.take(), ({ isLate }) => isLate),
  );
}

/** Events behind the watermark: in an open window, within the lateness, at its very end, and far past it. */
export function lateStream(writer: StreamWriter): JsonMessage[] {
  const { contract, origin, span, hop, grain, delay } = writer;
  const { lateness, triggers, window } = contract.aggregation;
  const wait = lateness === FOREVER ? 5n * span : lateness;
  const stride = hop * ((3n * span + wait + delay) / hop + 1n);
  for (let round = 0; round < 2; round++) {
    const start = origin + BigInt(round) * stride;
    const end = start + span;
    // Just inside one edge and then the other, where a window has room for that.
    const hasRoom = window.shape !== 'session' && span >= 3n * grain;
    const time = !hasRoom ? start : round === 0 ? start + grain : end - 2n * grain;
    const behind = (count: number, ...keys: number[]): void => {
      for (const key of keys) for (let left = count; left > 0; left--) writer.event(time, key);
    };
    behind(2, 0);
    writer.advance(end - grain);
    behind(1, 0);
    writer.advance(end);
    behind(Math.min((triggers.late ?? 1) + 1, 200), 0, 1);
    if (wait > 0n) writer.advance(end + wait - grain);
    behind(1, 0);
    writer.advance(end + wait);
    behind(1, 0, 2);
    writer.advance(end + wait + span);
    behind(1, 1);
  }
  writeAtRandom(writer, origin + 2n * stride, RANDOM_EVENTS);
  return affordable(contract, writer.take());
}

/** Events in rough order, some far behind, with times and watermarks that often fall on edges. */
export function writeAtRandom(writer: StreamWriter, start: Nanos, count: number): void {
  const { span, hop, grain, delay, random, contract } = writer;
  const { lateness, watermark } = contract.aggregation;
  const reach = span + delay + (lateness === FOREVER ? span : lateness);
  const snapped = (time: Nanos): Nanos =>
    random.chance(0.3) ? writer.startOf(time) - BigInt(random.below(2)) * grain : time;
  let [now, mark] = [start + 2n * reach, start];
  for (let left = count; left > 0; left--) {
    now += writer.within(random.chance(0.15) ? 2n * span : hop / 2n + grain);
    writer.event(snapped(now - (random.chance(0.4) ? writer.within(2n * reach) : 0n)), random.below(2));
    const next = snapped(now - writer.within(span));
    if (!watermark || 'delay' in watermark || next <= mark || random.chance(0.6)) continue;
    writer.advance(next);
    mark = next;
  }
}

export function inTimeOrder(contract: Windowed, messages: readonly Message[]): JsonMessage[] {
  return eventsIn(contract, messages)
    .sort((a, b) => Number(a.time - b.time))
    .map(({ message }) => message);
}

/** Removes events. That may hold the watermark back, which can only make the other events less late. */
export function without<T extends Message>(
  contract: Windowed,
  messages: readonly T[],
  isUnwanted: (event: Counted) => boolean,
): T[] {
  const unwanted = new Set(
    ledgerOf(contract, messages)
      .events.filter(isUnwanted)
      .map(({ at }) => at),
  );
  return messages.filter((_, at) => !unwanted.has(at));
}

function affordable(contract: Windowed, messages: JsonMessage[]): JsonMessage[] {
  const step = Math.ceil(
    messages.length / Math.max(LEAST_EVENTS, MOST_PANES / overlapOf(contract.aggregation.window)),
  );
  return messages.filter((_, at) => at % step === 0);
}
