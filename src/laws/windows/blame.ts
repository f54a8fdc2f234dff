import { waiverOf } from '../../contract/contract.ts';
import type { Session } from '../../engine/session.ts';
import type { Investigation } from '../../engine/shrinking/shrink.ts';
import { isBystander } from '../../judge/windows/arrival.ts';
import { isOvertaken, ledgerOf } from '../../judge/windows/ledger.ts';
import { type AggregateLaw, firstFaultOf, generatedFor } from './first-fault.ts';
import { streaming, writerOf } from './trial.ts';
import { inPlainOrder } from './trials.ts';

const ABOUT_WATERMARKS = ['premature', 'overdue', 'starved', 'no-early-pane'];

/** One windowing fault shows under several laws. Returns the other law that reports this fault, if there is one. */
export async function explainerOf(
  session: Session,
  name: AggregateLaw,
  found: Investigation,
): Promise<AggregateLaw | undefined> {
  for (const candidate of await candidateLaws(session, found)) {
    if (candidate === name) break;
    if (waiverOf(session.contract, candidate) || session.contract.inapplicable?.[candidate]) continue;
    const { found: other } = await firstFaultOf(
      session,
      candidate,
      (await generatedFor(session, candidate)).messages,
    );
    if (other && (await candidateLaws(session, other)).at(-1) === candidate) return candidate;
  }
  return undefined;
}

/**
 * The laws that a fault may belong to. The last is the one that its shrunk input points to. Earlier ones take
 * the blame if they are broken too.
 */
function candidateLaws(session: Session, { fault, culprits }: Investigation): Promise<AggregateLaw[]> {
  return session.remember(
    `candidate laws ${fault.law} ${fault.kind}`,
    culprits,
    async (): Promise<AggregateLaw[]> => {
      if (fault.kind === 'unflushed') return ['batch-equals-stream'];
      const writer = writerOf(session);
      const { contract } = writer;
      if (culprits.some(({ value }) => isBystander(contract, value))) return ['windows'];
      // The fault may be in the window of the event that closed the others.
      const [plain] = (await streaming(session, 'windows')(inPlainOrder(contract, writer.closed(culprits))))
        .findings;
      if (plain) return [plain.kind === 'premature' ? 'watermarks' : 'windows'];
      if (ABOUT_WATERMARKS.includes(fault.kind)) return ['watermarks'];

      const ledger = ledgerOf(contract, culprits);
      const { events, windows } = ledger;
      if ([...windows.values()].some(({ parents }) => parents.length > 1)) return ['windows'];
      if (events.some(({ isLate }) => isLate)) return ['late-data'];
      const isBehind = events.some((event) => event.isBehind);
      if (events.some((event) => isOvertaken(event, ledger, contract.aggregation)))
        return isBehind ? ['watermarks', 'late-data'] : ['watermarks'];
      const isDisordered = events.some(({ time }, at) => time < (events[at - 1]?.time ?? time));
      if (isDisordered && (!isBehind || fault.kind === 'disagrees')) return ['message-order'];
      return [isBehind ? 'late-data' : (fault.law as AggregateLaw)];
    },
  );
}
