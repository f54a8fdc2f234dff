import { waiverOf } from '../contract/contract.ts';
import { describeLocation } from '../contract/files/setup-error.ts';
import { contractAsWired } from '../contract/ports/as-wired.ts';
import type { Subject } from '../contract/subject.ts';
import { isValidInput } from '../contract/validity.ts';
import type { Finding } from '../core/finding.ts';
import { isJsonMessage, type Message } from '../core/message.ts';
import { badEnding, eventsOf, type History, messagesOf } from '../core/script/history.ts';
import { exampleIn } from '../engine/baseline/example.ts';
import { notesOnInvalid } from '../engine/traffic.ts';
import { checkEnding } from '../judge/checks/ending.ts';
import { hasInvalidSupplied, judgeConformity } from '../judge/checks/judge-run.ts';
import { checkRules, GUARD_THE_RULE, isMistakeInRule } from '../judge/checks/rules.ts';
import { isAnswered, pair } from '../judge/pairing/pair.ts';
import { replayOnce } from '../tools/replay/verdicts.ts';
import { type Assertion, scenarioStrength } from '../tools/strength/scenario-strength.ts';
import { checkConsumers } from './consumers.ts';
import { checkAndShrink, fail, failUnshrunk, isRepeatable } from './failure.ts';
import type { Scenario } from './scenario.ts';
import { refuseEmptyRun, refuseUnusedGivens } from './unused-steps.ts';

/** The checks that every scenario gets without asking: the stage keeps running, and what it writes fits. */
export async function runImplicitChecks(scenario: Scenario): Promise<void> {
  if (scenario.hasImplicitChecksRun) return;
  if (scenario.script.findLast((action) => action.do === 'job')?.isMeantToFail) return;
  scenario.hasImplicitChecksRun = scenario.isClosed;
  const { subject } = scenario.runner;
  const expectsExit = scenario.text.says('expectsFailingExit');
  const hasBadInput =
    hasInvalidSupplied(scenario.history, subject.contract) ||
    scenario.sent.some((message) => !isValidInput(subject.contract, message));
  const ending = hasBadInput ? 'bad lines are handled as the contract says' : 'no message is lost';
  await checkAndShrink(
    scenario,
    (history) => (mayExit(history, subject, expectsExit) ? [] : checkEnding(history, subject)),
    ending,
  );
  const excused = subject.stages.filter((stage) => waiverOf(contractAsWired(stage), 'conforms'));
  if (excused.length < subject.stages.length)
    await checkAndShrink(
      scenario,
      (history) => judgeConformity(history, subject, excused),
      'every output fits the contract',
    );
  if (subject.pipeline || !waiverOf(subject.contract, 'rules')) await checkRulesOf(scenario);
  if (subject.stages.some(({ contract }) => contract.aggregation))
    await (await import('./windows/implicit-checks.ts')).checkWindowsImplicitly(scenario);
  await checkConsumers(scenario);
}

async function checkRulesOf(scenario: Scenario): Promise<void> {
  // A run that is still open, or was disturbed, may not have all of a message's outputs.
  const isExcerpt = !scenario.isClosed || !isRepeatable(scenario);
  const check = (history: History): Finding[] =>
    checkRules(isExcerpt ? { ...history, isExcerpt } : history, scenario.runner.subject).findings;
  await checkAndShrink(
    scenario,
    (history) => check(history).filter((each) => !isMistakeInRule(each)),
    'every rule of the contract holds',
  );
  const [mistake] = check(scenario.history);
  if (mistake) scenario.refuse(mistake.summary, GUARD_THE_RULE);
}

/** Ends a scenario whose steps all passed. */
export async function conclude(scenario: Scenario): Promise<void> {
  refuseUnusedGivens(scenario);
  if (!scenario.hasStarted && !scenario.replaying) return;
  if (scenario.replaying) {
    const { faults: seen, notes } = await replayOnce(scenario.session, scenario.replaying);
    scenario.record({ notes });
    const faults = seen
      .filter(({ law }) => law === 'no-loss' || law === 'conforms')
      .filter(
        ({ law, kind }) =>
          !waiverOf(scenario.contract, law) && kind !== 'lost' && kind !== 'stored' && kind !== 'kept',
      );
    if (faults.length > 0) fail(scenario, faults, 'no message is lost');
    return;
  }
  await scenario.settle();
  await runImplicitChecks(scenario);
  for (const check of scenario.finalChecks) failUnshrunk(scenario, await check());
  refuseEmptyRun(scenario);
  scenario.record({
    example: exampleIn(scenario.history, scenario.contract),
    strength: scenarioStrength(scenario.contract, [...scenario.assertions, ...comparisonIn(scenario)]),
  });
}

/** A comparison with an old implementation expects each output to be just what it was. */
function comparisonIn({ predecessor, history, contract }: Scenario): Assertion[] {
  if (!predecessor.subject) return [];
  const outputs = messagesOf(history, 'received').filter(isJsonMessage);
  const ignore = [...predecessor.ignore, ...contract.volatile];
  return [{ outputs, expectation: { messages: outputs, inOrder: true, ignore } }];
}

export function noteInvalid(scenario: Scenario, messages: Message[], what: string): void {
  scenario.record({
    notes: notesOnInvalid(scenario.contract, messages, what, describeLocation(scenario.text.location)),
  });
}

function mayExit(history: History, { stages, contract }: Subject, expectsExit: boolean): boolean {
  const ending = badEnding(history);
  if (ending?.type !== 'exited') return false;
  const errors = stages[ending.stage]?.contract.errors;
  const sent = messagesOf(history, 'sent');
  const hasBadInput =
    hasInvalidSupplied(history, contract) || sent.some((message) => !isValidInput(contract, message));
  const hadOutage = eventsOf(history, 'requested').some(({ failed }) => failed);
  // A stage may sum up bad lines in its exit status, as long as it got to the end.
  const last = pair(history, contract).outcomes.at(-1);
  const gotThrough =
    last?.inputs.includes(sent.at(-1) as Message) && isAnswered(last) && ending.signal === null;
  return (
    expectsExit ||
    (hasBadInput && (errors?.invalid === 'exit' || gotThrough)) ||
    (hadOutage && errors?.exhausted === 'exit')
  );
}
