// Finds which calls depend on the answers to others, by rerunning one message with different answers.
import { same } from '../../core/json/differences.ts';
import { members } from '../../core/json/value.ts';
import type { Message } from '../../core/message.ts';
import { eventsOf, type History, lookUpsOf, messagesOf, type Requested } from '../../core/script/history.ts';
import { type Calls, OUTAGE_STATUS } from '../../core/script/script.ts';
import type { Session } from '../../engine/session.ts';

/**
 * How many other sets of answers a call must be unchanged by: before it is awaited, and before its lateness is a
 * fault.
 */
export const SEEDS = { waited: 1, blamed: 10 };

const SAFE_METHODS = ['GET', 'HEAD', 'OPTIONS'];

/** One message, and its calls when it is sent alone. */
export interface MessageCalls {
  message: Message;
  healthy: History;
  requests: Requested[];
}

export function nameOf({ service, key }: Requested): string {
  return `${service} ${key}`;
}

export function callsFor(request: Requested): Calls {
  return { service: request.service, requests: lookUpsOf(request) };
}

/** The calls that are made just the same, whatever the services answer. */
export async function independent(session: Session, own: MessageCalls, seeds: number): Promise<Requested[]> {
  let left = own.requests;
  for (let round = 1; round <= seeds && left.length > 1; round++) {
    const again = namesIn(await reseeded(session, own, round));
    left = left.filter((request) => again.includes(nameOf(request)));
  }
  return left;
}

/** Whether the `late` calls are allowed to wait for `request`, although no other answer to it changes them. */
export async function mayGuard(
  session: Session,
  own: MessageCalls,
  request: Requested,
  late: Requested[],
): Promise<boolean> {
  const runs = [own.healthy];
  for (let round = 1; round <= SEEDS.blamed; round++) runs.push(await reseeded(session, own, round));
  const [first, ...rest] = runs.map((run) => {
    const call = eventsOf(run, 'requested').find((each) => nameOf(each) === nameOf(request))?.call;
    return eventsOf(run, 'answered').find((each) => each.call === call)?.body;
  });
  const isFixed = rest.every((body) => same(body, first));
  const isEmpty = first === undefined || (typeof first === 'object' && members(first).length === 0);
  // If no seed changes a non-empty answer, no run can show what depends on that answer.
  if (isFixed && !isEmpty) return true;
  if (!isFixed && (await isAnswerUsed(session, own, request))) return false;
  // The body is unused, so the call is made for its success, a header, a token or a side effect.
  const made = await madeWithout(session, own, request);
  return !late.some((each) => made.includes(nameOf(each)));
}

/**
 * The `late` writes that are not made if one of `earlier` fails. They are allowed to wait, since a write cannot
 * be undone.
 */
export async function guardedWrites(
  session: Session,
  own: MessageCalls,
  earlier: Requested[],
  late: Requested[],
): Promise<Requested[]> {
  const writes = late.filter(({ method }) => !SAFE_METHODS.includes(method));
  const runs: string[][] = [];
  for (const request of writes.length > 0 ? earlier : []) runs.push(await madeWithout(session, own, request));
  return writes.filter((write) => runs.some((made) => !made.includes(nameOf(write))));
}

async function madeWithout(
  session: Session,
  { message }: MessageCalls,
  request: Requested,
): Promise<string[]> {
  return namesIn(
    await session.run(
      [message],
      [{ do: 'fail', ...callsFor(request), status: OUTAGE_STATUS, times: 'always' }],
    ),
  );
}

/** Whether another answer to this call alone changes an output, or another call. */
async function isAnswerUsed(session: Session, own: MessageCalls, request: Requested): Promise<boolean> {
  const outputsOf = (run: History) => messagesOf(run, 'received').map(({ value }) => value);
  const [outputs, names] = [outputsOf(own.healthy), namesIn(own.healthy).sort()];
  const ignore = session.noise.ignoredBy('parallel-requests');
  for (let round = 1; round <= SEEDS.blamed; round++) {
    const run = await reseeded(session, own, round, [callsFor(request)]);
    const others = outputsOf(run);
    const isAlike =
      others.length === outputs.length && others.every((each, at) => same(outputs[at], each, { ignore }));
    if (!isAlike || !same(names, namesIn(run).sort())) return true;
  }
  return false;
}

function reseeded(
  session: Session,
  { message }: MessageCalls,
  round: number,
  calls: Calls[] = session.contract.services.map(({ name }) => ({ service: name })),
): Promise<History> {
  const seed = session.runner.seed + round;
  return session.run(
    [message],
    calls.map((each) => ({ do: 'reseed', ...each, seed })),
  );
}

function namesIn(history: History): string[] {
  return eventsOf(history, 'requested').map(nameOf);
}
