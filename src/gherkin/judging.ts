// Runs a law as a step of a scenario.
import { waiverOf } from '../contract/contract.ts';
import type { History } from '../core/script/history.ts';
import { badEnding } from '../core/script/history.ts';
import { combine, reasonOf, skipped, statusOf } from '../core/verdict.ts';
import { excuseFrom, waiverFor, whyInapplicable } from '../engine/applicability.ts';
import type { Examined, Examiner } from '../engine/judge-law.ts';
import { judgePart, onOwnTraffic, onTraffic } from '../engine/judge-law.ts';
import type { Law, Part } from '../engine/law.ts';
import type { Session } from '../engine/session.ts';
import { trafficOf } from '../engine/traffic.ts';
import { checkInputs } from '../judge/checks/flow/job-files.ts';
import { judgeRun } from '../judge/checks/judge-run.ts';
import { validPart } from '../judge/pairing/valid-part.ts';
import { jobName } from '../laws/jobs/job-runs.ts';
import { ONE_PASS_LAWS, ONE_PASS_WINDOW_LAWS, onReplayOf } from '../tools/replay/verdicts.ts';
import { announcing, fail, failUnshrunk, isBatch, isRepeatable } from './failure.ts';
import { runImplicitChecks } from './implicit-checks.ts';
import type { Scenario } from './scenario.ts';

const SINGLE_RUN_LAWS = ['conforms', 'no-loss', 'no-duplicates', 'passthrough'];

/** Applies one part of a law to the messages that a scenario has sent. */
export async function judge(scenario: Scenario, law: Law, part: Part): Promise<'skipped' | undefined> {
  const { subject } = scenario.runner;
  const excuse = excuseFrom(subject, law, part);
  if (excuse) return scenario.skipAsWaived(excuse);
  // A condition that has a sentence is for the scenario itself to state.
  const unstated = law.applies.filter(({ sentence }) => !sentence);
  const inapplicable = whyInapplicable(subject, law, unstated);
  const examined = inapplicable
    ? { verdict: skipped(inapplicable.no) }
    : await announcingFaultsOf(scenario, law, part, () => examine(scenario, law, part));
  return report(scenario, [examined]);
}

/** A whole law. Where the scenario has sent nothing, the law sends what it does in `check`. */
export async function judgeWholeLaw(scenario: Scenario, law: Law): Promise<'skipped' | undefined> {
  const { subject } = scenario.runner;
  const excuses = law.parts.map((part) => excuseFrom(subject, law, part));
  if (excuses.every(Boolean)) return scenario.skipAsWaived(excuses[0] as string);
  const hasSent = scenario.hasStarted || scenario.replaying;
  const examiner: Examiner = hasSent ? (_, __, part) => examine(scenario, law, part) : onOwnTraffic;
  const parts: Examined[] = [];
  for (const part of law.parts)
    parts.push(
      await announcingFaultsOf(scenario, law, part, () =>
        judgePart(sessionOf(scenario), law, part, examiner, true),
      ),
    );
  return report(scenario, parts);
}

function announcingFaultsOf(
  scenario: Scenario,
  law: Law,
  part: Part,
  work: () => Promise<Examined>,
): Promise<Examined> {
  const isPartlyWaived = waiverFor(scenario.contract, law, part) !== undefined;
  return announcing(scenario, (fault) => fault.law === law.name && !isPartlyWaived, work);
}

async function report(scenario: Scenario, parts: Examined[]): Promise<undefined> {
  const verdict = combine(parts.map((part) => part.verdict));
  scenario.record({ notes: [verdict.note ?? [], ...parts.map(({ notes = [] }) => notes)].flat() });
  if (verdict.faults.length > 0) fail(scenario, verdict.faults);
  if (scenario.hasStarted) await runImplicitChecks(scenario);
  if (statusOf(verdict) === 'held') return;
  const [why, ...remedy] = (reasonOf(verdict) as string).split('\n');
  scenario.refuse(
    `this step has nothing to judge: ${why}`,
    remedy.join('\n').trim() || 'Send messages that put it to the test, or remove the step.',
  );
}

function sessionOf(scenario: Scenario): Session {
  const { session, consumers, predecessor } = scenario;
  session.consumers = consumers;
  session.predecessor = predecessor.subject && {
    session: scenario.sessionFor(predecessor.subject),
    ignore: predecessor.ignore,
  };
  return session;
}

async function examine(scenario: Scenario, law: Law, part: Part): Promise<Examined> {
  const session = sessionOf(scenario);
  const needsMessages = part.sends.length > 0;
  if (needsMessages && scenario.replaying) {
    if (![...ONE_PASS_LAWS, ...ONE_PASS_WINDOW_LAWS].includes(law.name))
      scenario.refuse(
        'this step needs more than one pass over the messages',
        'Send them with "upstream sends the messages in".',
      );
    return onReplayOf(scenario.replaying)(session, law, part);
  }
  if (needsMessages) await scenario.settle();
  const traffic = { ...trafficOf(session.contract, scenario.sent, scenario.stream), isAsked: true };
  const { history, isClosed } = scenario;
  const isSingleRun = SINGLE_RUN_LAWS.includes(law.name) && !waiverOf(session.contract, law.name);
  const failOn = (run: History): void =>
    failUnshrunk(
      scenario,
      judgeRun(run, session.subject).filter((finding) => finding.law === law.name),
    );
  // The run that really happened counts, even where it cannot be repeated.
  if (law.name === 'inputs-untouched')
    failUnshrunk(
      scenario,
      scenario.jobRuns.flatMap((run) => checkInputs(run, (stage) => jobName(session, stage))),
    );
  if (isClosed && traffic.invalid.length === 0) {
    if (isSingleRun && !isRepeatable(scenario)) failOn(history);
    if (isSingleRun || (isRepeatable(scenario) && isBatch(scenario))) session.adopt(traffic.valid, history);
  }
  const examined = await onTraffic(session, law, part, traffic);
  // The law ran the valid messages on their own. Among the invalid ones, they may have fared worse.
  const isMixed = isClosed && isSingleRun && traffic.invalid.length > 0 && !badEnding(history);
  if (isMixed && law.name !== 'conforms' && examined.verdict.faults.length === 0)
    failOn(session.subject.pipeline?.graph ? history : validPart(history, session.contract));
  return examined;
}
