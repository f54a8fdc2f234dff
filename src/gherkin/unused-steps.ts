// A scenario whose steps all passed may still have proved less than it reads.
import { matchesRoute } from '../contract/services/service.ts';
import { eventsOf, type Requested } from '../core/script/history.ts';
import { isServiceAction } from '../core/script/script.ts';
import { equivalence } from '../laws/messages/equivalence.ts';
import { fits } from '../laws/pipelines/fits.ts';
import { isAmong } from '../rig/services/table.ts';
import type { Scenario } from './scenario.ts';

const MOST_LISTED = 3;

/** Refuses a `Given` that has no effect, because no later step uses it. */
export function refuseUnusedGivens(scenario: Scenario): void {
  const { text, statedConsumers, predecessor } = scenario;
  if (text.isOnlySetup)
    scenario.refuse('this scenario sends nothing and expects nothing', 'Add a When and a Then.');
  const [consumer] = statedConsumers.keys();
  if (consumer !== undefined && !scenario.hasStarted && !text.says('law', fits.name))
    scenario.refuse(
      `no output was held to what the "${consumer}" consumer needs`,
      'Send messages with "upstream sends". The outputs of a replay or a load are not kept.',
    );
  if ((predecessor.subject || predecessor.ignore.length > 0) && !text.says('law', equivalence.name))
    scenario.refuse(
      'nothing is compared with what the stage replaces',
      'Add: Then it does the same as what it replaces',
    );
}

/** Refuses a finished run that gave the steps nothing to judge. */
export function refuseEmptyRun(scenario: Scenario): void {
  const { text, script, history } = scenario;
  // With no Then, the checks that every scenario gets still judge whatever came out.
  const hasOutput = history.events.some(({ type }) => ['received', 'emitted', 'stored'].includes(type));
  const expectsFailure = script.some((action) => action.do === 'job' && action.isMeantToFail);
  if (text.lacks('Then') && !hasOutput && !expectsFailure)
    scenario.refuse(
      'this scenario expects nothing, and nothing came out to be judged',
      'Add a Then, such as: Then downstream receives nothing',
    );
  const hasActed = hasOutput || eventsOf(history, 'requested').length > 0;
  if (text.lacks('When') && !hasActed && !text.says('needsNoInput'))
    scenario.refuse(
      'this scenario sends nothing, so there is nothing to judge',
      'Send a message. To test an empty input, say: When upstream closes',
    );
  refuseUnmatchedRoutes(scenario);
}

/**
 * A service that was never called is fine. A rule for a route that matches none of the service's calls is probably
 * a typo.
 */
function refuseUnmatchedRoutes(scenario: Scenario): void {
  const rules = scenario.script.filter(isServiceAction);
  for (const { do: kind, service, route } of rules) {
    const calls = eventsOf(scenario.history, 'requested').filter((call) => call.service === service);
    if (route === undefined || calls.length === 0 || isKnownRoute(scenario, service, route, calls)) continue;
    // A Background may script more answers than any one scenario needs.
    const isSpare =
      kind === 'answer' &&
      calls.every((call) => rules.some((rule) => rule.do === 'answer' && isAmong(rule, call)));
    if (isSpare) continue;
    const made = [...new Set(calls.map(({ method, target }) => `${method} ${target}`))].slice(0, MOST_LISTED);
    scenario.refuse(
      `no call to "${service}" matched "${route}", so that step had no effect`,
      `The stage called ${made.join(', ')}. If that is meant, add: Then the "${service}" service was called 0 times with "${route}"`,
    );
  }
}

/** Whether the stage called the route, perhaps with other values, or the contract or another step names the route. */
function isKnownRoute(
  { text, contract }: Scenario,
  service: string,
  route: string,
  calls: Requested[],
): boolean {
  const [endpoint = '', query = ''] = route.split(/\?(.*)/s);
  const anyId = endpoint.replace(/(?<=\/)\d+(?=\/|$)/g, '*');
  const parameters = [...new URLSearchParams(query).keys()];
  const near = calls.filter(({ method, target }) => matchesRoute(anyId, method, target));
  const hasParameters = ({ target }: Requested): boolean =>
    parameters.every((name) => new URLSearchParams(target.split(/\?(.*)/s)[1]).has(name));
  const [path = '', method] = endpoint.split(/ (?=\/)/).reverse();
  const isDeclared = contract.services
    .find(({ name }) => name === service)
    ?.routes.some(({ pattern }) =>
      matchesRoute(pattern, method ?? pattern.split(' ')[0] ?? '', `${path}?${query}`),
    );
  const isCounted = text.says('countedRoute', route);
  return isCounted || (near.length > 0 ? near.some(hasParameters) : Boolean(isDeclared));
}
