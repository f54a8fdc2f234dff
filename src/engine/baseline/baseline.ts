import { allowedOutputs, isOneForOne } from '../../contract/allowed-outputs.ts';
import type { Fault } from '../../core/fault.ts';
import { type Finding, faultKey } from '../../core/finding.ts';
import { formatPointer } from '../../core/json/pointer.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import { type History, messagesOf } from '../../core/script/history.ts';
import { judgeRun, totalsOf } from '../../judge/checks/judge-run.ts';
import { pair } from '../../judge/pairing/pair.ts';
import { spread, withoutLongMessages } from '../sample.ts';
import type { Session } from '../session.ts';
import { FaultSet } from '../shrinking/fault-set.ts';
import type { Experiment } from '../shrinking/shrink.ts';
import { withoutStoppers } from './stoppers.ts';

/** What the stage does with a set of valid messages. Every law starts from this. */
export interface Baseline {
  /** Faults of conforms, no-loss, no-duplicates and passthrough. */
  faults: Fault[];
  /** The messages that do not stop the stage, and their run. */
  usable: JsonMessage[];
  history: History;
  /** By the wall clock. */
  endedAt: number;
  /** The usable messages that show no fault, or all usable messages if each shows one. */
  clean: JsonMessage[];
  /** Those clean messages that are known to yield an output. */
  productive: JsonMessage[];
  /** Some outputs could not be paired with an input, and counting cannot tell whether a message was lost. */
  mayHideLoss: boolean;
}

const TRIED_ALONE = { perKind: 3, unrecognised: 30, perCrowd: 12 };
const CROWD = 3;

export function baselineOf(session: Session, messages: JsonMessage[]): Promise<Baseline> {
  return session.remember('baseline', messages, async () => {
    const judge = (history: History): Finding[] => judgeRun(history, session.subject);
    const experiment: Experiment = async (batch) => {
      const history = await session.run(batch);
      return { history, findings: judge(history) };
    };
    const faultSet = new FaultSet(session, experiment);
    const usable = await withoutStoppers(session, messages, faultSet);
    const history = await session.run(usable);
    const endedAt = Date.now();
    faultSet.lookAheadWith(judge, history);
    const faulty = new Set<Message>();
    const mayHideLoss = totalsOf(history, session.subject)?.mayHideLoss ?? false;
    const batches = [
      usable,
      ...splitLargestOutcome(session, history),
      ...withoutTopYielders(session, usable, history),
      // In a batch where every message must yield an output, a count shows any loss.
      mayHideLoss ? usable.filter((message) => allowedOutputs(session.contract, message)[0] > 0) : [],
    ];
    for (const batch of batches.filter(({ length }) => length > 0)) {
      for (const message of await examine(batch, experiment, faultSet)) faulty.add(message);
      await addWrongTotals(session, batch, faultSet);
    }
    session.known.learn(faultSet.faults);
    const faultless = usable.filter((message) => !faulty.has(message));
    const clean = faultless.length > 0 ? faultless : usable;
    return {
      faults: faultSet.faults,
      usable,
      history,
      endedAt,
      clean,
      productive: await productiveOf(session, clean, history),
      mayHideLoss,
    };
  });
}

/** Adds each kind of finding in a batch to `faultSet`, and returns the messages that are at fault. */
async function examine(batch: Message[], experiment: Experiment, faultSet: FaultSet): Promise<Message[]> {
  const faulty = new Set<Message>();
  const { findings } = await experiment(batch);
  // A message may show several kinds, and each kind is reported from the first that does: an example, if possible.
  const isGenerated = ([{ suspects }]: [Finding, ...Finding[]]): number =>
    Number(!suspects[0] || Boolean(suspects[0].generated));
  for (const group of byKind(findings).sort((left, right) => isGenerated(left) - isGenerated(right))) {
    const isUnrecognised = group[0].kind === 'unrecognised';
    let isExplained = false;
    for (const suspect of representatives(
      group,
      isUnrecognised ? TRIED_ALONE.unrecognised : TRIED_ALONE.perKind,
    )) {
      if (isExplained && !isUnrecognised && faultSet.knows(group[0])) break;
      const alone = await experiment([suspect]);
      await faultSet.addAll([suspect], alone);
      isExplained ||= alone.findings.some(({ suspects }) => suspects.length > 0);
    }
    if (isExplained) for (const { suspects } of group) for (const suspect of suspects) faulty.add(suspect);
  }

  // A finding that remains without the messages that fail alone must need several messages together.
  const rest = batch.filter((message) => !faulty.has(message));
  if (rest.length > 0) {
    const remaining = await experiment(rest);
    await faultSet.addAll(rest, remaining);
    for (const { suspects } of remaining.findings) for (const suspect of suspects) faulty.add(suspect);
  }
  for (const finding of findings) faultSet.alsoSeen(finding, finding.place && formatPointer(finding.place));
  return [...faulty];
}

