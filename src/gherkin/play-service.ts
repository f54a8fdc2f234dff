import { suggest } from '../contract/files/suggest.ts';
import { BREAKDOWNS } from '../contract/services/retrying.ts';
import { isRoute, ROUTE_REMEDY } from '../contract/services/service.ts';
import type { Calls, ServiceAction } from '../core/script/script.ts';
import type { Scenario } from './scenario.ts';

export function withValidRoute<T extends Calls>(scenario: Scenario, calls: T): T {
  if (calls.route !== undefined && !isRoute(calls.route))
    scenario.refuse(`"${calls.route}" is not a route`, ROUTE_REMEDY);
  return calls;
}

/** Validates a step's instruction to a fake service, and performs it. */
export function play(scenario: Scenario, action: ServiceAction): Promise<void> {
  const status = 'status' in action ? action.status : 200;
  if (typeof status === 'number' && !(Number.isInteger(status) && status >= 200 && status <= 599))
    scenario.refuse(`${status} is not an HTTP status`, 'Use one from 200 to 599.');
  if (typeof status === 'string' && !BREAKDOWNS.includes(status))
    scenario.refuse(`a call cannot fail by "${status}"`, suggest(status, BREAKDOWNS));
  const { retryAfter = 0 } = action.do === 'fail' ? action : {};
  if (!Number.isInteger(retryAfter) || retryAfter < 0)
    scenario.refuse(`Retry-After cannot be ${retryAfter}`, 'Give a whole number of seconds.');
  return scenario.act(withValidRoute(scenario, action));
}
