// Finds which calls to a service belong to which message, and chooses the messages for an outage.

import { hasWorkFor } from '../../contract/contract.ts';
import { numberingOf } from '../../contract/promises/numbering.ts';
import { matchesRoute, type Service } from '../../contract/services/service.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import { eventsOf, type History, messagesOf, type Requested } from '../../core/script/history.ts';
import { spread } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { leastPassing } from '../../engine/shrinking/shrink-list.ts';
import type { Caller } from '../../judge/checks/calls/outage.ts';
import { profileOf } from '../../rig/ending/daemon-profile.ts';

/** Few, because a stage that backs off makes each failing call slow. */
const CALLERS = 3;
const LOOKED_AT = 4;

export const NO_CALLS = 'no message made the stage call a service';

/** How to tell one service's calls apart, and which of them an outage may touch. */
export interface ServiceProbe {
  service: string;
  /** Calls made at start-up, which belong to no message. */
  startUp: string[];
  /** False where each request carries something new, such as a random id. */
  isRepeatable: boolean;
  callsIn(history: History): Requested[];
}

export async function probeService(session: Session, { name, routes }: Service): Promise<ServiceProbe> {
  const faultable = (history: History): Requested[] =>
    eventsOf(history, 'requested').filter(
      ({ service, method, target }) =>
        service === name &&
        // Whether the stage calls the replay service of `fills-gaps` depends on timing, so those calls are left out.
        service !== numberingOf(session.contract)?.service &&
        routes.find(({ pattern }) => matchesRoute(pattern, method, target))?.faults !== false,
    );
  const hasNone = session.subject.stages.every((stage) => profileOf(stage).callsOnlyForMessages);
  const startUp = hasNone ? [] : faultable(await session.run([])).map(({ key }) => key);
  return {
    service: name,
    startUp,
    isRepeatable: true,
    callsIn: (history) => faultable(history).filter(({ key }) => !startUp.includes(key)),
  };
}

export async function callerOf(session: Session, probe: ServiceProbe, message: Message): Promise<Caller> {
  const alone = await session.run([message]);
  const requests = probe.callsIn(alone).map(({ key }) => (probe.isRepeatable ? key : probe.service));
  return { message, requests, outputs: messagesOf(session.known.withoutNonJson(alone), 'received') };
}

/** A few messages with no request in common, the one with most calls last, and then one that calls nothing. */
export async function chooseMessages(
  session: Session,
  probe: ServiceProbe,
  pool: JsonMessage[],
): Promise<Message[]> {
  const busy = pool.filter(({ value }) => hasWorkFor(session.contract, value));
  const plain = busy.filter(({ hazard }) => !hazard);
  const seen: Caller[] = [];
  for (const message of new Set([...busy.slice(0, LOOKED_AT), ...spread(plain, LOOKED_AT)]))
    seen.push(await callerOf(session, probe, message));
  const calls = async (messages: Message[]): Promise<boolean> =>
    probe.callsIn(await session.run(messages)).length > 0;
  if (seen.every(({ requests }) => requests.length === 0) && (await calls(pool))) {
    const first = await leastPassing(1, pool.length, (count) => calls(pool.slice(0, count)));
    seen.push(await callerOf(session, probe, pool[first - 1] as Message));
  }
  const callers = seen.filter(({ requests }) => requests.length > 0);
  const [sample] = callers;
  if (!sample) return [];
  const again = probe.callsIn(await session.afresh(session.batch([sample.message])));
  probe.isRepeatable = again.every(({ key }) => sample.requests.includes(key));
  if (!probe.isRepeatable)
    return callers
      .filter(({ requests }) => requests.length === 1)
      .map(({ message }) => message)
      .slice(0, 1);

  const interest = ({ requests }: Caller): number => (requests.length <= 3 ? new Set(requests).size : 1.5);
  // Messages that share a cache or a request also share its tries.
  const most = session.contract.promises.some((name) => name === 'caches' || name === 'batches')
    ? 1
    : CALLERS;
  const chosen: Caller[] = [];
  for (const caller of callers.sort((a, b) => interest(b) - interest(a))) {
    const isShared = chosen.some(({ requests }) => requests.some((key) => caller.requests.includes(key)));
    if (!isShared && chosen.length < most) chosen.unshift(caller);
  }
  const bystander =
    seen.find(({ requests, outputs }) => requests.length === 0 && outputs.length > 0)?.message ??
    pool.find((message) => !busy.includes(message));
  return [...chosen.map(({ message }) => message), ...(bystander ? [bystander] : [])];
}
