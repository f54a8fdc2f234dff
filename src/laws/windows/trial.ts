// What the trials of all the window laws share: running a stream, and judging or comparing its panes.

import type { LawName } from '../../contract/promises/names.ts';
import type { Finding } from '../../core/finding.ts';
import { memo } from '../../core/json/memo.ts';
import type { Message } from '../../core/message.ts';
import type { History } from '../../core/script/history.ts';
import { batchScript } from '../../core/script/script.ts';
import type { Session } from '../../engine/session.ts';
import type { Observation } from '../../engine/shrinking/shrink.ts';
import { StreamWriter } from '../../generate/events/stream-writer.ts';
import { checkEnding } from '../../judge/checks/ending.ts';
import type { Windowed } from '../../judge/windows/arrival.ts';
import { type Agreement, checkAgreement } from '../../judge/windows/check-agreement.ts';
import { checkWindows } from '../../judge/windows/check-windows.ts';
import { flushesAtEnd } from '../../judge/windows/ending.ts';

/** An experiment that also reports how many windows it compared with those of another run. */
export type WindowExperiment = (messages: Message[]) => Promise<Observation & { compared?: number }>;

/** Messages to send, and the experiment to run on them. */
export type StreamTrial = [messages: Message[], experiment: WindowExperiment];

/** The trials that a law makes of a stream, or why it has nothing to judge. */
export type TrialsOfLaw = (session: Session, stream: Message[]) => StreamTrial[] | string;

/** Other runs whose windows must agree with those of a trial, where the contract states no combine. */
export interface ReferenceRun extends Pick<Finding, 'summary' | 'cause'> {
  labels: [trial: string, reference: string];
  streams(messages: Message[]): Message[][];
}

export const writerOf = memo(
  (session: Session) => new StreamWriter(session.contract as Windowed, session.runner.seed),
);

export function runStream(session: Session, messages: Message[]): Promise<History> {
  return session.afresh(batchScript(session.setting, messages));
}

/**
 * What is wrong with a run, as findings of `law`. Only `batch-equals-stream` reports windows left open at the
 * end of the input.
 */
export function judgeStream(session: Session, history: History, law: LawName): Finding[] {
  const ending = checkEnding(history, session.subject, law);
  if (ending.length > 0) return ending;
  // With no watermark, nothing ever closes the windows of a daemon.
  const isEndless = !session.contract.aggregation?.watermark && !flushesAtEnd(session.contract);
  return checkWindows(history, session.contract as Windowed)
    .filter(({ kind }) => kind !== 'missing' || !isEndless)
    .filter(({ kind }) => kind !== 'unflushed' || law === 'batch-equals-stream')
    .map((finding) => ({ ...finding, law }));
}

/** Sends the messages and a watermark that closes their windows. */
export function streaming(session: Session, law: LawName, reference?: ReferenceRun): WindowExperiment {
  const writer = writerOf(session);
  return async (some) => {
    const messages = writer.closed(some);
    const history = await runStream(session, messages);
    const seen = { findings: judgeStream(session, history, law), history, messages, compared: 0 };
    if (!reference || writer.contract.aggregation.combine) return seen;
    const { streams, ...wording } = reference;
    for (const stream of streams(some)) {
      if (seen.findings.length > 0) break;
      const other = await runStream(session, writer.closed(stream));
      const { findings, compared } = await compareRuns(session, seen, other, { ...wording, law });
      seen.findings = findings;
      seen.compared += compared;
    }
    return seen;
  };
}

/** Results that differ between identical runs too are for `deterministic` to report. */
export async function compareRuns(
  session: Session,
  { messages, history }: { messages: Message[]; history: History },
  other: History,
  wording: Parameters<typeof checkAgreement>[2],
): Promise<Agreement> {
  const against = (run: History): Agreement =>
    checkAgreement([history, run], session.contract as Windowed, wording);
  const agreement = against(other);
  if (agreement.findings.length === 0) return agreement;
  const isNoisy = against(await runStream(session, messages)).findings.length > 0;
  const findings = agreement.findings.map(
    (each): Finding => (isNoisy ? { ...each, explainedBy: 'deterministic' } : each),
  );
  return { ...agreement, findings };
}
