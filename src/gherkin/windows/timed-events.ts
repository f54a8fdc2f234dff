import { FOREVER, type Nanos } from '../../contract/aggregates/aggregation.ts';
import { isControl } from '../../contract/contract.ts';
import { whyUnsendable } from '../../contract/ports/encodings.ts';
import { isValidInput, whyInvalid } from '../../contract/validity.ts';
import { memoByPair } from '../../core/json/memo.ts';
import { withValueAt } from '../../core/json/pointer.ts';
import { canonical } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import { type JsonMessage, type Message, messageFromValue } from '../../core/message.ts';
import { StreamWriter, watermarkMessage } from '../../generate/events/stream-writer.ts';
import { retimed } from '../../generate/events/time-spellings.ts';
import { eventsIn, type Windowed } from '../../judge/windows/arrival.ts';
import { later, writeTime } from '../../judge/windows/event-time.ts';
import { ledgerOf, membersOf } from '../../judge/windows/ledger.ts';
import { describeTime, describeWindow } from '../../judge/windows/pane.ts';
import type { Scenario } from '../scenario.ts';
import { DEFAULT_SEED } from '../settings.ts';
import type { Argument } from '../step-arguments.ts';
import { theAggregate } from './aggregate-in.ts';
import { type EventRow, eventsInTable } from './event-table.ts';
import { timeIn } from './written-time.ts';

/** Events that were sent only to move a derived watermark. */
const movers = new WeakSet<Message>();

/** Uses a fixed seed, so that the fields it fills in are the same in every run. */
export const writerFor = memoByPair(
  (_: Scenario, contract: Windowed) => new StreamWriter(contract, DEFAULT_SEED),
);

export function sendEvents(scenario: Scenario, argument: Argument): Promise<void> {
  const { contract } = theAggregate(scenario);
  const events = eventsInTable(scenario, contract, argument).map((row) => eventOf(scenario, contract, row));
  return send(scenario, contract, events);
}

function eventOf(scenario: Scenario, contract: Windowed, { time, fields }: EventRow): JsonMessage {
  const { time: field, window } = contract.aggregation;
  if (time === undefined && window.shape !== 'global')
    scenario.refuse('an event has no time', 'Give each row one, in a column "time".');
  const writer = writerFor(scenario, contract);
  const model: Json = writer.make(writer.origin, 0)?.value ?? {};
  const value = fields.reduce<Json>((edited, [path, each]) => withValueAt(edited, path, each), model);
  if (time === undefined || !field) return messageFromValue(value);
  return messageFromValue(
    retimed(contract, value, time) ?? withValueAt(value, field.at, writeTime(time, field.unit)),
  );
}

export function advanceTo(scenario: Scenario, text: string): Promise<void> {
  const contract = watermarked(scenario);
  return advance(scenario, contract, timeIn(scenario, text, contract.aggregation.time?.unit));
}

export function advancePastAll(scenario: Scenario): Promise<void> {
  const contract = watermarked(scenario);
  const { windows, watermark } = ledgerOf(contract, scenario.stream);
  if (windows.size === 0) scenario.refuse('there is no window yet', 'Send events first.');
  const { lateness } = contract.aggregation;
  // If windows never close, advance just far enough to make them due.
  const wait = lateness === FOREVER ? 0n : lateness;
  const past = [...windows.values()].reduce((most, { end }) => later(most, end + wait), watermark);
  return advance(scenario, contract, past);
}

function watermarked(scenario: Scenario): Windowed {
  const { contract } = theAggregate(scenario);
  if (contract.aggregation.watermark) return contract;
  return scenario.refuse(
    `the contract of "${contract.name}" has no "aggregate.watermark"`,
    'Only the end of the input closes its windows. Use: When upstream closes',
  );
}

function advance(scenario: Scenario, contract: Windowed, time: Nanos): Promise<void> {
  const { aggregation } = contract;
  const source = aggregation.watermark;
  const isDerived = source && 'delay' in source;
  const { watermark } = ledgerOf(contract, scenario.stream);
  if (isDerived && time < watermark)
    scenario.refuse(
      `the events have already taken the watermark to ${describeTime(watermark, aggregation)}`,
      'Give a later time, or remove this step.',
    );
  if (isDerived && time === watermark) return send(scenario, contract, []);
  const message =
    (isDerived ? moverAt(scenario, contract, time + source.delay) : watermarkMessage(contract, time)) ??
    scenario.refuse(
      `the contract allows no message that takes the watermark to ${describeTime(time, aggregation)}`,
      'Give another time, or name a day first: Given the day is 2024-03-01',
    );
  return send(scenario, contract, [message]);
}

/** An event that moves the watermark. Where the schema allows, it has a key that the scenario does not use. */
function moverAt(scenario: Scenario, contract: Windowed, time: Nanos): JsonMessage | undefined {
  const writer = writerFor(scenario, contract);
  const cells = scenario.text.pickle.steps.flatMap(
    ({ argument }) => argument?.dataTable?.rows.flatMap(({ cells }) => cells.map(({ value }) => value)) ?? [],
  );
  const used = eventsIn(contract, scenario.stream).filter(({ message }) => !movers.has(message));
  const isSpare = (key: Json[]): boolean =>
    !key.every((part) => cells.includes(String(part))) &&
    !used.some((event) => canonical(event.key) === canonical(key));
  const keys = [contract.aggregation.key.map(() => 'watermark'), ...writer.maker.keys.toReversed()];
  for (const key of [...keys.filter(isSpare), ...keys]) {
    const message = writer.make(time, key);
    if (!message) continue;
    movers.add(message);
    return message;
  }
  return undefined;
}

async function send(scenario: Scenario, contract: Windowed, messages: JsonMessage[]): Promise<void> {
  const { contract: entry, subject } = scenario;
  for (const message of messages) {
    const isFit = isControl(entry, message.value) || isValidInput(entry, message);
    const why = isFit ? whyUnsendable(entry, message.value) : whyInvalid(entry, message);
    if (why)
      scenario.refuse(
        `"${subject.name}" does not take ${message.bytes}: ${why}`,
        subject.pipeline
          ? 'Write out what its first stage takes, with "upstream sends:".'
          : 'Fix the row, or name a day with "the day is". To send it on purpose, use "upstream sends:".',
      );
  }
  windowsOfMovers(scenario, contract, messages);
  await scenario.act({ do: 'send', messages });
}

/**
 * The windows that hold only events sent to move the watermark. Refuses a window that mixes those with the
 * scenario's own.
 */
export function windowsOfMovers(scenario: Scenario, contract: Windowed, more: Message[] = []): Set<string> {
  const stream = [...scenario.stream, ...more];
  const names = new Set<string>();
  const hasMover = stream.some((message) => movers.has(message));
  for (const [name, window] of hasMover ? ledgerOf(contract, stream).windows : []) {
    const sorts = new Set(membersOf(window).map(({ message }) => movers.has(message)));
    if (sorts.size > 1)
      scenario.refuse(
        `it takes an event to move this watermark, and that event would count in ${describeWindow(window, contract.aggregation)}`,
        'In place of "the watermark advances", send an event of your own that is late enough to move it.',
      );
    if (sorts.has(true)) names.add(name);
  }
  return names;
}
