import { isControl } from '../../contract/contract.ts';
import type { WINDOW_LAWS } from '../../contract/promises/names.ts';
import { isSameFailure } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import { badEnding } from '../../core/script/history.ts';
import type { Session } from '../../engine/session.ts';
import {
  type Evidence,
  type Experiment,
  type Investigation,
  shrinkUnannounced,
} from '../../engine/shrinking/shrink.ts';
import { StreamWriter } from '../../generate/events/stream-writer.ts';
import { advancingStream, edgeStream, lateStream } from '../../generate/events/streams.ts';
import type { Windowed } from '../../judge/windows/arrival.ts';
import type { TrialsOfLaw } from './trial.ts';
import { batchTrials, lateTrials, orderTrials, watermarkTrials } from './trials.ts';
import { windowTrials } from './window-trials.ts';

export type AggregateLaw = (typeof WINDOW_LAWS)[number] | 'message-order';

const LAWS: Record<AggregateLaw, { trials: TrialsOfLaw; stream(writer: StreamWriter): Message[] }> = {
  windows: { trials: windowTrials, stream: edgeStream },
  watermarks: { trials: watermarkTrials, stream: advancingStream },
  'message-order': { trials: orderTrials, stream: edgeStream },
  'late-data': { trials: lateTrials, stream: lateStream },
  'batch-equals-stream': { trials: batchTrials, stream: advancingStream },
};

export type Found = Investigation & { experiment: Experiment; evidence: Evidence };

/** What the trials of one law showed. */
interface TrialsResult {
  skipped?: string;
  found?: Found;
  /** How many windows were compared between runs. */
  compared: number;
}

interface GeneratedStream {
  messages: Message[];
  orders: StreamWriter['orders'];
}

/** What `check` sends for a law. Laws that use the same stream get the same message objects. */
export function generatedFor(session: Session, name: AggregateLaw): Promise<GeneratedStream> {
  const { stream } = LAWS[name];
  const first = Object.entries(LAWS).find(([, each]) => each.stream === stream)?.[0];
  return session.remember(`stream of ${first}`, [], async () => {
    const writer = new StreamWriter(session.contract as Windowed, session.runner.seed);
    return { messages: stream(writer), orders: writer.orders };
  });
}

/** Runs the trials of a law up to the first fault, and shrinks that fault. */
export function firstFaultOf(session: Session, name: AggregateLaw, stream: Message[]): Promise<TrialsResult> {
  return session.remember(name, stream, async () => {
    const trials = LAWS[name].trials(session, stream);
    if (typeof trials === 'string') return { skipped: trials, compared: 0 };
    let compared = 0;
    for (const [messages, experiment] of trials) {
      const seen = await experiment(messages);
      compared += seen.compared ?? 0;
      const [finding] = seen.findings;
      if (!finding) continue;
      const evidence = await narrowed(session, experiment, { messages, finding, history: seen.history });
      // Which of the laws is to blame is settled only afterwards.
      const shrunk = await shrinkUnannounced(session, experiment, evidence, 'the list');
      return { compared, found: { ...shrunk, experiment, evidence } };
    }
    return { compared };
  });
}

/** Most faults take only the events of one window, with or without the watermarks. */
async function narrowed(session: Session, experiment: Experiment, seen: Evidence): Promise<Evidence> {
  const suspects = new Set(seen.finding.suspects);
  const own = seen.messages.filter((message) => suspects.has(message));
  if (own.length === 0 || badEnding(seen.history)?.type === 'halted') return seen;
  const timed = seen.messages.filter(
    (message) => suspects.has(message) || isControl(session.contract, message.value),
  );
  for (const messages of timed.length > own.length ? [own, timed] : [own]) {
    const { findings, history } = await experiment(messages);
    const finding = findings.find((each) => isSameFailure(each, seen.finding));
    if (finding) return { messages, finding, history };
  }
  return seen;
}
