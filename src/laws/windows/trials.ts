// The trials of `watermarks`, `message-order`, `late-data` and `batch-equals-stream`.

import type { Message } from '../../core/message.ts';
import { delayed } from '../../generate/events/delays.ts';
import type { StreamWriter } from '../../generate/events/stream-writer.ts';
import { inTimeOrder, without } from '../../generate/events/streams.ts';
import { arrivalOf, eventsIn, type Windowed } from '../../judge/windows/arrival.ts';
import { boundsOf, ledgerOf } from '../../judge/windows/ledger.ts';
import { waitingForCount, waitingInSilence, waitingInTraffic } from './pane-waits.ts';
import {
  compareRuns,
  judgeStream,
  type ReferenceRun,
  runStream,
  type StreamTrial,
  streaming,
  type TrialsOfLaw,
  type WindowExperiment,
  writerOf,
} from './trial.ts';

const MOST_COUNTED = 1000;
const NO_WATERMARK =
  'the contract has no "aggregate.watermark", so only the end of the input closes a window';

const NONE_DUE = 'the watermark passed the end of no window';

function undropped(contract: Windowed, messages: readonly Message[]): Message[] {
  return without(contract, messages, ({ droppedFrom }) => droppedFrom.length > 0);
}

function isAnyDue(writer: StreamWriter, stream: Message[]): boolean {
  const { windows, endAt } = ledgerOf(writer.contract, writer.closed(stream));
  return [...windows.values()].some(({ dueAt }) => dueAt < endAt);
}

/** The events that count in full, in the order of their times, with no watermark message. */
export function inPlainOrder(contract: Windowed, messages: readonly Message[]): Message[] {
  return inTimeOrder(contract, undropped(contract, messages));
}

function againstPlain(contract: Windowed, label: string, summary: string, cause?: string): ReferenceRun {
  return {
    labels: [label, 'in time order'],
    summary,
    cause,
    streams: (messages) => [inPlainOrder(contract, messages)],
  };
}

export const watermarkTrials: TrialsOfLaw = (session, stream) => {
  const writer = writerOf(session);
  const { watermark, triggers } = writer.contract.aggregation;
  const cannotWait = session.contract.inapplicable?.streaming;
  const early: StreamTrial[] =
    triggers.early && triggers.early <= MOST_COUNTED && !cannotWait
      ? [[copiesOf(writer, stream, triggers.early), waitingForCount(session, 'watermarks', 'early')]]
      : [];
  if (!watermark) return early.length > 0 ? early : NO_WATERMARK;
  if (!isAnyDue(writer, stream)) return NONE_DUE;
  const paced = streaming(
    session,
    'watermarks',
    againstPlain(
      writer.contract,
      'as sent',
      'The result of a window depends on when the watermark moves.',
      'A window is fired before the watermark has reached its end, and what comes in between is lost.',
    ),
  );
  const waits = cannotWait ? [] : [waitingInSilence(session), waitingInTraffic(session)];
  return [...[paced, ...waits].map((experiment): StreamTrial => [stream, experiment]), ...early];
};

function copiesOf(writer: StreamWriter, stream: Message[], count: number): Message[] {
  const [first] = eventsIn(writer.contract, stream);
  return Array.from({ length: count }, () => (first && writer.make(first.time, first.key)) ?? []).flat();
}

export const orderTrials: TrialsOfLaw = (session, stream) => {
  const writer = writerOf(session);
  const { contract } = writer;
  const events = inPlainOrder(contract, stream);
  if (events.length < 2) return 'it takes two events';
  const experiment = streaming(
    session,
    'message-order',
    againstPlain(
      contract,
      'as sent',
      'The result of a window depends on the order in which its events arrive.',
      'The first or the last to arrive is taken for the earliest or the latest, or a tie is settled by arrival.',
    ),
  );
  const { watermark } = contract.aggregation;
  const unbounded = watermark && 'delay' in watermark ? [] : [events.toReversed()];
  return [
    undropped(contract, stream),
    ...unbounded,
    delayed(writer, events, 'most'),
    delayed(writer, events, 'by lot'),
  ]
    .filter((order) => order.some((message, at) => message !== events[at]))
    .map((order) => [order, experiment]);
};

export const lateTrials: TrialsOfLaw = (session, stream) => {
  const writer = writerOf(session);
  const { contract } = writer;
  const { watermark, lateness, triggers, window } = contract.aggregation;
  if (!watermark) return NO_WATERMARK;
  if (!ledgerOf(contract, stream).events.some(({ isLate }) => isLate)) return 'no event came late';
  const trial: StreamTrial = [
    stream,
    streaming(
      session,
      'late-data',
      againstPlain(
        contract,
        'with late events',
        'Late events change the result of a window otherwise than the contract says.',
        'An event counts until watermark >= end + lateness, and from then on it does not.',
      ),
    ),
  ];
  const { late = Infinity } = triggers;
  if (lateness === 0n || late > MOST_COUNTED || contract.inapplicable?.streaming) return [trial];
  const [first, ...behind] = copiesOf(writer, stream, 1 + late);
  const arrival = first && arrivalOf(contract, first);
  const end = arrival?.is === 'event' ? boundsOf(window, arrival.time)[0]?.end : undefined;
  if (end !== undefined) writer.advance(end);
  return [
    trial,
    [[first ?? [], writer.take(), behind].flat(), waitingForCount(session, 'late-data', 'late')],
  ];
};

export const batchTrials: TrialsOfLaw = (session, stream) => {
  const writer = writerOf(session);
  const { contract } = writer;
  if (!contract.aggregation.watermark) return NO_WATERMARK;
  if (!isAnyDue(writer, stream)) return NONE_DUE;
  const law = 'batch-equals-stream';
  const experiment: WindowExperiment = async (some) => {
    const messages = inPlainOrder(contract, some);
    const history = await runStream(session, messages);
    const findings = judgeStream(session, history, law);
    if (findings.length > 0) return { findings, history, messages };
    const streamed = { messages: some, ...(await streaming(session, law)(some)) };
    if (streamed.findings.length > 0 || contract.aggregation.combine) return streamed;
    const agreement = await compareRuns(session, streamed, history, {
      law,
      labels: ['as a stream', 'as a batch'],
      summary: 'A window has another result in a stream than in a batch.',
      cause: 'What closes windows at the end of the input does not do as the watermark does.',
    });
    return { ...streamed, ...agreement };
  };
  return [[without(contract, stream, ({ isLate }) => isLate), experiment]];
};
