// The verdict of one law on one subject: whether the law applies, what is sent, and what the runs show.

import { SetupError } from '../contract/files/setup-error.ts';
import { CONTRACTS_ALONE_REMEDY, subjectOf, whyUnrunnable } from '../contract/subject.ts';
import { validInputs } from '../contract/validity.ts';
import { during } from '../core/activity.ts';
import type { Fault } from '../core/fault.ts';
import { formatPointer } from '../core/json/pointer.ts';
import { historyOfStage } from '../core/script/along-edges.ts';
import { messagesOf } from '../core/script/history.ts';
import type { Verdict } from '../core/verdict.ts';
import { blocked, combine, skipped, statusOf, unknown } from '../core/verdict.ts';
import type { Coverage } from '../generate/corpus/coverage.ts';
import { whyUnavailable } from '../rig/process/build.ts';
import { excuseFrom, lawParams, stagesHeldTo, waiverFor, whyInapplicable } from './applicability.ts';
import { baselineOf } from './baseline/baseline.ts';
import { whyVacuous } from './baseline/vacuity.ts';
import { trafficFor } from './fewer-messages.ts';
import type { Law, Part } from './law.ts';
import { Session } from './session.ts';
import type { Supply, Traffic } from './traffic.ts';
import { BAD_LINES, GENERATED, trafficOf } from './traffic.ts';

/** Gives the verdict of a part of a law that applies and is not waived. */
export type Examiner = (session: Session, law: Law, part: Part) => Promise<Examined>;

export interface Examined {
  verdict: Verdict;
  /** For the reader, whatever the verdict. */
  notes?: string[];
  coverage?: Coverage;
  traffic?: Traffic;
  /** The verdict is unknown because of a set-up error, which is reported even if another part is broken. */
  isError?: boolean;
  tally?: Tally;
}

/** What a replay of a part of the traffic adds to the whole. */
export interface Tally {
  judged: number;
  refused: number;
  /** Why this part shows nothing of the law. That is no verdict, unless it is true of every part. */
  lack?: string;
}

const FEW_REPEATS = 10;

/** Judges one part of a law as `check` does. With `isAsked`, the law need not have been promised. */
export async function judgePart(
  session: Session,
  law: Law,
  part: Part,
  examine: Examiner = onOwnTraffic,
  isAsked = false,
): Promise<Examined> {
  const { subject, contract } = session;
  const excuse = excuseFrom(subject, law, part);
  if (excuse) return { verdict: skipped(excuse) };
  const isPromised = contract.promises.includes(law.name);
  if (law.promise === 'required' && !isPromised && !isAsked) return { verdict: skipped('not promised') };
  const inapplicable = whyInapplicable(subject, law, law.applies);
  if (inapplicable?.isCovered) return { verdict: skipped(inapplicable.no) };
  const ofPart = inapplicable ?? whyInapplicable(subject, law, part.applies);
  const unrunnable = ofPart || law.runsNothing ? undefined : verdictIfUnrunnable(session);
  if (unrunnable) return { verdict: unrunnable };
  session.judging = part;
  const examined: Examined = ofPart
    ? { verdict: skipped(ofPart.no) }
    : await during('law', `law ${law.name}`, () => examine(session, law, part));
  if (!isPromised || statusOf(examined.verdict) !== 'skipped') return examined;
  return { ...examined, verdict: unknown(examined.verdict.skipped as string) };
}

function verdictIfUnrunnable({ subject, predecessor }: Session): Verdict | undefined {
  const reason = whyUnrunnable(subject);
  if (reason) return unknown(`${reason}\n  ${CONTRACTS_ALONE_REMEDY}`);
  const missing = whyUnavailable(subject) ?? (predecessor && whyUnavailable(predecessor.session.subject));
  return missing ? skipped(missing) : undefined;
}

/** Judges a part on the messages from its own `sends`. */
export const onOwnTraffic: Examiner = async (session, law, part) => {
  const { supplies, traffic } = await suppliedTo(session, part);
  const lack = supplies.find((supply) => supply.lack)?.lack;
  if (lack) return { verdict: unknown(lack) };
  // `compare` and the window laws know what must come out, so they need no separate check for a vacuous pass.
  const needsSignOfWork = part.sends.includes(GENERATED) && !session.predecessor;
  const { verdict, notes = [] } = await onTraffic(session, law, part, traffic);
  const mayBeEmpty =
    needsSignOfWork &&
    statusOf(verdict) !== 'broken' &&
    (statusOf(verdict) !== 'skipped' || traffic.valid.length === 0);
  const vacuous = mayBeEmpty ? await whyVacuous(session, traffic.valid) : undefined;
  return {
    verdict: vacuous ? blocked(['no-loss', 'conforms'], vacuous) : verdict,
    notes: [...supplies.flatMap((supply) => supply.notes ?? []), ...notes],
    coverage: supplies.find((supply) => supply.coverage)?.coverage,
    traffic,
  };
};

