import { checkEnding } from '../checks/ending.ts';
import { type Fault, skipped } from '../checks/fault.ts';
import { times } from '../checks/finding.ts';
import { type Caller, checkOutage } from '../checks/outage.ts';
import { hasWorkFor } from '../contract/contract.ts';
import { matchesRoute, type Service } from '../contract/service.ts';
import type { JsonMessage, Message } from '../json/message.ts';
import { eventsOf, type History, messagesOf, type Requested } from '../script/history.ts';
import type { ServiceAction } from '../script/script.ts';
import { comparing } from './comparison.ts';
import type { Lab } from './lab.ts';
import type { Law } from './law.ts';
import { remembers } from './message-order.ts';
import { distinct, spread, withoutGiants } from './sample.ts';
import { type Experiment, investigate } from './shrink.ts';
import { leastPassing } from './shrink-list.ts';
import { survey } from './survey.ts';

/** Few, because a stage that backs off makes each failing call slow. */
const CALLERS = 3;
const LOOKED_AT = 4;
const STATUS = 503;

/** How to tell one service's calls apart, and which of them an outage may touch. */
interface Line {
  service: string;
  /** Calls made at start-up, which belong to no message. */
  startUp: string[];
  /** False where each request carries something new, such as a random id. */
  isRepeatable: boolean;
  callsIn(history: History): Requested[];
}

export const retries: Law = async (lab, { valid }) => {
  const { contract } = lab;
  if (contract.errors?.attempts === undefined)
    return skipped('the contract does not state "errors.attempts"');
  const { clean, history } = await survey(lab, valid);
  const faults: Fault[] = [];
  let cases = 0;
  for (const service of contract.services) {
    const line = await lineTo(lab, service);
    const messages =
      line.callsIn(history).length === 0
        ? []
        : await chooseMessages(lab, line, distinct(withoutGiants(clean)));
    if (messages.length === 0) continue;
    const hasState = await remembers(lab, valid);
    const outages = (['all', 'last'] as const).map((extent) => keepsFailing(lab, line, extent, hasState));
    const experiments = [
      ...outages.slice(0, line.isRepeatable ? 2 : 1),
      recovers(lab, line, contract.errors.attempts),
    ];
    cases += messages.length * experiments.length;
    // One wrong count shows in every experiment, so the first that fails speaks for the rest.
    for (const experiment of experiments) {
      const found = await investigate(lab, experiment, messages);
      faults.push(...found.filter(({ kind }) => !faults.some((known) => known.kind === kind)));
      if (found.length > 0) break;
    }
  }
  return cases > 0 ? { cases, faults } : skipped('no message made the stage call a service');
};

async function lineTo(lab: Lab, { name, routes }: Service): Promise<Line> {
  const faultable = (history: History): Requested[] =>
    eventsOf(history, 'requested').filter(
      ({ service, method, target }) =>
        service === name &&
        routes.find(({ pattern }) => matchesRoute(pattern, method, target))?.faults !== false,
    );
  const startUp = faultable(await lab.run([])).map(({ key }) => key);
  return {
    service: name,
    startUp,
    isRepeatable: true,
    callsIn: (history) => faultable(history).filter(({ key }) => !startUp.includes(key)),
  };
}

async function callerOf(lab: Lab, line: Line, message: Message): Promise<Caller> {
  const alone = await lab.run([message]);
  const requests = line.callsIn(alone).map(({ key }) => (line.isRepeatable ? key : line.service));
  return { message, requests, outputs: messagesOf(alone, 'received') };
}

