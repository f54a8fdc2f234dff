// Scenarios in turn on one live process. A fence does not stop an answer from coming late, in a later turn or after
// the last. So no scenario has passed until the process has ended with nothing more to say, and every answer is known
// to belong to its turn: because a step counted it, or because it comes in that turn in the opposite order too.

import { isDeepStrictEqual } from 'node:util';
import { type Event, eventsOf, type History, isPassed, messagesOf } from '../../core/script/history.ts';
import { runnerForReuse } from '../../engine/running/reused-process.ts';
import type { Runner } from '../../engine/running/runner.ts';
import type { EarlyScenario, Prepare } from './early-scenario.ts';
import { promisesCache } from './reused-turn.ts';
import { Round } from './round.ts';
import type { Scheduled } from './schedule.ts';

export interface Served {
  passed: EarlyScenario[];
  /** Those that would show the stage to be unfit for reuse, if they passed in a fresh process. */
  failed: Scheduled[];
  /** Why the stage is not fit for reuse. Then none has passed. */
  unfit?: string;
}

const DEPENDS_ON_ORDER = 'what it did in a scenario depended on the scenarios before';

export async function serveInTurn(fresh: Runner, scenarios: Scheduled[], prepare: Prepare): Promise<Served> {
  const runner = runnerForReuse(fresh);
  const first = await new Round(runner, prepare).serve(scenarios);
  const { passed, failed } = first;
  if (first.unfit) return { passed: [], failed: [], unfit: first.unfit };
  // A stage may rightly call a service at start-up, or cache its answers. Scenarios about it need a fresh process.
  const services = fresh.subject.contract.services.map(({ name }) => name);
  const unsteady = new Set(promisesCache(fresh.subject.stages) ? services : []);

  if (passed.length > 0 && !(first.isFaultless && passed.every(countedEveryAnswer))) {
    const second = await new Round(runner, prepare).serve(passed.map(({ scheduled }) => scheduled).reverse());
    if (second.unfit || !second.isFaultless)
      return { passed: [], failed: [], unfit: second.unfit ?? DEPENDS_ON_ORDER };
    for (const [at, again] of second.passed.toReversed().entries()) {
      const histories = [(passed[at] as EarlyScenario).history, again.history];
      const [rows, rowsAgain] = histories.map(({ snapshots }) => snapshots);
      if (differ(histories, portOf) || !isDeepStrictEqual(rows, rowsAgain))
        return { passed: [], failed: [], unfit: DEPENDS_ON_ORDER };
      for (const name of services)
        if (
          differ(histories, (event) => event.type === 'requested' && event.service === name && event.method)
        )
          unsteady.add(name);
    }
  }
  const isSteady = ({ namedServices }: EarlyScenario): boolean =>
    ![...namedServices].some((name) => unsteady.has(name));
  return {
    passed: passed.filter(isSteady),
    failed: failed.filter(isSteady).map(({ scheduled }) => scheduled),
  };
}

/** Whether an answer from an earlier turn would have failed this scenario. */
function countedEveryAnswer({ history, ports, subject }: EarlyScenario): boolean {
  return (
    !subject.stages.some(({ database }) => database) &&
    messagesOf(history, 'received').length === ports.received.claimed &&
    eventsOf(history, 'stored').length === ports.stored.claimed &&
    !history.events.some(({ type }) => type === 'requested' || type === 'emitted' || type === 'relayed')
  );
}

function portOf(event: Event): string | false {
  if (event.type === 'stored') return `errors ${event.stage}`;
  return isPassed(event) && !event.aside && `${event.type} ${event.edge}`;
}

/** Whether the histories have different numbers of any kind of event. Those of no kind are left out. */
function differ(histories: History[], kindOf: (event: Event) => string | false): boolean {
  const [one, other] = histories.map(({ events }) =>
    events
      .flatMap((event) => kindOf(event) || [])
      .sort()
      .join(),
  );
  return one !== other;
}
