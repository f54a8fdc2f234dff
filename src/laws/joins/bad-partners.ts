// The part of `error-store` that is about named inputs.

import { inputContractsOf } from '../../contract/inputs/input-contracts.ts';
import { joinKeyText } from '../../contract/inputs/join.ts';
import type { Fault } from '../../core/fault.ts';
import type { Finding } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import { badEnding, messagesOf } from '../../core/script/history.ts';
import { combine, skipped, type Verdict } from '../../core/verdict.ts';
import { isBadPartner } from '../../engine/running/with-partners.ts';
import { spread } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { type Experiment, shrink } from '../../engine/shrinking/shrink.ts';
import { badLines } from '../../generate/corpus/bad-lines.ts';
import { unmatchedOutputs } from '../../judge/checks/comparison/contrast.ts';
import { asClause, checkEnding } from '../../judge/checks/ending.ts';
import { givenIn, inThisOrder, partnersOn } from './joined.ts';

/** For a tombstone, which must delete no partner. It reads as text and as a number. */
const UNUSED_KEY = '987654321';
const MOST = { neighbours: 4, lines: 40 };

/**
 * Bad lines on a named input neither stop the stage nor cost `good` messages their outputs. The lines are those that a
 * scenario has sent, and with `addsOwn` generated ones too.
 */
export async function judgeBadPartners(
  session: Session,
  good: Message[],
  addsOwn: boolean,
): Promise<Verdict> {
  const {
    subject,
    contract: { errors },
    runner,
  } = session;
  const verdicts = [skipped('no bad line was sent')];
  const messages = spread(good, MOST.neighbours);
  for (const [input, contract] of errors?.invalid === 'exit' ? [] : inputContractsOf(subject)) {
    const given =
      givenIn(session)?.filter((each) => each.input === input && isBadPartner(subject, each)) ?? [];
    const generated = spread(addsOwn ? badLines(contract, runner.seed) : [], MOST.lines).map((line) => ({
      ...line,
      input,
      ...(line.value === null && { key: UNUSED_KEY }),
    }));
    // A stage need not validate, so an invalid message may rightly replace the partner that has its key.
    const keyOf = ({ value }: Message): string | undefined => joinKeyText(value, contract.id ?? []);
    const usedKeys = new Set(partnersOn(session, input, messages).own.flatMap((each) => keyOf(each) ?? []));
    const lines = [...given, ...generated].filter((line) => !usedKeys.has(keyOf(line) as string));
    if (lines.length > 0)
      verdicts.push({ cases: lines.length, faults: await faultsOf(session, input, messages, lines) });
  }
  return combine(verdicts);
}

async function faultsOf(
  session: Session,
  input: string,
  messages: Message[],
  lines: Message[],
): Promise<Fault[]> {
  const [onAll, onOne] = [
    experimentOn(session, input, messages),
    experimentOn(session, input, messages.slice(0, 1)),
  ];
  if ((await onAll(lines)).findings.length === 0) return [];
  // One message is usually enough to show the harm, and makes a shorter report.
  const experiment = (await onOne(lines)).findings.length > 0 ? onOne : onAll;
  const {
    findings: [finding],
    history,
  } = await experiment(lines);
  return finding
    ? [(await shrink(session, experiment, { messages: lines, finding, history }, 'the list')).fault]
    : [];
}

function experimentOn(session: Session, input: string, messages: Message[]): Experiment {
  const { subject, contract, noise } = session;
  const { own, others } = partnersOn(session, input, messages);
  const half = own.length >> 1;
  const plain = inThisOrder(session, others, own, messages);
  return async (lines) => {
    const baseline = await session.recall(plain);
    const history = await session.recall(
      inThisOrder(session, others, own.slice(0, half), lines, own.slice(half), messages),
    );
    const firstLost = (): Message | undefined =>
      unmatchedOutputs(
        messagesOf(baseline, 'received'),
        messagesOf(history, 'received'),
        contract,
        noise.ignoredBy('error-store'),
      )[0][0];
    if (firstLost()) await noise.probe(plain);
    const lost = noise.isPervasive ? undefined : firstLost();
    const [ending] = badEnding(baseline) ? [] : checkEnding(history, subject);
    // A stage may sum up bad lines in its exit status, as long as it got to the end.
    const hasStopped =
      ending && (lost || ending.kind !== 'crash' || messagesOf(baseline, 'received').length === 0);
    const base = { law: 'error-store', suspects: [] };
    const findings: Finding[] = [];
    if (hasStopped)
      findings.push({
        ...base,
        kind: `stops on ${input}`,
        summary: `After a bad line on the "${input}" input, ${asClause(ending)}.`,
        facts: [],
        cause:
          'An error from parsing that input is not caught, or the stage trusts the shape of what it has parsed.',
      });
    else if (lost)
      findings.push({
        ...base,
        kind: `harms on ${input}`,
        summary: `A bad line on the "${input}" input cost a valid message its output, or changed it.`,
        facts: [['expected', lost.bytes.toString()]],
        cause: 'The code that reads that input ends at its first error, and the stage goes on without it.',
      });
    return { history, findings, messages };
  };
}
