import { unmet } from '../src/checks/expectation.ts';
import { type Fact, times } from '../src/checks/finding.ts';
import { partialsIn, requireMessages } from '../src/scenario/expected-messages.ts';
import { failUnshrunk } from '../src/scenario/failure.ts';
import { play, vetted } from '../src/scenario/play-service.ts';
import type { Scenario } from '../src/scenario/scenario.ts';
import { type Argument, valueIn } from '../src/scenario/step-arguments.ts';
import { requested } from '../src/scenario/turn.ts';
import { eventsOf } from '../src/script/history.ts';
import { type Calls, OUTAGE_STATUS } from '../src/script/script.ts';
import { Given, type StepDefinition, Then, When, withText } from './define.ts';
import { serviceFaultSteps } from './service-faults.ts';

const LINK = '{"url": "https://example.com/story"}';

async function expectCalls(scenario: Scenario, calls: Calls, count: number): Promise<void> {
  const made = await requested(scenario, vetted(scenario, calls), count);
  if (made.length === count) return;
  const all = eventsOf(scenario.history, 'requested').filter(({ service }) => service === calls.service);
  const facts = all.slice(0, 8).map(({ method, target }): Fact => ['call', `${method} ${target}`]);
  const what = calls.route ? ` with "${calls.route}"` : '';
  failUnshrunk(scenario, [
    unmet(`"${calls.service}" was called${what} ${times(made.length)}, not ${times(count)}.`, facts),
  ]);
}

export const serviceSteps: StepDefinition[] = [
  Given(
    'the {string} service answers:',
    {
      about: 'Answers every call with this. Unscripted, it makes up answers that fit "response".',
      example: withText('the "shortener" service answers:', LINK),
    },
    (scenario, service: string, body: Argument) =>
      play(scenario, { do: 'answer', service, status: 200, body: valueIn(scenario, body) }),
  ),
  Given(
    'the {string} service answers {string} with:',
    {
      about: 'Answers the calls that match a route. The latest step wins.',
      example: withText('the "shortener" service answers "GET /resolve?url=https://t.example/a" with:', LINK),
    },
    (scenario, service: string, route: string, body: Argument) =>
      play(scenario, { do: 'answer', service, route, status: 200, body: valueIn(scenario, body) }),
  ),
  Given(
    'the {string} service answers {string} with status {int}',
    {
      about: 'Answers them with a status and no body.',
      example: 'the "shortener" service answers "GET /resolve" with status 404',
    },
    (scenario, service: string, route: string, status: number) =>
      play(scenario, { do: 'answer', service, route, status }),
  ),
  Given(
    'the {string} service always fails',
    { about: 'Answers every call with status 503.', example: 'the "shortener" service always fails' },
    (scenario, service: string) =>
      play(scenario, { do: 'fail', service, status: OUTAGE_STATUS, times: 'always' }),
  ),
  Given(
    'the {string} service always fails {string}',
    {
      about: 'Fails only the calls that match a route.',
      example: 'the "shortener" service always fails "GET /resolve?url=https://t.example/b"',
    },
    (scenario, service: string, route: string) =>
      play(scenario, { do: 'fail', service, route, status: OUTAGE_STATUS, times: 'always' }),
  ),
  Given(
    'the {string} service fails {int} time(s)',
    { about: 'Fails the next calls, and then answers.', example: 'the "shortener" service fails 2 times' },
    (scenario, service: string, count: number) =>
      play(scenario, { do: 'fail', service, status: OUTAGE_STATUS, times: count }),
  ),
  Given(
    'the {string} service fails {int} time(s) with status {int}',
    {
      about: 'The same, with another status.',
      example: 'the "shortener" service fails 1 time with status 500',
    },
    (scenario, service: string, count: number, status: number) =>
      play(scenario, { do: 'fail', service, status, times: count }),
  ),
  Given(
    'the {string} service fails each request {int} time(s)',
    {
      about: 'Fails each distinct request so often, and then answers it.',
      example: 'the "shortener" service fails each request 2 times',
    },
    (scenario, service: string, count: number) =>
      play(scenario, { do: 'fail', service, status: OUTAGE_STATUS, times: count, each: true }),
  ),
  ...serviceFaultSteps,
  When(
    'the {string} service recovers',
    { about: 'Ends its failures.', example: 'the "shortener" service recovers' },
    (scenario, service: string) => play(scenario, { do: 'recover', service }),
  ),
  Given(
    'the {string} service takes {int} ms to answer',
    {
      about: 'Delays every answer. The delay does not count against the stage.',
      example: 'the "shortener" service takes 50 ms to answer',
    },
    (scenario, service: string, ms: number) => play(scenario, { do: 'delay', service, ms }),
  ),
  Given(
    'the {string} service holds its answers',
    {
      about: 'Takes calls, and answers none until released or until the input is closed.',
      example: 'the "shortener" service holds its answers',
    },
    (scenario, service: string) => play(scenario, { do: 'hold', service }),
  ),
  Given(
    'the {string} service holds its answer to {string}',
    {
      about: 'Holds only the calls that match a route.',
      example: 'the "shortener" service holds its answer to "GET /resolve?url=https://t.example/slow"',
    },
    (scenario, service: string, route: string) => play(scenario, { do: 'hold', service, route }),
  ),
  When(
    'the {string} service releases its answer(s)',
    {
      about: 'Sends what it held, and holds no more.',
      example: 'the "shortener" service releases its answers',
    },
    (scenario, service: string) => play(scenario, { do: 'release', service }),
  ),
  Then(
    'the {string} service was called {int} time(s)',
    {
      about: 'Exactly so often since the scenario began, failed calls included.',
      example: 'the "shortener" service was called 3 times',
    },
    (scenario, service: string, count: number) => expectCalls(scenario, { service }, count),
  ),
  Then(
    'the {string} service was called {int} time(s) with {string}',
    {
      about: 'The same, for the calls that match a route.',
      example: 'the "shortener" service was called 1 time with "GET /resolve"',
    },
    (scenario, service: string, count: number, route: string) =>
      expectCalls(scenario, { service, route }, count),
  ),
  Then(
    'the {string} service was not called',
    { about: 'Not once.', example: 'the "shortener" service was not called' },
    (scenario, service: string) => expectCalls(scenario, { service }, 0),
  ),
  Then(
    'the {string} service was sent:',
    {
      about: 'One request body for each of these, with at least these fields, in any order.',
      example: withText('the "shortener" service was sent:', LINK),
    },
    async (scenario, service: string, argument: Argument) => {
      const messages = partialsIn(scenario, argument, true);
      const calls = await requested(
        scenario,
        { service },
        messages.length,
        ({ body }) => body.bytes.length > 0,
      );
      const bodies = calls.map(({ body }) => body);
      requireMessages(
        scenario,
        { messages, inOrder: false, partial: true },
        bodies,
        `"${service}" was sent`,
        argument,
      );
    },
  ),
];
