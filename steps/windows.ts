import type { Argument } from '../src/gherkin/step-arguments.ts';
import { observe } from '../src/gherkin/turn.ts';
import { Given, type StepDefinition, Then, When } from './define.ts';

const events = () => import('../src/gherkin/windows/timed-events.ts');
const panes = () => import('../src/gherkin/windows/expect-panes.ts');

export const windowSteps: StepDefinition[] = [
  Given(
    'the day is {word=2024-03-01}',
    { about: 'Times such as 10:05 and 90s count from the start of this day, in UTC. Default: 1970-01-01.' },
    async (scenario, date: string) => {
      (await import('../src/gherkin/windows/written-time.ts')).setDay(scenario, date);
      if (!scenario.hasStarted) scenario.text.markAsSetup();
    },
  ),
  When(
    'upstream sends these events:',
    {
      about: 'Sends an event for each row, at its time. The fields that have no column are filled in.',
      under: ['| time  | key   | amount |', '| 10:05 | north | 3      |'],
    },
    async (scenario, argument: Argument) => (await events()).sendEvents(scenario, argument),
  ),
  When(
    'the watermark advances to {word=11:00}',
    {
      about:
        'Sends a watermark message, or where the watermark is derived, an event whose panes no table shows.',
    },
    async (scenario, time: string) => (await events()).advanceTo(scenario, time),
  ),
  When(
    'the watermark advances past every window',
    { about: 'Far enough to close every window so far, lateness and all.' },
    async (scenario) => (await events()).advancePastAll(scenario),
  ),
  Then(
    'these panes come out:',
    {
      traits: { awaitsPanes: true },
      about:
        'Exactly these, since the last turn. The input stays open, unless only its end can bring a pane.',
      under: ['| key   | start | end   | result |', '| north | 10:00 | 11:00 | 3      |'],
    },
    async (scenario, argument: Argument) => (await panes()).expectPanes(scenario, { argument }),
  ),
  Then(
    'no pane comes out',
    { traits: { awaitsPanes: true }, about: 'None since the last turn. The input stays open.' },
    async (scenario) => (await panes()).expectPanes(scenario),
  ),
  Then(
    'these events are stored as too late:',
    {
      about: 'One error record for each, and no others. A row need only tell its event from the rest.',
      under: ['| time  | key   |', '| 10:05 | north |'],
    },
    async (scenario, argument: Argument) =>
      (await import('../src/gherkin/windows/stored-events.ts')).expectStoredEvents(scenario, argument),
  ),
  Then(
    'every pane is as the contract says',
    { about: 'Every scenario gets this check unasked. As a step, it is an error where it cannot be made.' },
    async (scenario) => {
      await observe(scenario);
      (await import('../src/gherkin/windows/implicit-checks.ts')).requireAudit(scenario);
    },
  ),
];
