import { checkEnding } from '../checks/ending.ts';
import { counted } from '../checks/finding.ts';
import { judgeConformity } from '../checks/judge-run.ts';
import { isControl, waiverOf } from '../contract/contract.ts';
import type { Subject } from '../contract/subject.ts';
import { isValidInput, whyInvalid } from '../contract/validity.ts';
import { describeLocation } from '../files/setup-error.ts';
import type { Message } from '../json/message.ts';
import { isAnswered, pair } from '../outcomes/pair.ts';
import { badEnding, eventsOf, type History, messagesOf } from '../script/history.ts';
import { checkConsumers } from './consumers.ts';
import { exampleIn } from './example.ts';
import { fail, failUnshrunk, hold } from './failure.ts';
import { replayVerdict } from './replaying.ts';
import type { Scenario } from './scenario.ts';
import { refuseEmptyRun, refuseUnusedGivens } from './unused-steps.ts';

const EXPECTS_EXIT = /^the stage exits with status (?!0$)/;
const MOST_LISTED = 3;

/** The checks that every scenario gets without asking: the stage keeps running, and what it writes fits. */
export async function vet(scenario: Scenario): Promise<void> {
  if (scenario.isVetted || scenario.story.law) return;
  if (scenario.script.findLast((action) => action.do === 'job')?.isMeantToFail) return;
  scenario.isVetted = scenario.isClosed;
  const { subject } = scenario.runner;
  const expectsExit = scenario.story.says(EXPECTS_EXIT);
  const hasBadInput = scenario.sent.some((message) => !isValidInput(subject.contract, message));
  const ending = hasBadInput ? 'bad lines are handled as the contract says' : 'no message is lost';
  await hold(
    scenario,
    (history) => (mayExit(history, subject, expectsExit) ? [] : checkEnding(history, subject)),
    ending,
  );
  if (!waiverOf(subject.contract, 'conforms')) {
    await hold(scenario, (history) => judgeConformity(history, subject), 'every output fits the contract');
  }
  if (subject.stages.some(({ contract }) => contract.aggregation))
    await (await import('./window-vetting.ts')).vetWindows(scenario);
  await checkConsumers(scenario);
}

/** Ends a scenario whose steps all passed. */
export async function conclude(scenario: Scenario): Promise<void> {
  if (scenario.story.law) return;
  refuseUnusedGivens(scenario);
  if (!scenario.hasStarted && !scenario.replaying) return;
  if (scenario.replaying) {
    const verdicts = [
      await replayVerdict(scenario, scenario.replaying, 'no-loss'),
      await replayVerdict(scenario, scenario.replaying, 'conforms'),
    ];
    const faults = verdicts
      .flatMap((verdict) => verdict.faults)
      .filter(
        ({ law, kind }) =>
          !waiverOf(scenario.contract, law) && kind !== 'lost' && kind !== 'stored' && kind !== 'kept',
      );
    if (faults.length > 0) fail(scenario, faults, 'no message is lost');
    return;
  }
  await scenario.settle();
  await vet(scenario);
  for (const check of scenario.finalChecks) failUnshrunk(scenario, await check());
  refuseEmptyRun(scenario);
  scenario.record({ example: exampleIn(scenario.history, scenario.contract) });
}

/** Recorded messages are meant to be valid, so those that are not are named: the fault is theirs, not the stage's. */
export function noteInvalid(scenario: Scenario, messages: Message[], what: string): void {
  const { contract, story } = scenario;
  const invalid = messages.filter(
    (message) => !isValidInput(contract, message) && !isControl(contract, message.value),
  );
  if (invalid.length === 0) return;
  const lines = invalid
    .slice(0, MOST_LISTED)
    .map((each) => `  ${each.origin ?? describeLocation(story.location)}: ${whyInvalid(contract, each)}`);
  if (invalid.length > MOST_LISTED) lines.push(`  and ${invalid.length - MOST_LISTED} more`);
  const heading = `${invalid.length} of ${counted(messages.length, 'message')} in ${what} ${invalid.length === 1 ? 'breaks' : 'break'} the input schema${contract.legs?.length ? ' or the format' : ''} of "${contract.name}". The stage is not blamed for that.`;
  scenario.record({ notes: [[heading, ...lines].join('\n')] });
}

function mayExit(history: History, { stages, contract }: Subject, expectsExit: boolean): boolean {
  const ending = badEnding(history);
  if (ending?.type !== 'exited') return false;
  const errors = stages[ending.stage]?.contract.errors;
  const sent = messagesOf(history, 'sent');
  const hasBadInput = sent.some((message) => !isValidInput(contract, message));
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
