import { waitAfter } from '../../contract/services/retrying.ts';
import type { Fault } from '../../core/fault.ts';
import { counted, type Finding } from '../../core/finding.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import { badEnding, type History, type Requested } from '../../core/script/history.ts';
import { type Action, type Calls, OUTAGE_STATUS, type Script } from '../../core/script/script.ts';
import type { Verdict } from '../../core/verdict.ts';
import { unknown } from '../../core/verdict.ts';
import { briefMs } from '../../engine/brief-waits.ts';
import { defineLaw } from '../../engine/law.ts';
import type { Session } from '../../engine/session.ts';
import { confirm } from '../../engine/shrinking/confirm.ts';
import type { Observation } from '../../engine/shrinking/shrink.ts';
import { type Experiment, faultOf, investigate } from '../../engine/shrinking/shrink.ts';
import { busiestMoment, listedCalls } from '../../judge/checks/calls/in-flight.ts';
import { isAmong } from '../../rig/services/table.ts';
import { NAMES_SERVICES } from '../conditions.ts';
import { SERVICES } from '../params.ts';
import { busyMessages, findAskers } from './askers.ts';
import type { ServiceProbe } from './callers.ts';
import { eachService, holdable, servicesUnder, whyInputLimits, whyRepliesLimit } from './each-service.ts';

const LAW = 'bounded-concurrency';
const QUIET_MS = 100;
const RELEASES = 3;
const DELAY_MS = 10;
const NOTE =
  'That no call too many would have come rests on quiet periods of 0.1 s, while answers were held.';

/** The bound on the calls to one service. */
interface Limit {
  session: Session;
  probe: ServiceProbe;
  bound: number;
}

export const boundedConcurrency = defineLaw<{ calls: number }>({
  name: 'bounded-concurrency',
  about: `
    A service never has more than \`calls\` calls in flight, and has that many when there is work enough. Its answers
    are held until the bound is reached, three are released one at a time, and the rest follow. A call that the
    stage has abandoned is not in flight. With \`errors.attempts\` above 1, a call is also failed at the bound, and its next
    try must wait for room.

    \`service\` names one service or a list. Without it, the bound is for each service on its own. Calls made at start-up,
    and routes with \`faults: false\`, are not counted. Where a service has \`bulk\` routes, messages are sent one by one,
    and the law is unknown if its bulk requests never reach the bound.

    On HTTP input, set the transport's \`concurrency\` above \`calls\`.`,
  promise: 'required',
  params: {
    properties: {
      calls: { description: 'The most calls in flight.', type: 'integer', minimum: 1, 'x-tighter': 'lower' },
      service: SERVICES,
    },
    required: ['calls'],
    examples: [{ calls: 10 }],
  },
  applies: NAMES_SERVICES,
  title: 'The bound is reached, and never passed',
  sentence: 'the calls in flight reach their bound and never pass it',
  async judge(session, { valid }, { calls: bound }) {
    const pool = await busyMessages(session, valid, 2 * bound + RELEASES);
    return eachService(session, valid, servicesUnder(session, LAW), async (probe, { routes }) => {
      const isInBulk = routes.some(({ bulk }) => bulk) && !session.hasBatchJob;
      const verdict = await (isInBulk ? inBulk : oneCallEach)({ session, probe, bound }, pool);
      if (verdict.unknown || verdict.faults.length > 0) return verdict;
      // The input's own limit may be all that held the calls to their bound.
      const [never, why] = [whyRepliesLimit(bound + 1, session), whyInputLimits(bound + 1, session)];
      if (never) return unknown(never);
      return why
        ? { ...verdict, note: `${NOTE} Unless it answers before its work is done, ${why}.` }
        : verdict;
    });
  },
});

async function oneCallEach(limit: Limit, pool: JsonMessage[]): Promise<Verdict> {
  const { session, probe, bound } = limit;
  const tooFew = unknown(`too few messages call "${probe.service}" to go beyond ${counted(bound, 'call')}`);
  const batch = pool.slice(0, 2 * bound + RELEASES);
  const first = await attempt(limit, batch, [], briefMs(session));
  if (first.verdict) return first.verdict;
  // Messages that make no call, or wait for another's call, may have filled the stage's slots. Try again without them.
  const { askers, common, tried } = await findAskers(session, probe, pool, bound + 1);
  const callers =
    askers.length > bound ? askers.map(({ message }) => message) : askers.length === tried ? batch : [];
  const why = whyInputLimits(bound, session) && whyInputLimits(bound + 1, session);
  if (why) return unknown(why);
  const { verdict, busiest, history } = await attempt(limit, callers, common, session.runner.timeoutMs);
  if (verdict || !history) return verdict ?? tooFew;
  if (busiest.some(({ lookUps }) => lookUps)) return unknown(neverFilled(limit));
  const finding: Finding = {
    law: LAW,
    kind: 'not-reached',
    summary: `With ${counted(callers.length, 'message')} waiting, "${probe.service}" never had more than ${counted(busiest.length, 'call')} in flight, and the contract says ${bound}.`,
    facts: listedCalls('in flight', busiest),
    cause:
      'Each call is awaited before the next message is read, or a connection pool or a prefetch is smaller than the bound.',
    suspects: [],
  };
  return {
    cases: callers.length,
    faults: [faultOf({ messages: callers, finding, history }, 'confirmed', 2)],
  };
}

