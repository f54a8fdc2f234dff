import { paramsOf } from '../../contract/promises/promises.ts';
import type { Finding } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import { eventsOf, type History, type Requested } from '../../core/script/history.ts';
import type { Action } from '../../core/script/script.ts';
import type { Verdict } from '../../core/verdict.ts';
import { unknown } from '../../core/verdict.ts';
import { briefMs } from '../../engine/brief-waits.ts';
import { defineLaw } from '../../engine/law.ts';
import type { Session } from '../../engine/session.ts';
import { faultOf } from '../../engine/shrinking/shrink.ts';
import { listedCalls, untilAnswered } from '../../judge/checks/calls/in-flight.ts';
import { isAmong } from '../../rig/services/table.ts';
import { NAMES_SERVICES } from '../conditions.ts';
import { SERVICES } from '../params.ts';
import { busyMessages, commonTo } from './askers.ts';
import { probeService, type ServiceProbe } from './callers.ts';
import {
  callsFor,
  guardedWrites,
  independent,
  type MessageCalls,
  mayGuard,
  nameOf,
  SEEDS,
} from './dependence.ts';
import { servicesUnder } from './each-service.ts';

const LAW = 'parallel-requests';
const MESSAGES = { lookedAt: 6, atMost: 24, judged: 2 };
const GUARDED =
  'a call waited for one that it may depend on, whose answer is a fixed "body" or shows in no output';

const WRITE = 'a call that may change something waited for the success of another';

export const parallelRequests = defineLaw({
  name: 'parallel-requests',
  about: `
    With their answers held, all the independent calls of one message arrive, at one service or several, or as many
    as \`bounded-concurrency\` allows. A call is independent if it is made just the same under ten other sets of answers.

    A call may wait for one whose answer is a fixed \`body\`. It may also wait for one whose answer shows in no output or
    request, such as a permission or a token, unless it is made even when that one fails. A call that may change
    something (any method but GET, HEAD and OPTIONS) may wait for the success of any other. The rest are still judged.

    Calls made at start-up, routes with \`faults: false\`, and calls that every message makes alike are left out. \`service\`
    names one service or a list.

    If a \`GET\` must wait for an earlier call for a reason that stagecheck cannot see, mark the earlier
    route \`faults: false\`.`,
  promise: 'required',
  params: {
    properties: {
      service: SERVICES,
    },
  },
  applies: NAMES_SERVICES,
  title: "A message's independent calls are made together",
  sentence: 'the independent calls of a message are in flight together',
  async judge(session, { valid }) {
    const probes: ServiceProbe[] = [];
    for (const service of servicesUnder(session, LAW)) probes.push(await probeService(session, service));
    const verdicts: Verdict[] = [];
    for (const each of await casesAmong(session, probes, await busyMessages(session, valid))) {
      const verdict = await judgeMessage(session, each);
      if (verdict.faults.length > 0) return verdict;
      if (verdicts.push(verdict) >= MESSAGES.lookedAt) break;
      if (verdicts.filter(({ cases }) => cases > 0).length >= MESSAGES.judged) break;
    }
    const cases = verdicts.filter((verdict) => verdict.cases > 0).length;
    const unjudged = [...new Set(verdicts.flatMap(({ note }) => note ?? []))].join('; ');
    if (cases === 0) return unknown(unjudged || 'no message made two calls that depend on no answer');
    return { cases, faults: [], note: unjudged ? `Not judged: ${unjudged}.` : undefined };
  },
});

