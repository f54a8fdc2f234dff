import type { Fault } from '../core/fault.ts';
import { type Finding, faultKey } from '../core/finding.ts';
import type { History } from '../core/script/history.ts';
import { isDisturbance, isSceneAction, type Script } from '../core/script/script.ts';
import { standsAlone } from '../engine/announcements.ts';
import { type Experiment, faultOf, shrink } from '../engine/shrinking/shrink.ts';
import { explainShortfall } from '../judge/checks/expectations/shortfall.ts';
import { describeFaults } from '../report/fault-text.ts';
import { earlyFaultToReport, type FaultSource, faultsToReport } from '../report/gherkin/kept-scenario.ts';
import { hideInRecord } from '../report/hide-secrets.ts';
import { type SubjectRecord, subjectRecord } from '../report/record.ts';
import type { Scenario } from './scenario.ts';

/** The stage did not do as the scenario says. */
export class StageFault extends Error {
  override readonly name = 'StageFault';

  constructor(faults: Fault[]) {
    super(describeFaults(faults));
    // A stack trace through stagecheck would not help the reader.
    this.stack = this.message;
  }
}

/** Fails the scenario. `then` is the last step of the scenario that is saved to reproduce the fault. */
export function fail(scenario: Scenario, found: Fault[], then?: string): never {
  const faults = faultsToReport(found, sourceOf(scenario, then));
  scenario.record({ faults });
  throw new StageFault(faults);
}

function sourceOf({ text, subject, seed, replaying }: Scenario, then = text.step?.text ?? ''): FaultSource {
  return { subject, seed, given: text.given, then, isReplay: Boolean(replaying) };
}

/** While `work` runs, the reports hear at once of each fault that `willFail` says will fail the scenario. */
export async function announcing<T>(
  scenario: Scenario,
  willFail: (fault: Fault) => boolean,
  work: () => Promise<T>,
  then?: string,
): Promise<T> {
  const { session, subject, contract } = scenario;
  const outer = session.onFault;
  session.onFault = (fault, isShrunk) => {
    if (!standsAlone(fault, isShrunk) || !willFail(fault)) return;
    const found = {
      subject: hideInRecord({ subject: subjectRecord(subject) }, contract).subject as SubjectRecord,
      fault: earlyFaultToReport(fault, sourceOf(scenario, then)),
      isShrunk,
    };
    scenario.record({ found });
  };
  try {
    return await work();
  } finally {
    session.onFault = outer;
  }
}

/**
 * Fails on the first finding, if any, without shrinking: an expectation that lists messages fits only the original
 * input.
 */
export function failUnshrunk(scenario: Scenario, [finding]: Finding[]): void {
  if (!finding) return;
  const { stream: messages, history } = scenario;
  fail(scenario, [faultOf({ messages, finding: explainShortfall(finding, history), history }, 'unshrunk')]);
}

/** Runs a check that is valid for any input. If the check fails, shrinks the input and fails the scenario. */
export async function checkAndShrink(
  scenario: Scenario,
  check: (history: History) => Finding[],
  then?: string,
): Promise<void> {
  const seen = scenario.history;
  const findings = check(seen);
  const [finding] = findings.toSorted(
    (a, b) => Number(Boolean(a.explainedBy)) - Number(Boolean(b.explainedBy)),
  );
  if (!finding) return;
  const evidence = { messages: scenario.stream, finding, history: seen };
  if (!scenario.reportsFailures || !isRepeatable(scenario)) return failUnshrunk(scenario, [finding]);
  const { session } = scenario;
  const experiment: Experiment = async (messages) => {
    const history = await session.run(messages);
    return { history, findings: check(history) };
  };
  const { fault } = await announcing(
    scenario,
    () => true,
    () => shrink(session, experiment, evidence),
    then,
  );
  // Shrinking sends plain batches. If the scenario did more than that, a fault that does not recur may still be real.
  if (fault.extent === 'once' && !isBatch(scenario)) return failUnshrunk(scenario, [finding]);
  const others = findings.filter((each) => faultKey(each) === faultKey(finding)).length - 1;
  fail(scenario, [others > 0 ? { ...fault, alsoSeen: [`${others} more in this scenario`] } : fault], then);
}

/** Whether the script holds all that was done, and the services behaved one way throughout. */
export function isRepeatable(scenario: Scenario): boolean {
  const { script, sent } = scenario;
  const start = script.findIndex((action) => !isSceneAction(action));
  const changesServices = script
    .slice(start)
    .some((action) => isSceneAction(action) && action.do !== 'release');
  return sent.length > 0 && !changesServices && canRunAgain(scenario, script);
}

/** Whether this part of a scenario's script would behave the same in a fresh process. */
export function canRunAgain({ text }: Scenario, script: Script): boolean {
  const loses = script.some((action) => ['lose', 'restart-broker', 'job'].includes(action.do));
  return !loses && !text.hasUnscriptedStep && !script.some(isDisturbance);
}

/** Whether all that the scenario did was to send messages, with no waiting between them, and to one input. */
export function isBatch({ script, contract }: Scenario): boolean {
  if (contract.inputs.size > 0) return false;
  return script.every((action) => isSceneAction(action) || action.do === 'send' || action.do === 'close');
}