/** Damage can make one message look lost or repeated, but it cannot explain a wrong count of the whole batch. */
async function addWrongTotals(session: Session, messages: Message[], faultSet: FaultSet): Promise<void> {
  const history = await session.run(messages);
  for (const finding of totalsOf(history, session.subject)?.findings ?? []) {
    if (!faultSet.faults.some(({ law }) => law === finding.law))
      await faultSet.add({ messages, finding, history });
  }
}

function byKind(findings: Finding[]): [Finding, ...Finding[]][] {
  const groups = new Map<string, [Finding, ...Finding[]]>();
  for (const finding of findings) {
    const group = groups.get(faultKey(finding));
    if (group) group.push(finding);
    else groups.set(faultKey(finding), [finding]);
  }
  return [...groups.values()];
}

/** The first suspect, then one for each hazard, since different hazards bring out different faults. */
function representatives(group: Finding[], most: number): Message[] {
  const suspects = [...new Set(group.flatMap((finding) => finding.suspects))];
  const firstOfHazard = new Map(suspects.toReversed().map((suspect) => [suspect.hazard, suspect]));
  const varied = suspects.filter((suspect) => firstOfHazard.get(suspect.hazard) === suspect);
  return [...new Set([...varied, ...spread(suspects, most)])].slice(0, most);
}

/** Where many inputs share one outcome, a loss and a duplicate could cancel out. Smaller batches tell them apart. */
function splitLargestOutcome(session: Session, history: History): Message[][] {
  if (session.contract.kind === 'aggregate') return [];
  const crowd = pair(history, session.contract)
    .outcomes.filter(({ inputs }) => inputs.length > CROWD)
    .reduce<Message[]>((largest, { inputs }) => (inputs.length > largest.length ? inputs : largest), []);
  if (crowd.length * 2 < history.events.filter(({ type }) => type === 'sent').length || crowd.length === 0)
    return [];
  const halves = [crowd.slice(0, crowd.length >> 1), crowd.filter((_, index) => index % 2 === 0)];
  return [...halves, ...spread(crowd, TRIED_ALONE.perCrowd).map((message) => [message])];
}

/**
 * A batch without the messages that have most outputs. If an expand resets the id of its outputs to 0, they are
 * all paired with the message whose id is 0, and look valid until that message is left out.
 */
function withoutTopYielders({ contract }: Session, usable: Message[], history: History): Message[][] {
  if (contract.kind !== 'expand' || contract.stateful || usable.length <= CROWD) return [];
  const byYield = pair(history, contract).outcomes.toSorted((a, b) => b.outputs.length - a.outputs.length);
  const topYielders = new Set(byYield.slice(0, CROWD).flatMap(({ inputs }) => inputs));
  const rest = withoutLongMessages(usable.filter((message) => !topYielders.has(message)));
  return rest.length > 0 ? [rest] : [];
}

async function productiveOf(
  session: Session,
  clean: JsonMessage[],
  history: History,
): Promise<JsonMessage[]> {
  const [sent, received] = [messagesOf(history, 'sent'), messagesOf(history, 'received')];
  const { outcomes, strays } = pair(history, session.contract);
  const isSure = ({ inputs, outputs }: (typeof outcomes)[number]): boolean =>
    inputs.length === 1
      ? outputs.length > 0
      : session.contract.kind !== 'expand' && outputs.length >= inputs.length;
  const sure = new Set(outcomes.filter(isSure).flatMap(({ inputs }) => inputs));
  if (clean.some((message) => sure.has(message))) return clean.filter((message) => sure.has(message));
  const hasOneEach = isOneForOne(session.contract) && received.length === sent.length;
  if (hasOneEach && strays.every(({ value }) => value !== undefined)) return clean;
  const found: JsonMessage[] = [];
  const hasOutputs =
    outcomes.some(({ outputs }) => outputs.length > 0) || session.contract.kind !== 'aggregate';
  for (const message of hasOutputs && received.length > 0 ? spread(clean, TRIED_ALONE.perCrowd) : []) {
    if ((await session.run([message])).events.some(({ type }) => type === 'received')) found.push(message);
  }
  return found;
}
