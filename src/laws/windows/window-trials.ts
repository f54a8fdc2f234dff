import { overlapOf } from '../../contract/aggregates/aggregation.ts';
import { isControl } from '../../contract/contract.ts';
import { valueAt } from '../../core/json/pointer.ts';
import { canonical } from '../../core/json/stringify.ts';
import type { Message } from '../../core/message.ts';
import { isOrdinary, without } from '../../generate/events/streams.ts';
import { eventsIn, type Windowed } from '../../judge/windows/arrival.ts';
import { finalWindows, ledgerOf, membersOf } from '../../judge/windows/ledger.ts';
import { streaming, type TrialsOfLaw, writerOf } from './trial.ts';

const FEW_WINDOWS = 6;
const MOST_ISOLATIONS = 3;

export const windowTrials: TrialsOfLaw = (session, stream) => {
  const contract = session.contract as Windowed;
  const experiment = streaming(session, 'windows', {
    labels: ['among others', 'on its own'],
    summary: 'The result of a window depends on events that are not in it.',
    cause:
      'The end of a window is taken as part of it, or something is kept from one window or key to the next.',
    streams: (messages) => isolations(contract, messages),
  });
  // Ordinary times go first, so that a fault is shown in 1969 or 2038 only if it needs such a date.
  const ordinary = without(contract, stream, ({ time }) => !isOrdinary(time, writerOf(session)));
  const isMixed = eventsIn(contract, ordinary).length > 0 && ordinary.length < stream.length;
  // A stream with few windows tests the combine on few inputs, so parts of the stream are sent too.
  const isFew = finalWindows(ledgerOf(contract, stream)).length < FEW_WINDOWS && stream.length > FEW_WINDOWS;
  const parts = isFew ? partsOf(contract, stream) : [];
  // With no combine, a lost event shows only if it was alone in its window.
  const alone = isFew || !contract.aggregation.combine ? [stream.slice(0, 1)] : [];
  return [...(isMixed ? [ordinary] : []), stream, ...alone, ...parts].map((messages) => [
    messages,
    experiment,
  ]);
};

/** Fewer events than a top holds, more, and those with only negative amounts or only zeros. */
function partsOf({ aggregation: { combine } }: Windowed, stream: Message[]): Message[][] {
  const at = combine && 'value' in combine ? combine.value : undefined;
  const ofSign = (sign: number): Message[] =>
    stream.filter(({ value }) => {
      const amount = at && valueAt(value, at);
      return typeof amount === 'number' && Math.sign(amount) === sign;
    });
  return [stream.slice(0, 2), stream.slice(0, 7), ofSign(-1), ofSign(0)].filter(({ length }) => length > 0);
}

/** Streams that each hold the events of some windows, and not those of their neighbours. */
function isolations(contract: Windowed, messages: Message[]): Message[][] {
  const period = overlapOf(contract.aggregation.window) + 1;
  const ranks = new Map<string, number>();
  const turns: Set<Message>[] = [];
  const windows = finalWindows(ledgerOf(contract, messages)).sort((a, b) => Number(a.start - b.start));
  for (const window of windows.length > 1 ? windows : []) {
    const key = canonical(window.key);
    const rank = ranks.get(key) ?? ranks.size;
    ranks.set(key, rank + 1);
    const turn = (turns[rank % period] ??= new Set());
    for (const { message } of membersOf(window)) turn.add(message);
  }
  return turns
    .filter(Boolean)
    .slice(0, MOST_ISOLATIONS)
    .map((turn) => messages.filter((message) => turn.has(message) || isControl(contract, message.value)));
}
