import { TOO_MANY_REQUESTS } from '../src/contract/services/retrying.ts';
import { type Fact, times } from '../src/core/finding.ts';
import { eventsOf } from '../src/core/script/history.ts';
import { type Calls, OUTAGE_STATUS } from '../src/core/script/script.ts';
import { partialsIn, requireMessages } from '../src/gherkin/expected-messages.ts';
import { failUnshrunk } from '../src/gherkin/failure.ts';
import { play, withValidRoute } from '../src/gherkin/play-service.ts';
import type { Scenario } from '../src/gherkin/scenario.ts';
import type { Phrase } from '../src/gherkin/sentences.ts';
import { type Argument, valueIn } from '../src/gherkin/step-arguments.ts';
import { requested } from '../src/gherkin/turn.ts';
import { unmet } from '../src/judge/checks/expectations/expectation.ts';
import { docString, Given, type StepDefinition, Then, When } from './define.ts';

const LINK = docString('{"url": "https://example.com/story"}');

/** What a service is to do, before the step says which service. */
type Rule<Action = Parameters<typeof play>[1]> = Action extends unknown ? Omit<Action, 'service'> : never;

const OUTAGE = { do: 'fail', status: OUTAGE_STATUS } as const;

const ROUTE: Phrase<string | undefined> = [
  ['', () => undefined, 'Answers every call with this. Unscripted, it makes up answers that fit "response".'],
  [
    ' {string=GET /resolve?url=https://t.example/a} with',
    (route) => route,
    'Answers the calls that match a route. The latest step wins.',
  ],
];

const BEHAVIOUR: Phrase<Rule> = [
  [
    'answers {string=GET /resolve} with status {int=404}',
    (route, status) => ({ do: 'answer', route, status }),
    'Answers them with a status and no body.',
  ],
  ['always fails', () => ({ ...OUTAGE, times: 'always' }), 'Answers every call with status 503.'],
  [
    'always fails {string=GET /resolve?url=https://t.example/b}',
    (route) => ({ ...OUTAGE, route, times: 'always' }),
    'Fails only the calls that match a route.',
  ],
  ['fails {int=2} time(s)', (times) => ({ ...OUTAGE, times }), 'Fails the next calls, and then answers.'],
  [
    'fails {int=1} time(s) with status {int=500}',
    (times, status) => ({ do: 'fail', status, times }),
    'The same, with another status.',
  ],
  [
    'fails each request {int=2} time(s)',
    (times) => ({ ...OUTAGE, times, each: true }),
    'Fails each distinct request so often, and then answers it.',
  ],
  [
    'hangs up {int=1} time(s)',
    (times) => ({ do: 'fail', status: 'reset', times }),
    'Resets the connection on the next calls.',
  ],
  [
    'never answers {int=1} time(s)',
    (times) => ({ do: 'fail', status: 'hang', times }),
    'Takes the next calls and leaves them open for good. The stage has "errors.callTimeout" to give up.',
  ],
  [
    'cuts its answer short {int=1} time(s)',
    (times) => ({ do: 'fail', status: 'cut-body', times }),
    'Sends status 200 and half of the body, and closes the connection.',
  ],
  [
    'answers with a page of HTML {int=1} time(s)',
    (times) => ({ do: 'fail', status: 'not-json', times }),
    'Sends status 200 and a body that is not JSON, as a proxy may.',
  ],
  [
    'asks for a wait of {int=1} second(s) {int=2} time(s)',
    (retryAfter, times) => ({ do: 'fail', status: TOO_MANY_REQUESTS, retryAfter, times }),
    'Answers the next calls with status 429 and "Retry-After". The wait does not count against the stage.',
  ],
  [
    'takes {int=50} ms to answer',
    (ms) => ({ do: 'delay', ms }),
    'Delays every answer. The delay does not count against the stage.',
  ],
  [
    'holds its answers',
    () => ({ do: 'hold' }),
    'Takes calls, and answers none until released or until the input is closed.',
  ],
  [
    'holds its answer to {string=GET /resolve?url=https://t.example/slow}',
    (route) => ({ do: 'hold', route }),
    'Holds only the calls that match a route.',
  ],
];

const CHANGE: Phrase<Rule> = [
  ['recovers', () => ({ do: 'recover' }), 'Ends its failures.'],
  ['releases its answer(s)', () => ({ do: 'release' }), 'Sends what it held, and holds no more.'],
];

type CallCount = { count: number; route?: string };

const CALLED: Phrase<CallCount> = [
  [
    'called {int=3} time(s)',
    (count) => ({ count }),
    'Exactly so often since the scenario began, failed calls included.',
  ],
  [
    'called {int=1} time(s) with {string=GET /resolve}',
    (count, route) => ({ count, route }),
    'The same, for the calls that match a route.',
  ],
  ['not called', () => ({ count: 0 }), 'Not once.'],
];

function script(scenario: Scenario, service: string, rule: Rule): Promise<void> {
  return play(scenario, { ...rule, service });
}

async function expectCalls(scenario: Scenario, service: string, { count, route }: CallCount): Promise<void> {
  const calls: Calls = { service, route };
  const made = await requested(scenario, withValidRoute(scenario, calls), count);
  if (made.length === count) return;
  const all = eventsOf(scenario.history, 'requested').filter((call) => call.service === service);
  const facts = all.slice(0, 8).map(({ method, target }): Fact => ['call', `${method} ${target}`]);
  const what = calls.route ? ` with "${calls.route}"` : '';
  failUnshrunk(scenario, [
    unmet(`"${calls.service}" was called${what} ${times(made.length)}, not ${times(count)}.`, facts),
  ]);
}

export const serviceSteps: StepDefinition[] = [
  Given(
    'the {string=shortener} service answers{route}:',
    { phrases: { route: ROUTE }, traits: { acts: true }, under: LINK },
    (scenario, service: string, route: string | undefined, body: Argument) =>
      play(scenario, { do: 'answer', service, route, status: 200, body: valueIn(scenario, body) }),
  ),
  Given(
    'the {string=shortener} service {behaviour}',
    { phrases: { behaviour: BEHAVIOUR }, traits: { acts: true } },
    script,
  ),
  When('the {string=shortener} service {change}', { phrases: { change: CHANGE } }, script),
  Then(
    'the {string=shortener} service was {called}',
    { phrases: { called: CALLED }, traits: (_, { route }: CallCount) => ({ countedRoute: route }) },
    expectCalls,
  ),
  Then(
    'the {string=shortener} service was sent:',
    { about: 'One request body for each of these, with at least these fields, in any order.', under: LINK },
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