/** A few messages with no request in common, the one with most calls last, and then one that calls nothing. */
async function chooseMessages(lab: Lab, line: Line, pool: JsonMessage[]): Promise<Message[]> {
  const busy = pool.filter(({ value }) => hasWorkFor(lab.contract, value));
  const plain = busy.filter(({ hazard }) => !hazard);
  const seen: Caller[] = [];
  for (const message of new Set([...busy.slice(0, LOOKED_AT), ...spread(plain, LOOKED_AT)]))
    seen.push(await callerOf(lab, line, message));
  const calls = async (messages: Message[]): Promise<boolean> =>
    line.callsIn(await lab.run(messages)).length > 0;
  if (seen.every(({ requests }) => requests.length === 0) && (await calls(pool))) {
    const first = await leastPassing(1, pool.length, (count) => calls(pool.slice(0, count)));
    seen.push(await callerOf(lab, line, pool[first - 1] as Message));
  }
  const callers = seen.filter(({ requests }) => requests.length > 0);
  const [sample] = callers;
  if (!sample) return [];
  const again = line.callsIn(await lab.afresh(lab.batch([sample.message])));
  line.isRepeatable = again.every(({ key }) => sample.requests.includes(key));
  if (!line.isRepeatable)
    return callers
      .filter(({ requests }) => requests.length === 1)
      .map(({ message }) => message)
      .slice(0, 1);

  const interest = ({ requests }: Caller): number => (requests.length <= 3 ? new Set(requests).size : 1.5);
  const chosen: Caller[] = [];
  for (const caller of callers.sort((a, b) => interest(b) - interest(a))) {
    const isShared = chosen.some(({ requests }) => requests.some((key) => caller.requests.includes(key)));
    if (!isShared && chosen.length < CALLERS) chosen.unshift(caller);
  }
  const bystander =
    seen.find(({ requests, outputs }) => requests.length === 0 && outputs.length > 0)?.message ??
    pool.find((message) => !busy.includes(message));
  return [...chosen.map(({ message }) => message), ...(bystander ? [bystander] : [])];
}

/** With `last`, only the last request of the last caller fails, so that the stage has results in hand to misuse. */
function keepsFailing(lab: Lab, line: Line, extent: 'all' | 'last', hasState: boolean): Experiment {
  return async (messages) => {
    const callers: Caller[] = [];
    for (const message of messages) callers.push(await callerOf(lab, line, message));
    const requests = extent === 'all' ? undefined : callers.flatMap((caller) => caller.requests).slice(-1);
    const victims = callers.filter((caller) =>
      caller.requests.some((key) => requests?.includes(key) ?? true),
    );
    const failure: ServiceAction = {
      do: 'fail',
      service: line.service,
      status: STATUS,
      times: 'always',
      requests,
      except: line.startUp,
    };
    const history = await lab.run(messages, [failure]);
    // Two like messages would each be taken to own the other's record.
    if (victims.length === 0 || distinct(messages).length < messages.length) return { history, findings: [] };
    const bystanders = callers.filter((caller) => !victims.includes(caller));
    const keyOf = ({ key }: Requested): string => (line.isRepeatable ? key : line.service);
    const look = (): ReturnType<typeof checkOutage> =>
      checkOutage(
        { history, victims, bystanders, keyOf, ignore: lab.noise.ignoredBy('retries'), remembers: hasState },
        lab.subject,
      );
    if (look().some(({ kind }) => kind === 'harms'))
      for (const { message } of bystanders) await lab.noise.probe(lab.batch([message]));
    const usualEnding = checkEnding(await lab.run(messages), lab.subject)[0]?.kind;
    return {
      history,
      findings: look().filter(
        ({ kind }) => kind !== usualEnding && !(kind === 'harms' && lab.noise.isPervasive),
      ),
    };
  };
}

function recovers(lab: Lab, line: Line, attempts: number): Experiment {
  const failure: ServiceAction = {
    do: 'fail',
    service: line.service,
    status: STATUS,
    times: attempts - 1,
    each: line.isRepeatable,
    except: line.startUp,
  };
  return comparing(lab, {
    law: 'retries',
    kind: 'recovery',
    summary: `When "${line.service}" failed each request ${times(attempts - 1)} and then answered, the result was not the usual one.`,
    cause: 'The count of tries is shared between requests, or a failed try leaves something behind.',
    labels: ['healthy', 'after failures'],
    scripts: (messages) => [[lab.batch(messages)], [lab.batch(messages, [failure])]],
  });
}
