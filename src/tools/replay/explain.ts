import type { Contract } from '../../contract/contract.ts';
import type { Fault } from '../../core/fault.ts';
import { type Finding, faultKey, times } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import type { Session } from '../../engine/session.ts';
import type { FaultSet } from '../../engine/shrinking/fault-set.ts';
import { type Evidence, type Experiment, faultOf } from '../../engine/shrinking/shrink.ts';
import { identityOf } from '../../judge/pairing/identity.ts';
import type { FindingGroup, FindingsSoFar } from './findings-so-far.ts';

/** What a stop or a damaged output can bring about, and only the end of the pass can tell from a fault of its own. */
const POSSIBLE_ECHOES = ['lost', 'invented', 'unrecognised'];

/** A pass can take hours, so a finding that will be reported whatever follows is announced as it is seen. */
export function announceIfSure(session: Session, evidence: Evidence): void {
  const { finding } = evidence;
  if (finding.isLead || POSSIBLE_ECHOES.includes(finding.kind) || mayBeMispaired(finding, session.contract))
    return;
  const origin = finding.suspects[0]?.origin;
  const fault = faultOf(evidence, 'unshrunk');
  session.onFault?.(origin ? { ...fault, facts: [...fault.facts, ['seen', `at ${origin}`]] } : fault, false);
}

function mayBeMispaired({ law, kind, place }: Finding, contract: Contract): boolean {
  if (contract.rules.some(({ name, uses }) => law === 'rules' && name === kind && uses.has('outputs')))
    return true;
  const isDamage = law === 'conforms' || (law === 'passthrough' && place !== undefined);
  return !isDamage && !identityOf(contract).isIdFixed;
}

/** Turns each kind of finding into a fault: tried alone in a fresh process, shrunk, and reported with its count. */
export async function explainGroups(
  { groups, totals }: FindingsSoFar,
  faultSet: FaultSet,
  experiment: Experiment,
  firstMessages: () => Message[],
  hasStopped: boolean,
): Promise<Fault[]> {
  const sightings = new Map<string, { count: number; first?: string }>();
  const note = (finding: Finding, count: number, first: string | undefined): void => {
    const known = sightings.get(faultKey(finding)) ?? { count: 0, first };
    sightings.set(faultKey(finding), { ...known, count: Math.max(known.count, count) });
  };
  const withCount = (fault: Fault): Fault => {
    const seen = sightings.get(faultKey(fault));
    if (!seen) return fault;
    const where = seen.first ? `, as at ${seen.first}` : '';
    return { ...fault, count: seen.count, facts: [...fault.facts, ['seen', times(seen.count) + where]] };
  };
  faultSet.annotate = withCount;
  const unexplained: FindingGroup[] = [];
  for (const group of groups.values()) {
    let isExplained = false;
    for (const { finding } of group.samples) {
      const messages = finding.suspects.slice(0, 1);
      const alone = messages.length > 0 ? await experiment(messages) : undefined;
      for (const each of alone?.findings ?? []) {
        // A finding that looks different when its message is run alone is counted under the new kind.
        if (faultKey(each) === faultKey(finding) || !groups.has(faultKey(each)))
          note(each, group.count, messages[0]?.origin);
        await faultSet.add({
          messages,
          finding: each,
          history: (alone as NonNullable<typeof alone>).history,
        });
        isExplained = true;
      }
      if (isExplained && faultSet.knows(finding)) break;
    }
    if (!isExplained) unexplained.push(group);
  }

  const isDamaging = faultSet.faults.some(({ law }) => law === 'passthrough' || law === 'conforms');
  for (const { samples, count } of unexplained) {
    const sample = samples[0] as Evidence;
    const { kind, suspects } = sample.finding;
    // A stop or a damaged output leaves messages unpaired. That is a symptom, and not a separate fault.
    const isEcho =
      kind === 'lost'
        ? hasStopped
        : (kind === 'invented' || kind === 'unrecognised') && (isDamaging || hasStopped);
    if (isEcho) continue;
    note(sample.finding, count, suspects[0]?.origin);
    await faultSet.add(sample);
  }

  // Damage can make one message look lost or repeated, but it cannot explain a wrong count of the whole run.
  for (const finding of hasStopped ? [] : totals.findings) {
    if (faultSet.faults.some(({ law }) => law === finding.law)) continue;
    const { findings, history } = await experiment(firstMessages());
    const again = findings.find((each) => faultKey(each) === faultKey(finding));
    await faultSet.add(
      again
        ? { messages: firstMessages(), finding: again, history }
        : { messages: [], finding, history: { events: [], log: [], caveats: [] } },
    );
    sightings.set(faultKey(finding), { count: totals.lost || totals.excess });
  }
  return faultSet.faults.map(withCount);
}
