import type { Aggregation } from '../../contract/aggregates/aggregation.ts';
import { counted, type Fact, type Finding, shown } from '../../core/finding.ts';
import type { History } from '../../core/script/history.ts';
import type { Windowed } from './arrival.ts';
import { type Audit, audit, type Discrepancy, type Moment } from './audit.ts';
import { CAUSES, causeOf } from './causes.ts';
import { checkLateStore } from './check-late-store.ts';
import { membersOf, nameOf } from './ledger.ts';
import { describeTime, describeWindow, type Pane } from './pane.ts';

const SUMMARIES: Record<Discrepancy['kind'], string> = {
  wrong: 'A pane has the wrong result.',
  mislabelled: 'A pane has the wrong timing.',
  premature: 'A pane came out before it was due.',
  repeated: 'A window has more panes than its triggers allow.',
  unmerged: 'A session came out on its own, though an event had joined it to more.',
  missing: 'A window has events that no pane covers.',
};
const UNFLUSHED = {
  law: 'batch-equals-stream',
  kind: 'unflushed',
  summary: 'A window that was open at the end of the input never came out.',
  cause: CAUSES.unflushed,
} as const;
const MOST_TIMES_SHOWN = 8;

/** Checks the panes and error records of a run against its input. Wrong outputs are listed before missing ones. */
export function checkWindows(history: History, contract: Windowed, moment?: Moment): Finding[] {
  return checkAudited(audit(history, contract, moment), history, contract, moment);
}

export function checkAudited(
  result: Audit,
  history: History,
  contract: Windowed,
  moment?: Moment,
): Finding[] {
  if (result.ledger.doubt) return [];
  const ofKind = (isMissing: boolean): Finding[] =>
    result.discrepancies
      .filter(({ kind }) => (kind === 'missing') === isMissing)
      .map((each) => findingOf(each, result, contract));
  return [
    ...result.panes.unreadable.map(
      ({ message, problem }): Finding => ({
        law: 'windows',
        kind: 'unreadable',
        summary: `An output is no pane: ${problem}.`,
        facts: [['received', message.bytes.toString()]],
        cause: '"aggregate.pane" in the contract says where each part is.',
        suspects: [],
      }),
    ),
    ...result.strays.map((pane) => strayFinding(pane, result, contract)),
    ...ofKind(false),
    ...checkLateStore(history, result.ledger, contract.aggregation, moment?.isOpen),
    ...ofKind(true),
  ];
}

export function findingOf(
  discrepancy: Discrepancy,
  { ledger }: Pick<Audit, 'ledger'>,
  { aggregation }: Windowed,
): Finding {
  const { kind, window, dueSince } = discrepancy;
  const members = membersOf(window);
  const described = {
    facts: factsOf(discrepancy, aggregation),
    suspects: members.map(({ message }) => message),
  };
  if (dueSince === ledger.endAt && aggregation.watermark) return { ...UNFLUSHED, ...described };
  const law =
    kind === 'premature' ? 'watermarks' : members.some(({ isLate }) => isLate) ? 'late-data' : 'windows';
  return {
    law,
    kind,
    summary: SUMMARIES[kind],
    cause: causeOf(discrepancy, ledger, aggregation),
    ...described,
  };
}

function factsOf({ kind, window, pane, content, expected }: Discrepancy, aggregation: Aggregation): Fact[] {
  const facts: Fact[] = [['window', describeWindow(window, aggregation)]];
  if (kind === 'wrong' || kind === 'missing' || kind === 'premature') {
    const times = content.slice(0, MOST_TIMES_SHOWN).map(({ time }) => describeTime(time, aggregation));
    if (content.length > times.length) times.push('…');
    const when = aggregation.time && times.length > 0 ? `, at ${times.join(', ')}` : '';
    facts.push(['holds', counted(content.length, 'event') + when]);
    if (expected !== undefined) facts.push(['expected', shown(expected)]);
  }
  if (!pane) return [...facts, ['received', '(no such pane)']];
  const isAboutResult = kind === 'wrong' && aggregation.combine && pane.result !== undefined;
  return [...facts, ['received', isAboutResult ? shown(pane.result) : pane.message.bytes.toString()]];
}

function strayFinding(pane: Pane, { ledger }: Audit, { aggregation }: Windowed): Finding {
  const name = nameOf(pane.key, pane);
  const dropped = ledger.events.filter(({ key, droppedFrom }) =>
    droppedFrom.some((bounds) => nameOf(key, bounds) === name),
  );
  const near = ledger.events.filter(
    ({ key, time }) =>
      time >= pane.start - (pane.end - pane.start) && time <= pane.end && nameOf(key, pane) === name,
  );
  return {
    law: dropped.length > 0 ? 'late-data' : 'windows',
    kind: dropped.length > 0 ? 'reopened' : 'no-such-window',
    summary:
      dropped.length > 0
        ? 'An event that came too late has a pane.'
        : 'A pane is of a window that the events do not make.',
    facts: [
      ['window', describeWindow(pane, aggregation)],
      ['received', pane.message.bytes.toString()],
    ],
    cause: dropped.length > 0 ? CAUSES.reopened : causeOf({ pane }, ledger, aggregation),
    suspects: (dropped.length > 0 ? dropped : near).map(({ message }) => message),
  };
}
