import { checkBatching, checkSize, MANY } from '../../checks/look-ups.ts';
import type { Verdict } from '../../checks/verdict.ts';
import { blocked, unknown } from '../../checks/verdict.ts';
import { defineLaw } from '../../engine/law.ts';
import type { JsonMessage, Message } from '../../json/message.ts';
import { badEnding, lookUpsOf } from '../../script/history.ts';
import type { Script } from '../../script/script.ts';
import type { Line } from '../callers.ts';
import { NAMES_SERVICES } from '../conditions.ts';
import type { Lab } from '../lab.ts';
import { SERVICES } from '../params.ts';
import { type Experiment, investigate } from '../shrink.ts';
import { faultsOfSharing } from './as-alone.ts';
import { busyMessages } from './askers.ts';
import { eachService, servicesUnder, whyFewerThan, whyNever } from './each-service.ts';

const MESSAGES = { sent: 24, compared: 4 };
/** Some stages gather only what arrives while a call is open. */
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
  async judge(lab, { valid }, { size = Infinity }) {
    const services = servicesUnder(lab, 'batches').filter(({ routes }) => routes.some(({ bulk }) => bulk));
    if (services.length === 0) return unknown('no route of its services is marked "bulk"');
    const count = Math.max(MESSAGES.sent, size === Infinity ? 0 : 2 * size);
    const messages = (await busyMessages(lab, valid, count)).slice(0, count);
    return eachService(lab, valid, services, (line) => judgeService(lab, line, valid, messages, size));
  },
});

async function judgeService(
  lab: Lab,
  line: Line,
  valid: JsonMessage[],
  messages: Message[],
  size: number,
): Promise<Verdict> {
  const together = (some: Message[]): Script =>
    lab.batch(some, [{ do: 'delay', service: line.service, ms: DELAY_MS }]);
  const experiment: Experiment = async (some) => {
    const history = await lab.recall(together(some));
    const requests = line.callsIn(history);
    return { history, findings: [...checkSize(requests, size), ...checkBatching(requests)] };
  };
  const { history, findings } = await experiment(messages);
  const asked = line.callsIn(history).flatMap(lookUpsOf).length;
  if (badEnding(history))
    return blocked(['no-loss'], 'the stage does not get through its messages: see no-loss');
  if (asked < MANY) return unknown(`the messages ask "${line.service}" for fewer than ${MANY} things`);
  let isFaulty = findings.length > 0;
  if (findings[0]?.kind === 'unbatched') {
    const why = whyFewerThan(MANY, lab);
    if (why) return unknown(why);
    for (let tries = 1; tries < TRIES && isFaulty; tries++)
      isFaulty = checkBatching(line.callsIn(await lab.afresh(together(messages)))).length > 0;
  }
  const wording = {
    law: 'batches',
    summary: `Sharing a request to "${line.service}", a message did not get what it gets alone.`,
    cause: 'The answers are handed out in another order than the keys were asked in.',
  } as const;
  const faults = isFaulty
    ? await investigate(lab, experiment, messages)
    : await faultsOfSharing(lab, valid, messages.slice(0, MESSAGES.compared), wording, together);
  const why = size < Infinity ? whyNever(size + 1, lab) : undefined;
  const note =
    size < Infinity && asked <= size
      ? `Too little was asked of "${line.service}" to go beyond ${size} keys.`
      : why && `A request may never have had the chance to go beyond ${size} keys: ${why}.`;
  return { cases: messages.length, faults, note };
}
