import type { Contract } from '../../contract/contract.ts';
import { keepsOneOrder } from '../../contract/ports/keyed-wires.ts';
import { paramsOf } from '../../contract/promises/promises.ts';
import { counted, type Finding } from '../../core/finding.ts';
import { eventsOf, type History, lookUpsOf, type Requested } from '../../core/script/history.ts';
import type { Action, Calls } from '../../core/script/script.ts';
import type { Verdict } from '../../core/verdict.ts';
import { unknown } from '../../core/verdict.ts';
import { briefMs } from '../../engine/brief-waits.ts';
import { defineLaw } from '../../engine/law.ts';
import type { Session } from '../../engine/session.ts';
import { faultOf } from '../../engine/shrinking/shrink.ts';
import { listedCalls, untilAnswered } from '../../judge/checks/calls/in-flight.ts';
import { type AwaitedCalls, progressTowards } from '../../rig/services/flights.ts';
import { isAmong } from '../../rig/services/table.ts';
import { NAMES_SERVICES } from '../conditions.ts';
import { SERVICES } from '../params.ts';
import { type Asker, busyMessages, findAskers } from './askers.ts';
import type { ServiceProbe } from './callers.ts';
import { eachService, holdable, servicesUnder, whyInputLimits } from './each-service.ts';

const LAW = 'no-head-of-line';
const OVERTAKERS = { least: 8, most: 32 };

/** A run in which the first message's call was held. */
interface Race {
  askers: Asker[];
  history: History;
  slow?: Requested;
  /** The calls that arrived before the slow call was answered. */
  before: Requested[];
  haveAllPassed: boolean;
}

export const noHeadOfLine = defineLaw({
  name: 'no-head-of-line',
  about: `
    While one call of one message is held, the messages behind it make all their calls to that service. It is judged
    at the service and not at the output, so an \`ordered\` stage can keep it.

    \`messages\` is how many must get past. The default is 1 for an \`ordered\` stage, and otherwise 8, or one more than
    the bound of \`bounded-concurrency\`, up to 32. They share no look-up with the slow one. \`service\` names one service
    or a list. Calls made at start-up, and routes with \`faults: false\`, are never held.`,
  promise: 'required',
  params: {
    properties: {
      messages: {
        description: 'How many messages can get past a slow one.',
        type: 'integer',
        minimum: 1,
        'x-tighter': 'higher',
      },
      service: SERVICES,
    },
  },
  applies: NAMES_SERVICES,
  title: 'Other messages get past a slow call',
  sentence: 'one slow call does not hold up other messages',
  async judge(session, { valid }) {
    const wanted = 1 + overtakersFor(session.contract);
    const pool = await busyMessages(session, valid, wanted);
    return eachService(session, valid, servicesUnder(session, LAW), async (probe) => {
      const { askers, common } = await findAskers(session, probe, pool, wanted);
      if (askers.length < 2)
        return unknown(`it takes two messages that ask "${probe.service}" different things`);
      const run = (some: Asker[], atMostMs: number): Promise<Race> =>
        race(session, probe, some, common, atMostMs);
      const first = await run(askers, briefMs(session));
      if (first.haveAllPassed) return passed(first, probe);
      const why = whyInputLimits(2, session);
      if (why) return unknown(why);
      const asked = first.before.flatMap(lookUpsOf);
      const stuckAt = askers.findIndex(({ own }, at) => at > 0 && !own.every((each) => asked.includes(each)));
      const fewest = await run(askers.slice(0, Math.max(2, stuckAt + 1)), session.runner.timeoutMs);
      const last = fewest.haveAllPassed ? await run(askers, session.runner.timeoutMs) : fewest;
      return last.haveAllPassed || !last.slow ? passed(last, probe) : heldUp(last, last.slow);
    });
  },
});

/**
 * More than the concurrency bound, to catch a stage that works in rounds. An ordered stage may have room for
 * only one.
 */
function overtakersFor(contract: Contract): number {
  const { calls = 0 } = paramsOf<{ calls: number }>(contract, 'bounded-concurrency');
  const usual = Math.min(OVERTAKERS.most, Math.max(OVERTAKERS.least, calls + 1));
  return paramsOf<{ messages: number }>(contract, LAW).messages ?? (keepsOneOrder(contract) ? 1 : usual);
}

async function race(
  session: Session,
  probe: ServiceProbe,
  askers: Asker[],
  common: string[],
  atMostMs: number,
): Promise<Race> {
  const [{ service }, [head, ...others]] = [probe, askers as [Asker, ...Asker[]]];
  const healthy = await session.run(askers.map(({ message }) => message));
  const asked = probe.callsIn(healthy).flatMap(lookUpsOf);
  // Requests that carry a serial number or a random id can only be counted.
  const isKnown = askers.every(({ own }) => own.every((each) => asked.includes(each)));
  const calls = holdable(probe, healthy, common);
  const held: Calls = isKnown ? { service, requests: head.own } : calls;
  const wanted = others.flatMap(({ own }) => own.map((each) => ({ service, requests: [each] })));
  const longest = Math.max(...askers.map(({ own }) => own.length));
  const until: AwaitedCalls = isKnown
    ? { of: 'each', calls: wanted, count: wanted.length }
    : { of: 'requested', ...calls, count: 1 + head.own.length + wanted.length - longest };
  const headStart: Action = {
    do: 'await',
    until: { of: 'requested', ...held, count: 1 },
    atMostMs: 4 * briefMs(session),
  };
  const history = await session.afresh([
    ...session.setting,
    { do: 'hold', ...held, times: 1 },
    { do: 'send', messages: [head.message] },
    ...(session.hasBatchJob ? [] : [headStart]),
    { do: 'send', messages: others.map(({ message }) => message) },
    { do: 'end-input' },
    { do: 'await', until, atMostMs },
    headStart,
    { do: 'close' },
  ]);
  const slow = eventsOf(history, 'requested').find((request) => isAmong(held, request));
  const before = slow ? eventsOf(untilAnswered(history, slow), 'requested') : [];
  return { askers, history, slow, before, haveAllPassed: progressTowards(until, before) >= until.count };
}

function passed({ askers, slow, before }: Race, { service }: ServiceProbe): Verdict {
  const wasOvertaken = before.some(
    (each) => each.service === service && each.call > (slow?.call ?? Infinity),
  );
  return wasOvertaken
    ? { cases: askers.length, faults: [] }
    : unknown(`no call to "${service}" came after the slow one`);
}

function heldUp({ askers, history }: Race, slow: Requested): Verdict {
  const finding: Finding = {
    law: LAW,
    kind: 'held-up',
    summary: `One slow call to "${slow.service}" held up a message that came ${counted(askers.length - 1, 'place')} behind it.`,
    facts: listedCalls('slow call', [slow]),
    cause:
      askers.length === 2
        ? 'Each call is awaited before the next message is read.'
        : 'Messages are worked on in rounds that wait for their slowest, or are dealt to workers in turn. Let each free worker take the next.',
    suspects: [],
  };
  const messages = askers.map(({ message }) => message);
  return { cases: askers.length, faults: [faultOf({ messages, finding, history }, 'confirmed', 2)] };
}
