import { waiverOf } from '../../contract/contract.ts';
import { SetupError } from '../../contract/files/setup-error.ts';
import { hasPerson } from '../../contract/person.ts';
import type { LawName } from '../../contract/promises/names.ts';
import { type Fault, hasRecurred } from '../../core/fault.ts';
import type { Shard } from '../../core/shard.ts';
import {
  blocked,
  combine,
  JUDGED_NOTHING,
  reasonOf,
  skipped,
  unknown,
  type Verdict,
} from '../../core/verdict.ts';
import { whyNothingShown, whyTooFewValid } from '../../engine/baseline/vacuity.ts';
import type { Examined, Examiner } from '../../engine/judge-law.ts';
import { judgeOn } from '../../engine/judge-law.ts';
import type { Session } from '../../engine/session.ts';
import { trafficOf } from '../../engine/traffic.ts';
import { verdictOfRules } from '../../judge/checks/rules.ts';
import { identityOf } from '../../judge/pairing/identity.ts';
import { orderFaults } from '../../laws/messages/order-dependence.ts';
import { rules } from '../../laws/messages/rules.ts';
import { progressBar } from '../../report/progress-bar.ts';
import type { Replay } from './replay.ts';
import { NO_SHARED_KEY, replay } from './replay.ts';
import { STDIN } from './traffic-blocks.ts';

/** The laws that one pass over the traffic can judge. */
export const ONE_PASS_LAWS: LawName[] = [
  'conforms',
  'no-loss',
  'no-duplicates',
  'passthrough',
  'rules',
  'ordered',
];

/** The further laws that one pass can judge if the contract has `aggregate`. */
export const ONE_PASS_WINDOW_LAWS: LawName[] = ['windows', 'late-data'];

const PARTLY_WAIVED =
  'only some of the stages waive it, and a replay sees only the two ends\n  Replay the other stages one by one.';

/** A scenario replays one file. `find` gives those that the name matches. */
export function trafficFile(name: string, find: () => string[]): string {
  const [file, ...others] = name === STDIN ? [name] : find();
  if (others.length === 0) return file as string;
  throw new SetupError(
    `"${name}" matches ${others.length + 1} files`,
    'Name one, or replay them all with "stagecheck replay".',
  );
}

/**
 * Judges each law from a replay of the file. The laws of one session share a single pass. `part` is given
 * where the traffic has other files or lines too, and says which of this file's lines to send.
 */
export function onReplayOf(file: string, part?: Shard): Examiner {
  return async (session, { name }) => {
    const examined = await examine(session, file, name, part);
    // The messages between the stages are not kept, so nothing shows which stage is at fault.
    const isPartlyWaived = waiverOf(session.contract, name) && examined.verdict.faults.length > 0;
    return isPartlyWaived ? { ...examined, verdict: unknown(PARTLY_WAIVED) } : examined;
  };
}

async function examine(session: Session, file: string, law: LawName, part?: Shard): Promise<Examined> {
  const isAggregate = session.contract.kind === 'aggregate';
  if (ONE_PASS_WINDOW_LAWS.includes(law) && !session.contract.aggregation)
    return { verdict: skipped('the contract has no "aggregate"') };
  if (
    isAggregate &&
    (session.subject.pipeline?.graph || ['no-duplicates', 'passthrough', 'ordered'].includes(law))
  )
    return { verdict: skipped('the kind is aggregate') };
  if (law === 'ordered' && !session.contract.promises.includes(law))
    return { verdict: skipped('not promised') };
  const result = await replayOnce(session, file, part);
  const { judged, received, refused, hasWritten, notes } = result;
  // Whether too much was refused is a question for the whole traffic.
  const vacuous =
    whyTooFewValid(judged, part ? 0 : refused) ?? whyNothingShown(session.subject, received > 0, hasWritten);
  const verdict = await (law === 'rules'
    ? judgeRulesOf(session, result)
    : judgeLawOf(session, law, result, vacuous));
  const reason = reasonOf(verdict);
  const lack = [vacuous, NO_SHARED_KEY, JUDGED_NOTHING].includes(reason) ? reason : undefined;
  return { verdict, notes, tally: part && { judged, refused, lack } };
}

async function judgeLawOf(
  session: Session,
  law: LawName,
  result: Replay,
  vacuous: string | undefined,
): Promise<Verdict> {
  const { judged, sample, faults } = result;
  const own = faults.filter((fault) => fault.law === law);
  // An expand may yield any number of outputs, so compare with what each message yields alone.
  if (
    law === 'no-duplicates' &&
    session.contract.kind === 'expand' &&
    !session.contract.stateful &&
    own.length === 0 &&
    judged > 0
  ) {
    own.push(...(await orderFaults(session, sample())).filter((fault) => fault.law === law));
  }
  if (own.length > 0) return { cases: judged, faults: own };
  const unjudged = vacuous ? blocked(['no-loss', 'conforms'], vacuous) : result.unjudged?.[law];
  return unjudged ?? { cases: judged, faults: [] };
}

async function judgeRulesOf(
  session: Session,
  { faults, judgedByRules = 0, sample }: Replay,
): Promise<Verdict> {
  const { contract, subject } = session;
  const own = faults.filter(({ law }) => law === 'rules');
  // The pass pairs by order where there is no id, and cannot wait for ever for a message's last output.
  const isSure = (fault: Fault): boolean =>
    hasRecurred(fault) ||
    (identityOf(contract).isIdFixed &&
      !contract.rules.find(({ name }) => name === fault.kind)?.uses.has('outputs'));
  const doubted = own
    .filter((fault) => !isSure(fault))
    .map(({ kind }) =>
      unknown(
        `the rule "${kind}" failed on outputs that may not be its message's, and held when that was sent alone\n  Give the contract an "id".`,
      ),
    );
  const ofPass = combine([verdictOfRules(own.filter(isSure), judgedByRules), ...doubted]);
  if (!subject.pipeline) return ofPass;
  // The pass does not see the messages between stages.
  const ofSample = await judgeOn(session, rules, trafficOf(contract, sample()));
  const note = `The rules of a pipeline's stages were put only to the first ${sample().length} messages.`;
  return { ...(own.length > 0 ? combine([ofPass, ofSample]) : ofSample), note };
}

export function replayOnce(session: Session, file: string, part?: Shard): Promise<Replay> {
  return session.remember('replay', [file, part], async () => {
    const bar = progressBar(process.stderr);
    try {
      const pass: typeof replay =
        session.contract.kind === 'aggregate'
          ? (await import('./aggregate-replay.ts')).replayAggregate
          : replay;
      return await pass(session, file, hasPerson(session.subject) ? () => {} : bar.show, part);
    } finally {
      bar.clear();
    }
  });
}
