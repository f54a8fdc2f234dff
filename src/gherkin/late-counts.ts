// A step in the middle of a conversation counts with the stage's input still open, so it may look too early.
// Each such count is therefore checked again when the scenario ends.

import type { Fact } from '../core/finding.ts';
import type { Message } from '../core/message.ts';
import {
  eventsOf,
  type History,
  type Passed,
  type Requested,
  type Stored,
  type Timed,
} from '../core/script/history.ts';
import { isDisturbance, isServiceAction, type Script } from '../core/script/script.ts';
import { quotedBytes } from '../io/formats/wire-form.ts';
import { unmet } from '../judge/checks/expectations/expectation.ts';
import { pair } from '../judge/pairing/pair.ts';
import type { Cursor } from './cursor.ts';
import { canRunAgain } from './failure.ts';
import type { Scenario } from './scenario.ts';

export type CountedItem = (Passed | Stored | Requested) & Timed;

/** A step's claim that there are no more than `count` such events, from the start of the scenario. */
export interface Count {
  eventsIn(history: History): CountedItem[];
  count: number;
  /** Names the service or the edge, for the report. */
  where?: Fact;
  /** For outputs and error records, which can be traced to their inputs. */
  port?: Cursor;
}

/** How things stood when a step counted. */
interface Moment {
  script: Script;
  sentCount: number;
  atMs: number;
  mayActLater: boolean;
  /** A call had failed, so a retry may have been pending. */
  hadFailure: boolean;
}

const MOST_LISTED = 8;
/** A second run waits a little longer for an event than the first one had to. */
const MARGIN = { factor: 1.25, ms: 100 };
const UNTRACED =
  'More came after a step had counted. The scenario cannot be run again as far as that step, so it is not known whether the step looked too early.';

/**
 * Whether the stage may rightly do more later for earlier messages: it is blocked, was disturbed, or may buffer
 * its input.
 */
export function mayActLater({ isHolding, isStalled, subject, script }: Scenario): boolean {
  const gathers = subject.stages.some(
    ({ contract: { stateful, kind, promises, inputs } }) =>
      stateful || inputs.size > 0 || kind === 'aggregate' || promises.includes('batches'),
  );
  const isDisturbed = script.some((action) => isDisturbance(action) || action.do === 'lose');
  return isHolding || isStalled || gathers || isDisturbed;
}

export function hasCallFailed(history: History): boolean {
  return eventsOf(history, 'requested').some(({ failed }) => failed);
}

export function recheckAtEnd(scenario: Scenario, count: Count): void {
  if (scenario.isClosed) return;
  const moment: Moment = {
    script: [...scenario.script],
    sentCount: scenario.sent.length,
    atMs: scenario.elapsedMs,
    mayActLater: mayActLater(scenario),
    hadFailure: hasCallFailed(scenario.history),
  };
  scenario.finalChecks.push(async () => {
    const facts = (await missedBy(count, moment, scenario)).slice(0, MOST_LISTED).map(asFact);
    const summary = 'More came later than an earlier step had said would come.';
    return facts.length === 0 ? [] : [unmet(summary, count.where ? [count.where, ...facts] : facts)];
  });
}

/**
 * Traces an output or error record to the first `sentCount` messages or to later ones. Gives undefined if that is
 * unknown.
 */
export function originTracer(
  { history, contract, sent }: Scenario,
  sentCount: number,
): (answer: Message | Stored) => 'earlier' | 'later' | undefined {
  if (sentCount > 0 && sentCount === sent.length) return () => 'earlier';
  const [earlier, later] = [new Set(sent.slice(0, sentCount)), new Set(sent.slice(sentCount))];
  const origins = new Map<Message | Stored, 'earlier' | 'later'>();
  for (const { inputs, outputs, stored } of pair(history, contract).outcomes) {
    const isEarlier = inputs.some((input) => earlier.has(input));
    if (isEarlier && inputs.some((input) => later.has(input))) continue;
    for (const answer of [...outputs, ...stored]) origins.set(answer, isEarlier ? 'earlier' : 'later');
  }
  return (answer) => origins.get(answer);
}

/** The events that were already on their way when the step counted. */
async function missedBy(claim: Count, moment: Moment, scenario: Scenario): Promise<CountedItem[]> {
  const { eventsIn, count, port } = claim;
  const rest = scenario.script.slice(moment.script.length);
  const excess = eventsIn(scenario.history).slice(count);
  // "Nothing yet, but this once the input is closed" describes a stage that flushes at its end.
  const expectsFlush =
    port && port.end > count && !rest.some(({ do: act }) => act === 'send' || act === 'write');
  const mayBeDeferred = moment.mayActLater || Boolean(expectsFlush);
  // The step counted the attempts so far, and a retry may rightly follow.
  if (moment.hadFailure && (mayBeDeferred || rest.some(isServiceAction))) return [];

  let suspects = excess;
  if (port) {
    const originOf = originTracer(scenario, moment.sentCount);
    const origin = (event: CountedItem) =>
      originOf(event.type === 'stored' ? event : (event as Passed).message);
    suspects = excess.filter((event) => origin(event) !== 'later');
    const late = suspects.filter((event) => origin(event) === 'earlier');
    if (late.length > 0 && !mayBeDeferred) return late;
  }
  const [first] = suspects;
  if (mayBeDeferred) return first ? missedWhileOpen(claim, moment, first, scenario) : [];
  // A later kill or outage may have stopped what was on its way.
  const mayBeSuppressed = rest.some((action) => isDisturbance(action) || isServiceAction(action));
  return first || mayBeSuppressed ? missedOnceClosed(claim, moment, scenario) : [];
}

/** Runs the script as far as the step and closes the input, which brings out all that those messages lead to. */
async function missedOnceClosed(
  claim: Count,
  { script }: Moment,
  scenario: Scenario,
): Promise<CountedItem[]> {
  const { session } = scenario;
  if (!canRunAgain(scenario, script)) return untraced(scenario);
  const more = claim.eventsIn(await session.recall([...script, { do: 'close' }])).slice(claim.count);
  if (more.length === 0) return [];
  // Ignore events that also happen with no input, such as a call at shutdown.
  const unprompted = new Set(claim.eventsIn(await session.run([])).map((event) => String(asFact(event))));
  return more.filter((event) => !unprompted.has(String(asFact(event))));
}

/** Runs the script as far as the step and then only waits. An event that still comes was not caused by a later step. */
async function missedWhileOpen(
  claim: Count,
  { script, atMs }: Moment,
  { at = atMs }: CountedItem,
  scenario: Scenario,
): Promise<CountedItem[]> {
  const withoutSignals = script.filter((action) => !isDisturbance(action) || action.do === 'cut');
  if (!canRunAgain(scenario, withoutSignals)) return untraced(scenario);
  const ms = MARGIN.factor * Math.max(0, at - atMs) + MARGIN.ms;
  return claim.eventsIn(await scenario.session.afresh([...script, { do: 'quiet', ms }])).slice(claim.count);
}

function untraced(scenario: Scenario): CountedItem[] {
  scenario.record({ notes: [UNTRACED] });
  return [];
}

function asFact(event: CountedItem): Fact {
  if (event.type === 'requested') return ['call', event.key];
  const [label, message] = event.type === 'stored' ? ['stored', event.record] : ['received', event.message];
  return [label, quotedBytes(message).toString()];
}
