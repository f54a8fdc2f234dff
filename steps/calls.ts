import { counted } from '../src/core/finding.ts';
import { eventsOf, type History, lookUpsOf, type Requested } from '../src/core/script/history.ts';
import { type Awaited, type Calls, isServiceAction } from '../src/core/script/script.ts';
import { failUnshrunk } from '../src/gherkin/failure.ts';
import { recheckAtEnd } from '../src/gherkin/late-counts.ts';
import { withValidRoute } from '../src/gherkin/play-service.ts';
import type { Scenario } from '../src/gherkin/scenario.ts';
import type { Phrase } from '../src/gherkin/sentences.ts';
import { callsIn, observe, requested } from '../src/gherkin/turn.ts';
import { busiestMoment, listedCalls } from '../src/judge/checks/calls/in-flight.ts';
import { unmet } from '../src/judge/checks/expectations/expectation.ts';
import { isAmong } from '../src/rig/services/table.ts';
import { type StepDefinition, Then, When } from './define.ts';

/** How long to wait for an excess call to appear, before the held answers are released. */
const GRACE_MS = 100;

const CALLS: Phrase<Calls> = [
  ['{string=shortener}', (service) => ({ service })],
  ['{string=shortener} with {string=GET /resolve}', (service, route) => ({ service, route })],
];

function openCalls({ history }: Scenario, calls: Calls): Requested[] {
  const ended = new Set(eventsOf(history, 'answered').map(({ call }) => call));
  return eventsOf(history, 'requested').filter((each) => isAmong(calls, each) && !ended.has(each.call));
}

async function awaitCalls(scenario: Scenario, until: Awaited): Promise<void> {
  await scenario.wait({ do: 'await', until, atMostMs: scenario.runner.timeoutMs });
  await scenario.wait({ do: 'quiet', ms: GRACE_MS });
  scenario.record({ notes: ['That no more calls were in flight rests on a quiet period of 0.1 s.'] });
}

/** While answers are held, each further held call would be one more in flight. */
function allowInFlight(scenario: Scenario, calls: Calls, most: number): void {
  const holds = scenario.script.filter(isServiceAction).filter((action) => action.do === 'hold');
  const eventsIn = (history: History): Requested[] =>
    callsIn(history, calls).filter((call) => holds.some((hold) => isAmong(hold, call)));
  const room = most - openCalls(scenario, calls).length;
  const count = eventsIn(scenario.history).length + room;
  recheckAtEnd(scenario, { where: ['service', calls.service], eventsIn, count });
}

/** Counts before the input is closed, since closing releases the held answers. */
async function expectInFlight(scenario: Scenario, calls: Calls, count: number): Promise<void> {
  scenario.requireService(withValidRoute(scenario, calls).service);
  if (!scenario.isHolding)
    scenario.refuse(
      'no answers are being held, so calls end as soon as they begin',
      `Start with: Given the "${calls.service}" service holds its answers`,
    );
  await awaitCalls(scenario, { of: 'in-flight', ...calls, count });
  const open = openCalls(scenario, calls);
  if (open.length === count) return allowInFlight(scenario, calls, count);
  await scenario.runner.diagnose(scenario.history);
  const summary = `"${calls.service}" had ${counted(open.length, 'call')} in flight, not ${count}.`;
  failUnshrunk(scenario, [unmet(summary, listedCalls('in flight', open))]);
}

export const callSteps: StepDefinition[] = [
  When(
    'the {string=shortener} service releases {int=1} answer(s)',
    { about: 'Sends the oldest that it holds, and goes on holding the others.' },
    (scenario, service: string, count: number) => {
      scenario.requireService(service);
      if (openCalls(scenario, { service }).length < count)
        scenario.refuse(
          `"${service}" is not known to hold ${counted(count, 'answer')} yet`,
          `Put this before it: Then ${count} calls to "${service}" are in flight`,
        );
      return scenario.act({ do: 'release', service, count });
    },
  ),
  Then(
    '{int=3} call(s) to {service} is/are in flight',
    {
      about: 'Exactly so many are open together, while answers are held. An abandoned call is not in flight.',
      phrases: { service: CALLS },
    },
    (scenario, count: number, calls: Calls) => expectInFlight(scenario, calls, count),
  ),
  Then(
    'at most {int=3} call(s) to {string=shortener} was/were ever in flight',
    { about: 'Since the scenario began. Hold or delay the answers, or no two calls can meet.' },
    async (scenario, count: number, service: string) => {
      scenario.requireService(service);
      const isSlow = scenario.script.some(
        (action) => (action.do === 'hold' || action.do === 'delay') && action.service === service,
      );
      if (!isSlow)
        scenario.refuse(
          `"${service}" answers at once, so no two calls could be in flight together`,
          `Start with: Given the "${service}" service takes 50 ms to answer`,
        );
      if (scenario.isHolding) {
        await awaitCalls(scenario, { of: 'requested', service, count: 1 });
        allowInFlight(scenario, { service }, count);
      }
      await observe(scenario, scenario.isHolding ? undefined : { quietMs: GRACE_MS });
      const open = busiestMoment(scenario.history, (request) => request.service === service);
      if (open.length === 0)
        scenario.refuse(
          `"${service}" has not been called, so there is nothing to judge`,
          'Send a message that calls it.',
        );
      const summary = `"${service}" had ${counted(open.length, 'call')} in flight, which is more than ${count}.`;
      if (open.length > count) failUnshrunk(scenario, [unmet(summary, listedCalls('in flight', open))]);
    },
  ),
  Then(
    'the {string=shortener} service was asked for {int=10} key(s) in {int=1} call(s)',
    { about: 'Exactly so many since the scenario began. A call to a route that is not "bulk" asks for one.' },
    async (scenario, service: string, keys: number, count: number) => {
      const calls = await requested(scenario, { service }, count);
      const asked = calls.flatMap(lookUpsOf).length;
      if (asked === keys && calls.length === count) return;
      const summary = `"${service}" was asked for ${counted(asked, 'key')} in ${counted(calls.length, 'call')}, not ${keys} in ${count}.`;
      failUnshrunk(scenario, [unmet(summary, listedCalls('call', calls))]);
    },
  ),
];