export function suppliedTo(
  session: Session,
  { sends }: Part,
): Promise<{ supplies: Supply[]; traffic: Traffic }> {
  const sentences = sends.map(({ sentence }) => sentence);
  return session.remember('traffic', sentences, async () => {
    if (sends.length > 0) await session.runner.prepare();
    const supplies: Supply[] = [];
    for (const source of sends) supplies.push(await source.supply(session));
    const sent = supplies.flatMap(({ messages }) => messages).filter((message) => !session.avoids(message));
    return { supplies, traffic: trafficOf(session.contract, sent) };
  });
}

export async function onTraffic(session: Session, law: Law, part: Part, traffic: Traffic): Promise<Examined> {
  const { contract, noise, runner, subject } = session;
  const isPartlyWaived = waiverFor(contract, law, part) !== undefined;
  const used = await trafficFor(session, law, traffic);
  const verdict = await (isPartlyWaived ? onEachStage : judge)(session, law, part, used);
  const noisy = !noise.isReported && verdict.cases > 0 ? noise.places.map(formatPointer).join(', ') : '';
  const sent = validInputs(contract, traffic.stream ?? []).length;
  const notes = [
    noisy && `Identical runs of "${subject.name}" differ at ${noisy}, which comparisons therefore left out.`,
    // A few repeats are generated on purpose. Many mean that the ids are few, and that little was put to the test.
    sent > FEW_REPEATS + traffic.valid.length * 1.1 &&
      `Of ${sent} valid messages, ${sent - traffic.valid.length} were repeats, which the laws left out.`,
    ...runner.caveats,
  ];
  return { verdict, notes: notes.filter((note): note is string => Boolean(note)), traffic };
}

/** Judges all the parts of a law on these messages, even if the law is waived or not promised. */
export async function judgeOn(session: Session, law: Law, traffic: Traffic): Promise<Verdict> {
  const verdicts: Verdict[] = [];
  for (const part of law.parts) verdicts.push(await judge(session, law, part, traffic));
  return combine(verdicts);
}

async function judge(session: Session, law: Law, part: Part, traffic: Traffic): Promise<Verdict> {
  const params = lawParams(session.contract, law);
  const missing = law.params?.required?.find((key) => !(key in params));
  if (missing) return skipped(`the contract does not promise "${law.name}" with its "${missing}"`);
  const needsValid = part.sends.length > 0 && !(traffic.isAsked && part.sends.includes(BAD_LINES));
  if (needsValid && traffic.valid.length === 0) return skipped('no valid message was sent');
  try {
    return await part.judge(session, traffic, params);
  } catch (error) {
    if (error instanceof SetupError) throw error;
    throw new SetupError(
      `the law "${law.name}" failed: ${(error as Error).stack ?? error}`,
      'That says nothing of the stage.',
    );
  }
}

/**
 * One stage's waiver does not excuse the rest of its pipeline: each other stage is judged alone, on the input
 * that it got.
 */
async function onEachStage(session: Session, law: Law, part: Part, traffic: Traffic): Promise<Verdict> {
  const { subject, runner } = session;
  const { history } = await baselineOf(session, traffic.valid);
  const verdicts: Verdict[] = [];
  for (const stage of stagesHeldTo(subject, law, part)) {
    const position = subject.stages.indexOf(stage);
    const alone = await session.remember(
      'stage alone',
      position,
      async () => new Session(runner.for(subjectOf(stage)), session.setting),
    );
    const got = messagesOf(historyOfStage(history, subject.edges, position), 'sent');
    const { verdict } = await judgePart(
      alone,
      law,
      part,
      () => onTraffic(alone, law, part, trafficOf(alone.contract, got)),
      true,
    );
    const faults = verdict.faults.map(
      (fault): Fault => ({ ...fault, facts: [['stage', stage.name], ...fault.facts], isOfOneStage: true }),
    );
    verdicts.push({ ...verdict, faults });
  }
  return combine(verdicts);
}
