import { fieldsOf } from '../../contract/aggregates/aggregation.ts';
import { type Fault, hasRecurred } from '../../core/fault.ts';
import { formatPointer } from '../../core/json/pointer.ts';
import type { Message } from '../../core/message.ts';
import { badEnding } from '../../core/script/history.ts';
import type { Verdict } from '../../core/verdict.ts';
import { blocked, noteOf, skipped, unknown } from '../../core/verdict.ts';
import type { Session } from '../../engine/session.ts';
import { shrink } from '../../engine/shrinking/shrink.ts';
import { declaredIn, describes } from '../../generate/values/declared.ts';
import { eventsIn, isBystander, isWindowed, type Windowed } from '../../judge/windows/arrival.ts';
import { ledgerOf } from '../../judge/windows/ledger.ts';
import { explainerOf } from './blame.ts';
import { type AggregateLaw, type Found, firstFaultOf, generatedFor } from './first-fault.ts';

const SHORT_BYTES = 120;
const COUNTS_BYSTANDERS = 'A message outside "when" is taken for an event.';
const NOTHING_COMPARED =
  'No result was judged, only which panes came: the contract has no "aggregate.combine", and no window could be compared between two runs.';

export async function streamFor(session: Session, name: AggregateLaw): Promise<Message[]> {
  return (await generatedFor(session, name)).messages;
}

/** Why the generated stream proves little, if the input schema refused most of its events. */
export async function shortfallOf(
  session: Session,
  name: AggregateLaw,
): Promise<{ problem: string; isTotal: boolean } | undefined> {
  const { messages, orders } = await generatedFor(session, name);
  if (orders.refused <= orders.all / 2) return undefined;
  const { length } = eventsIn(session.contract as Windowed, messages);
  const problem = `the contract refuses ${length === 0 ? 'all' : `${orders.refused} of`} the ${orders.all} events that were made for it`;
  return { problem, isTotal: length === 0 };
}

export async function judgeAggregate(
  session: Session,
  name: AggregateLaw,
  stream: Message[],
): Promise<Verdict> {
  const { contract } = session;
  if (!isWindowed(contract)) return skipped('the contract has no "aggregate"');
  const { doubt, events } = ledgerOf(contract, stream);
  if (doubt) return unknown(doubt);
  if (events.length === 0) return skipped('no event was sent');
  const { skipped: whyNot, found, compared } = await firstFaultOf(session, name, stream);
  if (whyNot) return skipped(whyNot);
  if (found?.fault.explainedBy === 'deterministic') return blocked(['deterministic']);
  if (found) return { cases: events.length, faults: [await faultToReport(session, name, found)] };
  const notes = [
    name === 'watermarks' &&
      contract.inapplicable?.streaming &&
      `No pane was waited for: ${contract.inapplicable.streaming}.`,
    !contract.aggregation.combine && compared === 0 && NOTHING_COMPARED,
  ];
  return { cases: events.length, faults: [], note: noteOf(notes) };
}

async function faultToReport(session: Session, name: AggregateLaw, found: Found): Promise<Fault> {
  const { fault } = found;
  if (fault.explainedBy || !hasRecurred(fault)) return fault;
  const explainedBy = await explainerOf(session, name, found);
  if (explainedBy) return { ...fault, explainedBy };
  const smallest = await withValuesShrunk(session, found);
  const needsBystander = found.culprits.some(({ value }) => isBystander(session.contract, value));
  const cause =
    misspelling(session.contract as Windowed) ?? (needsBystander ? COUNTS_BYSTANDERS : smallest.cause);
  return { ...smallest, cause };
}

async function withValuesShrunk(
  session: Session,
  { fault, culprits, experiment, evidence }: Found,
): Promise<Fault> {
  // Generated events are already small, and shrinking a hang costs a wait for each attempt.
  const isShort = culprits.every(({ bytes }) => bytes.length < SHORT_BYTES);
  if (isShort || badEnding(evidence.history)?.type === 'halted') return fault;
  const smaller = (await shrink(session, experiment, { ...evidence, messages: culprits })).fault;
  return smaller.tried > 0 && smaller.input.join().length < fault.input.join().length ? smaller : fault;
}

/**
 * Generated events get every field that `aggregate` points to, so a misspelt pointer looks like a fault of the
 * stage.
 */
function misspelling({ input, aggregation }: Windowed): string | undefined {
  const unknown = fieldsOf(aggregation).find((path) => !describes(input, path.slice(0, 1)));
  if (!unknown || declaredIn(input).names.size === 0) return undefined;
  return `"aggregate" points to ${formatPointer(unknown)}, which the input schema does not name. Is it misspelt?`;
}
