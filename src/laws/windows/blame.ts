import { waiverOf } from '../../contract/contract.ts';
import type { Session } from '../../engine/session.ts';
import type { Investigation } from '../../engine/shrinking/shrink.ts';
import { isBystander } from '../../judge/windows/arrival.ts';
import { isOvertaken, ledgerOf } from '../../judge/windows/ledger.ts';
import { type AggregateLaw, generatedFor, inquire } from './inquiry.ts';
import { streaming, writerOf } from './trial.ts';
import { plainly } from './trials.ts';

const ABOUT_WATERMARKS = ['premature', 'overdue', 'starved', 'no-early-pane'];

/** A fault in the windows shows under every law. Gives the other law that tells it, if one does. */
export async function explainerOf(
  session: Session,
  name: AggregateLaw,
  found: Investigation,
): Promise<AggregateLaw | undefined> {
  for (const home of await homesOf(session, found)) {
    if (home === name) break;
    if (waiverOf(session.contract, home) || session.contract.inapplicable?.[home]) continue;
    const { found: other } = await inquire(session, home, (await generatedFor(session, home)).messages);
    if (other && (await homesOf(session, other)).at(-1) === home) return home;
  }
  return undefined;
}

/** The law that the smallest input is about, after any whose own fault would explain it too. */
function homesOf(session: Session, { fault, culprits }: Investigation): Promise<AggregateLaw[]> {
  return session.remember(`homes ${fault.law} ${fault.kind}`, culprits, async (): Promise<AggregateLaw[]> => {
    if (fault.kind === 'unflushed') return ['batch-equals-stream'];
    const writer = writerOf(session);
    const { contract } = writer;
    if (culprits.some(({ value }) => isBystander(contract, value))) return ['windows'];
    // The fault may be in the window of the event that closed the others.
    const [plain] = (await streaming(session, 'windows')(plainly(contract, writer.closed(culprits))))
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
  });
}
