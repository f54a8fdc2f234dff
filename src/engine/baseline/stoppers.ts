import { allowedOutputs } from '../../contract/allowed-outputs.ts';
import type { Finding } from '../../core/finding.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import { badEnding, type History, messagesOf, wasHalted } from '../../core/script/history.ts';
import { judgeRun } from '../../judge/checks/judge-run.ts';
import { isAnswered, pair } from '../../judge/pairing/pair.ts';
import type { Session } from '../session.ts';
import type { FaultSet } from '../shrinking/fault-set.ts';
import { leastPassing } from '../shrinking/shrink-list.ts';

const FIRST_BATCH = 8;
/** How many messages that stop the stage to look for. Fewer for hangs, since each costs a wait. */
const MOST_STOPS = { crashes: 12, hangs: 4 };

/** A run that ended before all its messages were handled. `from` is the index at which the outputs stop. */
interface Stop {
  finding: Finding;
  from: number;
}

/**
 * Returns the messages that the stage gets through. Those that make it crash or hang are set aside, since they
 * would hide every later fault, and are recorded in `faultSet`.
 */
export async function withoutStoppers(
  session: Session,
  messages: JsonMessage[],
  faultSet?: FaultSet,
): Promise<JsonMessage[]> {
  const stopOf = async (batch: Message[]): Promise<Stop | undefined> =>
    findStop(session, batch, await session.run(batch));
  let hasHung = false;
  const record = async (batch: Message[], { finding }: Stop): Promise<void> => {
    hasHung ||= finding.kind === 'hang' || finding.kind === 'endless';
    await faultSet?.add({ messages: batch, finding, history: await session.run(batch) });
  };

  // If a large batch times out, the stage may only be slow. A small one shows how long the large one may take.
  if (messages.length > 4 * FIRST_BATCH && !session.hasRun(messages)) {
    const { runner } = session;
    const untimed = await runner.run(session.batch(messages), 'untimed');
    const first = messages.slice(0, FIRST_BATCH);
    const early = wasHalted(untimed) ? await stopOf(first) : undefined;
    if (early) await record(first, early);
    if (isEndless(session, early?.finding)) return [];
    const hadTimeEnough = (runner.msPerMessage ?? Infinity) * messages.length < runner.timeoutMs;
    if (hadTimeEnough || !wasHalted(untimed)) session.adopt(messages, untimed);
  }

  const passed: JsonMessage[] = [];
  let queue = messages;
  for (let stops = 1; queue.length > 0; stops++) {
    const stop = await session.hurriedIf(hasHung, () => stopOf(queue));
    if (!stop) break;
    await record(queue, stop);
    if (isEndless(session, stop.finding)) return [];
    passed.push(...queue.slice(0, stop.from));
    const rest = queue.slice(stop.from);
    const culprit = await session.hurriedIf(hasHung, () =>
      locate(rest, async (batch) => (await stopOf(batch)) !== undefined),
    );
    passed.push(...rest.slice(0, culprit));
    const { hazard, origin } = rest[culprit] ?? {};
    faultSet?.alsoSeen(stop.finding, hazard ?? origin);
    queue =
      stops >= (hasHung ? MOST_STOPS.hangs : MOST_STOPS.crashes)
        ? []
        : rest.slice(culprit + 1).filter((each) => hazard === undefined || each.hazard !== hazard);
  }
  if (queue === messages) return messages;

  return session.hurriedIf(hasHung, async () => {
    // The stage may be stopped by the number of messages, or by the end of the input itself.
    let through = [...passed, ...queue];
    for (let tries = 0; tries < 3 && through.length > 0; tries++) {
      const stop = await stopOf(through);
      if (!stop) return through;
      through = through.slice(0, stop.from);
    }
    return [];
  });
}

/** Whether the stage never ends. Each further run would then go on to a limit that grows with the batch. */
function isEndless({ runner }: Session, finding: Finding | undefined): boolean {
  const kind = finding?.kind;
  return kind === 'endless-loop' || (runner.hangsAlways && (kind === 'flood' || kind === 'endless'));
}

/** The index of the message that stops the run. Output that was still in a buffer may hide which it is. */
async function locate(batch: Message[], stops: (batch: Message[]) => Promise<boolean>): Promise<number> {
  if (await stops(batch.slice(0, 1))) return 0;
  let length = 2;
  while (length < batch.length && !(await stops(batch.slice(0, length)))) length *= 8;
  if (length >= batch.length && !(await stops(batch))) return 0;
  const shortest = await leastPassing(Math.max(2, length / 8 + 1), Math.min(length, batch.length), (count) =>
    stops(batch.slice(0, count)),
  );
  return shortest - 1;
}

function findStop(session: Session, batch: Message[], history: History): Stop | undefined {
  const { contract, subject } = session;
  const findings = judgeRun(history, subject);
  const { outcomes, strays } = pair(history, contract);
  // Where inputs share an outcome, assume that the first ones were answered. This only guides the search.
  const open = new Set(
    outcomes.flatMap((each) =>
      isAnswered(each) ? [] : each.inputs.slice(each.outputs.length + each.stored.length),
    ),
  );
  const answeredUpTo = Math.max(
    batch.findLastIndex((message) => !open.has(message)) + 1,
    strays.length > 0 ? Math.min(batch.length, messagesOf(history, 'received').length) : 0,
  );
  const [ending] = badEnding(history) ? findings : [];
  if (ending && (isEndless(session, ending) || ending.kind === 'endless'))
    return { finding: ending, from: 0 };
  if (ending?.suspects.length === 0 && ending.law === 'no-loss' && open.size > strays.length) {
    const from =
      contract.kind === 'map' && strays.length === 0
        ? batch.findIndex((message) => open.has(message))
        : Math.min(answeredUpTo, batch.length - 1);
    return { finding: { ...ending, suspects: batch.slice(from, from + 1) }, from };
  }
  // A stage may also stop reading silently, and exit 0.
  const expected = batch.slice(answeredUpTo).filter((message) => allowedOutputs(contract, message)[0] > 0);
  const isSuffix = expected.length >= Math.min(2, batch.length);
  const lost = isSuffix
    ? findings.find(({ kind, suspects }) => kind === 'lost' && suspects.includes(expected[0] as Message))
    : undefined;
  return lost && { finding: lost, from: answeredUpTo };
}
