import type { JsonMessage, Message } from '../../core/message.ts';
import { badEnding, lookUpsOf } from '../../core/script/history.ts';
import type { Script } from '../../core/script/script.ts';
import type { Verdict } from '../../core/verdict.ts';
import { blocked, unknown } from '../../core/verdict.ts';
import { defineLaw } from '../../engine/law.ts';
import type { Session } from '../../engine/session.ts';
import { type Experiment, investigate } from '../../engine/shrinking/shrink.ts';
import { checkBatching, checkSize, MANY } from '../../judge/checks/calls/look-ups.ts';
import { NAMES_SERVICES } from '../conditions.ts';
import { SERVICES } from '../params.ts';
import { busyMessages } from './askers.ts';
import type { ServiceProbe } from './callers.ts';
import { eachService, servicesUnder, whyInputLimits, whyRepliesLimit } from './each-service.ts';
import { faultsOfSharing } from './sharing-faults.ts';

const MESSAGES = { sent: 24, compared: 4 };
/** Some stages batch only the messages that arrive while a call is in flight. */
const DELAY_MS = 10;
/** On a busy machine, messages that were sent together may arrive apart. */
const TRIES = 3;

export const batches = defineLaw<{ size?: number }>({
  name: 'batches',
  about: `
    When 24 messages are sent together, at least half of their look-ups share a request to a \`bulk\` route with another,
    in one of three runs. Each message gets the result that it gets alone.

    \`size\` is the most keys in one request, and twice as many messages are sent if that is more. \`service\` names one
    service or a list. Services with no \`bulk\` route are left out. Results are not compared for a \`stateful\` stage.`,
  promise: 'required',
  params: {
    properties: {
      size: {
        description: 'The most keys in one request.',
        type: 'integer',
        minimum: 2,
        'x-tighter': 'lower',
        'x-unbounded': true,
      },
      service: SERVICES,
    },
  },
  applies: NAMES_SERVICES,
  title: 'Look-ups share requests',
  sentence: 'many look-ups go as bulk requests',
  async judge(session, { valid }, { size = Infinity }) {
    const services = servicesUnder(session, 'batches').filter(({ routes }) =>
      routes.some(({ bulk }) => bulk),
    );
    if (services.length === 0) return unknown('no route of its services is marked "bulk"');
    const count = Math.max(MESSAGES.sent, size === Infinity ? 0 : 2 * size);
    const messages = (await busyMessages(session, valid, count)).slice(0, count);
    return eachService(session, valid, services, (probe) =>
      judgeService(session, probe, valid, messages, size),
    );
  },
});

async function judgeService(
  session: Session,
  probe: ServiceProbe,
  valid: JsonMessage[],
  messages: Message[],
  size: number,
): Promise<Verdict> {
  const together = (some: Message[]): Script =>
    session.batch(some, [{ do: 'delay', service: probe.service, ms: DELAY_MS }]);
  const experiment: Experiment = async (some) => {
    const history = await session.recall(together(some));
    const requests = probe.callsIn(history);
    return { history, findings: [...checkSize(requests, size), ...checkBatching(requests)] };
  };
  const { history, findings } = await experiment(messages);
  const asked = probe.callsIn(history).flatMap(lookUpsOf).length;
  if (badEnding(history))
    return blocked(['no-loss'], 'the stage does not get through its messages: see no-loss');
  if (asked < MANY) return unknown(`the messages ask "${probe.service}" for fewer than ${MANY} things`);
  let isFaulty = findings.length > 0;
  if (findings[0]?.kind === 'unbatched') {
    const why = whyInputLimits(MANY, session);
    if (why) return unknown(why);
    for (let tries = 1; tries < TRIES && isFaulty; tries++)
      isFaulty = checkBatching(probe.callsIn(await session.afresh(together(messages)))).length > 0;
  }
  const wording = {
    law: 'batches',
    summary: `Sharing a request to "${probe.service}", a message did not get what it gets alone.`,
    cause: 'The answers are handed out in another order than the keys were asked in.',
  } as const;
  const faults = isFaulty
    ? await investigate(session, experiment, messages)
    : await faultsOfSharing(session, valid, messages.slice(0, MESSAGES.compared), wording, together);
  const why = size < Infinity ? whyRepliesLimit(size + 1, session) : undefined;
  const note =
    size < Infinity && asked <= size
      ? `Too little was asked of "${probe.service}" to go beyond ${size} keys.`
      : why && `A request may never have had the chance to go beyond ${size} keys: ${why}.`;
  return { cases: messages.length, faults, note };
}