/** Messages that call most services first, then those with most calls. Calls that every message makes are left out. */
async function casesAmong(
  session: Session,
  probes: ServiceProbe[],
  pool: Message[],
): Promise<MessageCalls[]> {
  const seen: MessageCalls[] = [];
  for (const [index, message] of pool.slice(0, MESSAGES.atMost).entries()) {
    if (index >= MESSAGES.lookedAt && seen.some(({ requests }) => requests.length > 1)) break;
    const healthy = await session.run([message]);
    const calls = probes.flatMap((probe) => probe.callsIn(healthy)).sort((a, b) => a.call - b.call);
    const requests = calls.filter((each) => calls.find((other) => nameOf(other) === nameOf(each)) === each);
    if (requests.length > 0) seen.push({ message, healthy, requests });
  }
  const common = commonTo(seen.map(({ requests }) => requests.map(nameOf)));
  const breadth = ({ requests }: MessageCalls): number =>
    new Set(requests.map(({ service }) => service)).size;
  return seen
    .map((each) => ({
      ...each,
      requests: each.requests.filter((request) => !common.includes(nameOf(request))),
    }))
    .filter(({ requests }) => requests.length > 1)
    .sort((a, b) => breadth(b) - breadth(a) || b.requests.length - a.requests.length);
}

async function judgeMessage(session: Session, own: MessageCalls): Promise<Verdict> {
  const { calls: bound = Infinity } = paramsOf<{ calls: number }>(session.contract, 'bounded-concurrency');
  const unjudged: Verdict = { cases: 0, faults: [] };
  const likely = await independent(session, own, SEEDS.waited);
  if (likely.length < 2) return unjudged;
  const bounded = servicesUnder(session, 'bounded-concurrency').map(({ name }) => name);
  const isBounded = ({ service }: Requested): boolean => bounded.includes(service);
  const isEnough = ({ together, late }: HeldRun): boolean =>
    late.length === 0 || (late.every(isBounded) && together.filter(isBounded).length >= bound);
  let seen = await runWithCallsHeld(session, own, likely, briefMs(session));
  if (!isEnough(seen)) {
    const writes = await guardedWrites(session, own, seen.together, seen.late);
    const requests = own.requests.filter((each) => !writes.includes(each));
    if (writes.length > 0) return { ...(await judgeMessage(session, { ...own, requests })), note: WRITE };
    const sure = await independent(session, own, SEEDS.blamed);
    if (sure.length < 2) return unjudged;
    seen = await runWithCallsHeld(session, own, sure, session.runner.timeoutMs);
  }
  const { together, late, history } = seen;
  const verdict = { cases: together.length > 1 ? 1 : 0, faults: [] };
  if (isEnough(seen) || together.length === 0) return verdict;
  for (const request of together) {
    if (!(await mayGuard(session, own, request, late))) continue;
    // With that call answered at once, the others must still go together.
    const requests = own.requests.filter((each) => nameOf(each) !== nameOf(request));
    return { ...(await judgeMessage(session, { ...own, requests })), note: GUARDED };
  }
  const finding: Finding = {
    law: LAW,
    kind: 'in-turn',
    summary: 'A call was not made until another had been answered, though nothing in that answer changes it.',
    facts: [...listedCalls('in flight', together), ...listedCalls('waited', late)],
    cause:
      'Each call is awaited before the next is begun. Begin them all, and then wait. If one must succeed first, which no run can show, mark its route "faults: false".',
    suspects: [],
  };
  return { cases: 1, faults: [faultOf({ messages: [own.message], finding, history }, 'confirmed', 2)] };
}

interface HeldRun {
  history: History;
  together: Requested[];
  late: Requested[];
}

async function runWithCallsHeld(
  session: Session,
  { message }: MessageCalls,
  wanted: Requested[],
  atMostMs: number,
): Promise<HeldRun> {
  const calls = wanted.map(callsFor);
  const history = await session.afresh([
    ...session.setting,
    ...calls.map((each): Action => ({ do: 'hold', ...each })),
    { do: 'send', messages: [message] },
    { do: 'end-input' },
    { do: 'await', until: { of: 'each', calls, count: calls.length }, atMostMs },
    { do: 'close' },
  ]);
  const isHeld = (request: Requested): boolean => calls.some((each) => isAmong(each, request));
  const first = eventsOf(history, 'requested').find(isHeld);
  const together = first ? eventsOf(untilAnswered(history, first), 'requested').filter(isHeld) : [];
  const late = wanted.filter((each) => !together.some((request) => isAmong(callsFor(each), request)));
  return { history, together, late };
}
