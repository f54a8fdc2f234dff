import type { Fault } from '../core/fault.ts';
import { type Finding, faultKey } from '../core/finding.ts';
import type { History } from '../core/script/history.ts';
import { isDisturbance, isSceneAction, type Script } from '../core/script/script.ts';
import { type Experiment, faultOf, shrink } from '../engine/shrinking/shrink.ts';
import { describeFaults } from '../report/fault-text.ts';
import { faultsToReport } from '../report/gherkin/kept-scenario.ts';
import type { Scenario } from './scenario.ts';

/** The stage did not do as the scenario says. */
export class StageFault extends Error {
  override readonly name = 'StageFault';

  constructor(faults: Fault[]) {
    super(describeFaults(faults));
    // Where our code noticed is no help to the reader.
    this.stack = this.message;
  }
}

/** `then` is the step that a kept scenario ends on. */
export function fail(scenario: Scenario, found: Fault[], then = scenario.story.step?.text ?? ''): never {
  const { story, contract, seed } = scenario;
  const faults = faultsToReport(found, {
    contract,
    seed,
    given: story.given,
    then,
    isReplay: Boolean(scenario.replaying),
  });
  scenario.record({ faults });
  throw new StageFault(faults);
}

/** For an expectation that names its messages, which would be wrong for any other input. */
export function failUnshrunk(scenario: Scenario, [finding]: Finding[]): void {
  if (finding)
    fail(scenario, [faultOf({ messages: scenario.stream, finding, history: scenario.history }, 'unshrunk')]);
}

/** For a check that means the same on any input: if it fails on this run, fails with the smallest input. */
export async function hold(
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
  if (!isRepeatable(scenario)) return failUnshrunk(scenario, [finding]);
  const { session } = scenario;
  const experiment: Experiment = async (messages) => {
    const history = await session.run(messages);
    return { history, findings: check(history) };
  };
  const { fault } = await shrink(session, experiment, evidence);
  // A batch is not a conversation or a run of raw bytes, so not recurring in one says nothing.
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

/** Whether this much of a scenario's script would come to the same in another process. */
export function canRunAgain({ story }: Scenario, script: Script): boolean {
  const loses = script.some((action) => ['lose', 'restart-broker', 'job'].includes(action.do));
  return !loses && !story.hasUnscriptedStep && !script.some(isDisturbance);
}

/** Whether all that the scenario did was to send messages, with no waiting between them. */
export function isBatch({ script }: Scenario): boolean {
  return script.every((action) => isSceneAction(action) || action.do === 'send' || action.do === 'close');
}
