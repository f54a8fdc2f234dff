// Compares the output files of two runs of a batch job.

import { placesWaived } from '../../contract/contract.ts';
import { contractAsWired } from '../../contract/ports/as-wired.ts';
import type { Stage } from '../../contract/stage.ts';
import { counted, type Fact } from '../../core/finding.ts';
import type { Places } from '../../core/json/places.ts';
import { formatPointer } from '../../core/json/pointer.ts';
import type { Message } from '../../core/message.ts';
import { historyOfStage } from '../../core/script/along-edges.ts';
import type { Event, History } from '../../core/script/history.ts';
import type { JobRun, OutputFile } from '../../core/script/job.ts';
import type { Verdict } from '../../core/verdict.ts';
import { Variation } from '../../engine/baseline/variation.ts';
import type { Session } from '../../engine/session.ts';
import { type Contrast, contrast, outputKey } from '../../judge/checks/comparison/contrast.ts';
import { freshRun, jobName } from './job-runs.ts';

/** How one output file differs between two runs. */
interface FileDifference {
  kind: 'more' | 'fewer' | 'other' | 'reordered';
  /** As in "the output had 4 messages, not 2". */
  words: string;
  facts: Fact[];
}

/** What varies between clean runs, by the name of the output file. */
type Noise = Map<string, Variation>;

function noiseOf(session: Session): Promise<Noise> {
  return session.remember('noise of jobs', [], async () => new Map());
}

/** Whether these outputs hold anything that another run could be compared with. */
export async function hasResult(session: Session, outputs: OutputFile[]): Promise<boolean> {
  const noise = await noiseOf(session);
  return outputs.some(({ name, messages }) => messages.length > 0 && !noise.get(name)?.isPervasive);
}

export async function withNoiseNote(session: Session, verdict: Verdict): Promise<Verdict> {
  const places = [...(await noiseOf(session))].flatMap(([name, noise]) =>
    noise.isPervasive ? [`all of the file ${name}`] : noise.places.map(formatPointer),
  );
  if (places.length === 0) return verdict;
  const note = `Clean runs in separate folders differ at ${[...new Set(places)].join(', ')}, which was therefore left out.`;
  return { ...verdict, note: [verdict.note ?? [], note].flat().join(' ') };
}

/**
 * The first of `files` that differs between `clean` and `actual`, apart from what also differs between two clean
 * runs.
 */
export async function discrepancyIn(
  session: Session,
  messages: Message[],
  [clean, actual]: [JobRun, JobRun],
  labels: [string, string],
  files = actual.outputs,
): Promise<FileDifference | undefined> {
  const noise = await noiseOf(session);
  const look = (): FileDifference | undefined =>
    files.map((file) => compare(session, file, [clean, actual], noise, labels)).find(Boolean);
  if (!look()) return undefined;
  // This run comes after both, so any timestamp that differs between those two differs here too.
  const again = await freshRun(session, messages);
  for (const file of files) {
    const variation = noise.get(file.name) ?? new Variation();
    noise.set(file.name, variation);
    variation.learn((known) => contrastsIn(session, file, [clean, again], known));
  }
  return look();
}

function compare(
  session: Session,
  file: OutputFile,
  runs: [JobRun, JobRun],
  noise: Noise,
  labels: [string, string],
): FileDifference | undefined {
  const { places: ignore = [], isPervasive } = noise.get(file.name) ?? {};
  if (isPervasive) return undefined;
  const [before, after] = runs.map((run) => messagesIn(run, file)) as [Message[], Message[]];
  const name = fileName(session, file);
  const [first] = contrastsIn(session, file, runs, ignore);
  if (first) {
    const facts: Fact[] = [...first.at, [labels[0], first.before], [labels[1], first.after]];
    if (before.length === after.length) return { kind: 'other', words: `${name} had other contents`, facts };
    const words = `${name} had ${counted(after.length, 'line')}, not ${before.length}`;
    return { kind: after.length > before.length ? 'more' : 'fewer', words, facts };
  }
  const contract = contractAsWired(session.subject.stages[file.stage] as Stage);
  const keyAt = (messages: Message[], at: number): string =>
    outputKey(messages[at] as Message, contract, ignoredIn(session, ignore));
  // A later job is given its input in whatever order the earlier ones choose.
  const isOrdered = session.subject.stages.every((stage) => stage.contract.promises.includes('ordered'));
  const at =
    isOrdered && file.port === 'output'
      ? before.findIndex((_, each) => keyAt(before, each) !== keyAt(after, each))
      : -1;
  if (at < 0) return undefined;
  const facts: Fact[] = [
    ['line', String(at + 1)],
    [labels[0], String(before[at]?.bytes)],
    [labels[1], String(after[at]?.bytes)],
  ];
  return { kind: 'reordered', words: `${name} was in another order`, facts };
}

export function fileName(session: Session, { stage, port }: OutputFile): string {
  const what = port === 'output' ? 'the output' : `the "${port}" output`;
  return session.subject.pipeline ? `${what} of ${jobName(session, stage)}` : what;
}

function messagesIn({ outputs }: JobRun, { name }: OutputFile): Message[] {
  return outputs.find((file) => file.name === name)?.messages ?? [];
}

/** What is volatile in one stage's output passes through those after it. */
function ignoredIn({ contract }: Session, noise: Places): Places {
  return [...contract.volatile, ...placesWaived(contract, 'deterministic'), ...noise];
}

function contrastsIn(session: Session, file: OutputFile, runs: [JobRun, JobRun], noise: Places): Contrast[] {
  const { stages, edges } = session.subject;
  const asRun = (run: JobRun): History[] => {
    const sent = historyOfStage(run.history, edges, file.stage).events.filter(({ type }) => type === 'sent');
    const received = messagesIn(run, file).map((message): Event => ({ type: 'received', stage: 0, message }));
    return [{ events: [...sent, ...received], log: [], caveats: [] }];
  };
  const contract = contractAsWired(stages[file.stage] as Stage);
  return contrast(asRun(runs[0]), asRun(runs[1]), contract, ignoredIn(session, noise));
}
