// What `Then` steps see: the outputs, error records and calls of the current turn (see `Cursor`).
import type { Finding } from '../core/finding.ts';
import type { Message } from '../core/message.ts';
import { carriedBy, passagesAlong } from '../core/script/along-edges.ts';
import { eventsOf, type History, messagesOf, type Requested, type Stored } from '../core/script/history.ts';
import type { Awaited, Calls } from '../core/script/script.ts';
import { isAmong } from '../rig/services/table.ts';
import { failUnshrunk } from './failure.ts';
import { runImplicitChecks } from './implicit-checks.ts';
import { type Count, hasCallFailed, mayActLater, originTracer, recheckAtEnd } from './late-counts.ts';
import type { Scenario } from './scenario.ts';

interface Answers {
  received: Message;
  stored: Stored;
}

const ANSWERS: { [Of in keyof Answers]: (history: History) => Answers[Of][] } = {
  received: (history) => messagesOf(history, 'received'),
  stored: (history) => eventsOf(history, 'stored'),
};

const QUIET_MS = 300;
const QUIET_NOTE =
  'Where a scenario goes on after saying that nothing more came, a quiet period of 0.3 s was the evidence at that step.';

/** The outputs of this turn, once `count` have come or the run has ended. The step claims that there are no more. */
export function received(scenario: Scenario, count: number): Promise<Message[]> {
  return exactly(scenario, 'received', count);
}

export function stored(scenario: Scenario, count: number): Promise<Stored[]> {
  return exactly(scenario, 'stored', count);
}

async function exactly<Of extends keyof Answers>(
  scenario: Scenario,
  of: Of,
  count: number,
): Promise<Answers[Of][]> {
  const port = scenario.ports[of];
  await awaitCount(scenario, { of, count: port.start + count }, count === 0);
  port.take(count, scenario.sent.length, !mayActLater(scenario));
  port.claimed = port.start + count;
  recheckAtEnd(scenario, {
    port,
    count: port.start + count,
    eventsIn: (history) =>
      eventsOf<keyof Answers>(history, of).filter((each) => !('aside' in each && each.aside)),
  });
  return ANSWERS[of](scenario.history).slice(port.start);
}

/** The outputs or error records of this turn so far, for a step that does not claim that there are no more. */
export async function atLeast<Of extends keyof Answers>(
  scenario: Scenario,
  of: Of,
  count: number,
): Promise<Answers[Of][]> {
  const port = scenario.ports[of];
  await observe(scenario, count > 0 ? { of, count: port.start + count } : undefined);
  const answers = ANSWERS[of](scenario.history).slice(port.start);
  port.take(answers.length, scenario.sent.length, false);
  return answers;
}

/** For a step about every answer of this turn. Those that are still on their way are checked when the scenario ends. */
export async function checkEvery<Of extends keyof Answers>(
  scenario: Scenario,
  of: Of,
  check: (answers: Answers[Of][]) => Finding[],
): Promise<void> {
  const answers = await atLeast(scenario, of, 1);
  failUnshrunk(scenario, check(answers));
  if (scenario.isClosed || mayActLater(scenario)) return;
  const [{ end }, sentCount] = [scenario.ports[of], scenario.sent.length];
  scenario.finalChecks.push(() => {
    const originOf = originTracer(scenario, sentCount);
    const late = ANSWERS[of](scenario.history).slice(end);
    return check([...answers, ...late.filter((answer) => originOf(answer) === 'earlier')]);
  });
}

/** The calls since the scenario began that `counts` accepts. The step claims that there are no more. */
export async function requested(
  scenario: Scenario,
  calls: Calls,
  count: number,
  counts: (request: Requested) => boolean = () => true,
): Promise<Requested[]> {
  const eventsIn = (history: History): Requested[] => callsIn(history, calls).filter(counts);
  await requestedAtLeast(scenario, calls, count);
  await confirmCount(scenario, { count, where: ['service', calls.service], eventsIn });
  return eventsIn(scenario.history);
}

export async function requestedAtLeast(
  scenario: Scenario,
  calls: Calls,
  count: number,
): Promise<Requested[]> {
  scenario.requireService(calls.service);
  await awaitCount(scenario, { of: 'requested', ...calls, count });
  return callsIn(scenario.history, calls);
}

export function callsIn(history: History, calls: Calls): Requested[] {
  return eventsOf(history, 'requested').filter((request) => isAmong(calls, request));
}

/** What has passed along these edges, from the start of the scenario. */
export async function carried(scenario: Scenario, edges: number[], count: number): Promise<Message[]> {
  const all = scenario.subject.edges;
  await awaitCount(scenario, { of: 'carried', edges, count });
  await confirmCount(scenario, {
    count,
    where: ['edge', edges.map((number) => all[number]?.name).join(', ')],
    eventsIn: (history) => passagesAlong(history, all, edges),
  });
  return carriedBy(scenario.history, all, edges);
}

/**
 * Rechecks a count when the scenario ends. If closing the input could not confirm the count, also waits for a
 * quiet period.
 */
async function confirmCount(scenario: Scenario, claim: Count): Promise<void> {
  if (!scenario.isClosed && claim.count > 0 && mayActLater(scenario) && !hasCallFailed(scenario.history))
    await keepQuiet(scenario);
  recheckAtEnd(scenario, claim);
}

/** Waits for the count to be reached, or where the step expects nothing, for a silence. */
async function awaitCount(scenario: Scenario, awaited: Awaited, isNone = awaited.count === 0): Promise<void> {
  await observe(scenario, isNone ? { quietMs: QUIET_MS } : awaited);
  if (isNone && !scenario.isClosed && mayActLater(scenario)) scenario.record({ notes: [QUIET_NOTE] });
}

export async function observe(scenario: Scenario, wait?: Parameters<Scenario['settle']>[0]): Promise<void> {
  await scenario.settle(wait);
  await runImplicitChecks(scenario);
}

/** Waits for a quiet period: the only evidence, with the input open, that nothing more is coming. */
export async function keepQuiet(scenario: Scenario): Promise<void> {
  await scenario.wait({ do: 'quiet', ms: QUIET_MS });
  scenario.record({ notes: [QUIET_NOTE] });
}
