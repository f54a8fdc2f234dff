import { isUtf8 } from 'node:buffer';
import { isValidInput } from '../src/contract/validity.ts';
import { counted, type Finding, shown } from '../src/core/finding.ts';
import type { Message } from '../src/core/message.ts';
import { eventsOf, type Stored } from '../src/core/script/history.ts';
import { checkAndShrink, failUnshrunk } from '../src/gherkin/failure.ts';
import type { Scenario } from '../src/gherkin/scenario.ts';
import type { Phrase } from '../src/gherkin/sentences.ts';
import { type Argument, messagesFor, requireText } from '../src/gherkin/step-arguments.ts';
import { checkEvery, observe, stored } from '../src/gherkin/turn.ts';
import { checkKeyKept } from '../src/judge/checks/error-record.ts';
import { listed, unmet } from '../src/judge/checks/expectations/expectation.ts';
import { holdsOriginal } from '../src/judge/pairing/original.ts';
import { docString, type StepDefinition, Then } from './define.ts';

const SENT: Phrase<'one' | 'all'> = [
  [
    'the message',
    () => 'one',
    'One record, of the last message sent; or of the bad one, if just one was bad.',
  ],
  ['the messages', () => 'all', 'One record for each message sent.'],
];

const traits = { expectsBadInput: true };

function listRecords(records: Stored[]): Finding['facts'] {
  return listed(
    'stored',
    records.map(({ record }) => record),
  );
}

function requireStore(scenario: Scenario): void {
  if (scenario.contract.errors?.original) return;
  scenario.refuse(
    `the contract of "${scenario.subject.name}" has no error store`,
    'Describe its records, as in: errors: { original: /message, reason: /error }',
  );
}

async function expectStored(scenario: Scenario, messages: Message[]): Promise<void> {
  requireStore(scenario);
  if (messages.length === 0) scenario.refuse('no message was sent', 'Send one first.');
  const records = await stored(scenario, messages.length);
  const left = [...records];
  // Bytes that are not UTF-8 match any record, so those messages are matched last.
  const missing = messages
    .toSorted((a, b) => Number(isUtf8(b.bytes)) - Number(isUtf8(a.bytes)))
    .filter((message) => {
      const at = left.findIndex((record) => !isUtf8(message.bytes) || holdsOriginal(record, message));
      return at < 0 || left.splice(at, 1).length === 0;
    });
  if (missing.length + left.length === 0) return expectKeysKept(scenario, messages, records);
  const summary =
    records.length === 0
      ? 'The error store is empty.'
      : missing.length > 0
        ? 'The error store does not hold what was expected.'
        : 'The error store holds more than was expected.';
  failUnshrunk(scenario, [unmet(summary, [...listed('missing', missing), ...listRecords(left)])]);
}

function expectKeysKept(scenario: Scenario, messages: Message[], records: Stored[]): void {
  const findings = records.flatMap((record) => {
    const message = messages.find((each) => holdsOriginal(record, each));
    const problem = message && checkKeyKept(message, record, scenario.history, scenario.contract);
    return problem
      ? [{ ...unmet(`A message ${problem.summary}.`, problem.facts), cause: problem.cause }]
      : [];
  });
  failUnshrunk(scenario, findings);
}

async function expectSentStored(scenario: Scenario, which: 'one' | 'all'): Promise<void> {
  // A last line with no line end only counts as sent once the input is closed.
  await observe(scenario);
  const sent = scenario.sent.slice(scenario.ports.stored.sentBefore);
  if (which === 'all') return expectStored(scenario, sent);
  const bad = sent.filter((message) => !isValidInput(scenario.contract, message));
  await expectStored(scenario, bad.length === 1 ? bad : sent.slice(-1));
}

export const errorStoreSteps: StepDefinition[] = [
  Then(
    'the error store is empty',
    { about: 'Nothing was stored. If the contract describes no records, nothing may be logged.' },
    async (scenario) => {
      const check = (records: Stored[]): Finding[] =>
        records.length === 0 ? [] : [unmet('The error store is not empty.', listRecords(records))];
      const records = await stored(scenario, 0);
      // With no description of a record, any line that the stage logs might be one.
      scenario.finalChecks.push(() => {
        if (scenario.history.log.length > 0) requireStore(scenario);
        return [];
      });
      if (scenario.ports.stored.start > 0) return failUnshrunk(scenario, check(records));
      await checkAndShrink(scenario, (history) => check(eventsOf(history, 'stored')));
    },
  ),
  Then('the error store holds {sent}', { phrases: { sent: SENT }, traits }, expectSentStored),
  Then(
    'the error store holds:',
    {
      traits,
      about: 'One record for each of these originals, and no others.',
      under: docString('{"id": 1, "text": "Hello"}'),
    },
    (scenario, argument: Argument) => expectStored(scenario, messagesFor(scenario, 'input', argument)),
  ),
  Then(
    'the error store holds {int=2} record(s)',
    { traits, about: 'Exactly this many.' },
    async (scenario, count: number) => {
      requireStore(scenario);
      const records = await stored(scenario, count);
      if (records.length !== count)
        failUnshrunk(scenario, [
          unmet(
            `The error store holds ${counted(records.length, 'record')}, not ${count}.`,
            listRecords(records),
          ),
        ]);
    },
  ),
  Then(
    'the reason mentions {string=503}',
    { traits, about: 'Something was stored, and every reason holds this text.' },
    async (scenario, text: string) => {
      requireStore(scenario);
      requireText(scenario, text);
      await checkEvery(scenario, 'stored', (records) => {
        if (records.length === 0) return [unmet('The error store is empty.')];
        const others = records.filter(
          ({ reason }) => !(typeof reason === 'string' ? reason : shown(reason)).includes(text),
        );
        return others.length > 0 ? [unmet(`A reason does not mention "${text}".`, listRecords(others))] : [];
      });
    },
  ),
];