/** Messages that arrive together would share a request, so each is sent after the previous one has made its call. */
async function inBulk(limit: Limit, pool: JsonMessage[]): Promise<Verdict> {
  const { session, probe, bound } = limit;
  const { askers, common } = await findAskers(session, probe, pool, bound + 1);
  if (askers.length <= bound) return oneCallEach(limit, pool);
  const messages = askers.map(({ message }) => message);
  const calls = holdable(probe, await session.run(messages), common);
  let busiest: Requested[] = [];
  for (const atMostMs of [briefMs(session), 4 * briefMs(session)]) {
    const sending = askers.flatMap(({ message, own }): Action[] => [
      { do: 'send', messages: [message] },
      { do: 'await', until: { of: 'requested', service: probe.service, requests: own, count: 1 }, atMostMs },
    ]);
    const run = async (): Promise<Observation> => {
      const history = await session.afresh(holding(limit, calls, sending, QUIET_MS));
      busiest = busiestMoment(history, (request) => isAmong(calls, request));
      return { history, findings: tooMany(limit, busiest) };
    };
    const faults = await confirm(messages, await run(), run);
    if (faults.length === 0 && busiest.length < bound) continue;
    if (faults.length === 0) faults.push(...(await whileRetrying(limit, messages, calls, sending)));
    return { cases: messages.length, faults, note: NOTE };
  }
  return busiest.some(({ lookUps }) => lookUps) ? unknown(neverFilled(limit)) : oneCallEach(limit, pool);
}

/** Returns a verdict if the bound was reached, and no history if these messages make too few calls to exceed it. */
async function attempt(
  limit: Limit,
  messages: Message[],
  common: string[],
  atMostMs: number,
): Promise<{ verdict?: Verdict; busiest: Requested[]; history?: History }> {
  const { session, probe, bound } = limit;
  const run = async (some: Message[]): Promise<{ busiest: Requested[]; history?: History }> => {
    const healthy = await session.run(some);
    if (probe.callsIn(healthy).length <= bound || badEnding(healthy)) return { busiest: [] };
    const calls = holdable(probe, healthy, common);
    const history = await session.recall(holding(limit, calls, [{ do: 'send', messages: some }], atMostMs));
    return { history, busiest: busiestMoment(history, (request) => isAmong(calls, request)) };
  };
  const seen = await run(messages);
  if (seen.busiest.length < bound) return seen;
  const experiment: Experiment = async (some) => {
    const { busiest, history = await session.run(some) } = await run(some);
    return { history, findings: tooMany(limit, busiest) };
  };
  const faults = await investigate(session, experiment, messages);
  const calls = holdable(probe, await session.run(messages), common);
  if (faults.length === 0)
    faults.push(...(await whileRetrying(limit, messages, calls, [{ do: 'send', messages }])));
  return { ...seen, verdict: { cases: messages.length, faults, note: NOTE } };
}

/** The first call fails once the bound is reached. Its next try must wait for room like any other call. */
async function whileRetrying(
  limit: Limit,
  messages: Message[],
  calls: Calls,
  sending: Action[],
): Promise<Fault[]> {
  const { session, bound } = limit;
  const { attempts = 1, backoff } = session.contract.errors ?? {};
  if (attempts < 2) return [];
  const [, backoffMs] = waitAfter(backoff, 1);
  const history = await session.afresh([
    ...session.setting,
    { do: 'fail', ...calls, status: OUTAGE_STATUS, times: 1 },
    { do: 'hold', ...calls },
    ...sending,
    { do: 'end-input' },
    { do: 'await', until: { of: 'in-flight', ...calls, count: bound }, atMostMs: 4 * briefMs(session) },
    { do: 'release', service: calls.service, count: 1 },
    {
      do: 'await',
      until: { of: 'in-flight', ...calls, count: bound + 1 },
      atMostMs: backoffMs + briefMs(session),
    },
    { do: 'close' },
  ]);
  const busiest = busiestMoment(history, (request) => isAmong(calls, request));
  const cause = 'A call that is tried again does not go through the limit.';
  return tooMany(limit, busiest).map((finding) =>
    faultOf({ messages, finding: { ...finding, cause }, history }, 'unshrunk'),
  );
}

function holding({ session, bound }: Limit, calls: Calls, sending: Action[], atMostMs: number): Script {
  const inFlight = (count: number, ms: number): Action => ({
    do: 'await',
    until: { of: 'in-flight', ...calls, count },
    atMostMs: ms,
  });
  const oneMore: Action[] = [
    { do: 'release', service: calls.service, count: 1 },
    inFlight(bound + 1, QUIET_MS),
  ];
  return [
    ...session.setting,
    { do: 'hold', ...calls },
    ...sending,
    { do: 'end-input' },
    inFlight(bound, atMostMs),
    inFlight(bound + 1, QUIET_MS),
    ...Array.from({ length: RELEASES }, () => oneMore).flat(),
    { do: 'delay', ...calls, ms: DELAY_MS },
    { do: 'close' },
  ];
}

function tooMany({ probe, bound }: Limit, busiest: Requested[]): Finding[] {
  if (busiest.length <= bound) return [];
  return [
    {
      law: LAW,
      kind: 'exceeded',
      summary: `"${probe.service}" had ${counted(busiest.length, 'call')} in flight, and the contract allows ${bound}.`,
      facts: listedCalls('in flight', busiest),
      cause:
        'Nothing limits the calls, or the limit counts messages and one message makes several, or a permit is given back twice.',
      suspects: [],
    },
  ];
}

function neverFilled({ probe, bound }: Limit): string {
  return `its bulk requests to "${probe.service}" never came to ${bound} in flight`;
}
