import { SetupError } from '../contract/files/setup-error.ts';
import type { Finding } from '../core/finding.ts';
import { mapKey } from '../core/json/map-key.ts';
import type { JsonMessage, Message } from '../core/message.ts';
import { type History, messagesOf } from '../core/script/history.ts';
import type { Script } from '../core/script/script.ts';
import { nothingGetsThrough, unknown, type Verdict } from '../core/verdict.ts';
import { checkEnding } from '../judge/checks/ending.ts';
import { type Outcome, pair } from '../judge/pairing/pair.ts';
import { baselineOf } from './baseline/baseline.ts';
import type { Session } from './session.ts';
import { type Experiment, type Observation, shrink } from './shrinking/shrink.ts';
import type { Traffic } from './traffic.ts';

/** One run, with the usual ways to read it. */
export interface Run extends History {
  inputs: Message[];
  outputs: Message[];
  /** Each input with what came of it. */
  outcomes: Outcome[];
  snapshots: NonNullable<History['snapshots']>;
}

/** What a trial saw wrong. Only `summary` is needed. */
export type Complaint = Pick<Finding, 'summary'> & Partial<Omit<Finding, 'law'>>;

export type Undecided = Required<Pick<Verdict, 'unknown'>> & Pick<Verdict, 'blockedBy'>;

/** One experiment. It must work on fewer and smaller inputs too, since the engine shrinks a failure by running it again. */
export interface Trial {
  inputs: Message[];
  /** Each is run in a process of its own. Default: one script that sends all the inputs, and closes. */
  scripts?(inputs: Message[]): Script[] | Promise<Script[]>;
  /** Returns no complaint if all is well. A run that crashes or hangs is a fault whatever this returns. */
  judge(runs: Run[], inputs: Message[]): Complaint[] | Undecided | Promise<Complaint[] | Undecided>;
  /** Shrinking takes messages out, and does not edit those that are left. */
  keepsValues?: boolean;
}

interface TrialTraffic extends Traffic {
  /** The valid messages that the stage gets through. */
  messages: JsonMessage[];
  /** Those of `messages` that are known to yield an output. */
  productive: JsonMessage[];
}

export type Trials<Params> = (
  session: Session,
  params: Params,
  traffic: TrialTraffic,
) => AsyncIterable<Trial | Undecided> | Iterable<Trial | Undecided>;

/** Runs a law's trials as far as the first fault, which is confirmed in a fresh process and shrunk. */
export async function runTrials<Params>(
  session: Session,
  law: string,
  trials: Trials<Params>,
  traffic: Traffic,
  params: Params,
): Promise<Verdict> {
  const { usable: messages, productive } = await baselineOf(session, traffic.valid);
  if (messages.length === 0) return nothingGetsThrough();
  const tried = new Set<string>();
  let undecided: Undecided | undefined;
  for await (const trial of trials(session, params, { ...traffic, messages, productive })) {
    if ('unknown' in trial) return { ...trial, cases: tried.size, faults: [] };
    const { findings, history, runs, why } = await perform(session, law, trial, trial.inputs);
    undecided ??= why;
    const [finding] = findings;
    for (const input of runs.flatMap(({ inputs }) => inputs)) tried.add(mapKey(input.bytes));
    if (!finding) continue;
    const evidence = { messages: trial.inputs, finding, history };
    // A trial that cannot cope with fewer messages has still shown its fault.
    const experiment: Experiment = (inputs) =>
      perform(session, law, trial, inputs).catch((error) => {
        if (error instanceof SetupError) throw error;
        return { history, findings: [] };
      });
    const { fault } = await shrink(session, experiment, evidence, trial.keepsValues ? 'the list' : undefined);
    return { cases: tried.size, faults: [fault] };
  }
  return tried.size > 0 ? { ...undecided, cases: tried.size, faults: [] } : unknown('it sent no message');
}

type Performed = Observation & { runs: Run[]; why?: Undecided };

async function perform(session: Session, law: string, trial: Trial, inputs: Message[]): Promise<Performed> {
  const scripts = (await trial.scripts?.(inputs)) ?? [session.batch(inputs)];
  const judge = (histories: History[]): Promise<Performed> =>
    judgeRuns(session, law, trial, inputs, histories);
  let early: Performed | undefined;
  const hasPassed = await session.passedEarly(scripts, async (histories) => {
    early = await judge(histories);
    return early.findings.length === 0 && !early.why;
  });
  return hasPassed && early ? early : judge(await session.recallAll(scripts));
}

async function judgeRuns(
  session: Session,
  law: string,
  trial: Trial,
  inputs: Message[],
  histories: History[],
): Promise<Performed> {
  const history = histories.at(-1);
  if (!history) throw new Error('"scripts" must give at least one script');
  const runs = histories.map((each) => runOf(session, each));
  const judged = await trial.judge(runs, inputs);
  const [complaints, why] = Array.isArray(judged) ? [judged] : [[], judged];
  const findings = [
    ...complaints.map((complaint) => ({ kind: law, facts: [], suspects: [], ...complaint, law })),
    ...histories.flatMap((each) => checkEnding(each, session.subject, law)),
  ];
  return { history, findings, runs, why };
}

/** Extends the history in place, since analyses such as pairing are cached by its identity. */
export function runOf({ contract }: Session, history: History): Run {
  return Object.assign(history, {
    inputs: messagesOf(history, 'sent'),
    outputs: messagesOf(history, 'received'),
    snapshots: history.snapshots ?? {},
    outcomes: pair(history, contract).outcomes,
  });
}
