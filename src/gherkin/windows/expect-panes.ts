import { hasRows } from '../../contract/aggregates/aggregation.ts';
import { counted, type Fact, shown } from '../../core/finding.ts';
import { badEnding, messagesOf } from '../../core/script/history.ts';
import { unmet } from '../../judge/checks/expectations/expectation.ts';
import type { Windowed } from '../../judge/windows/arrival.ts';
import { audit } from '../../judge/windows/audit.ts';
import { findingOf } from '../../judge/windows/check-windows.ts';
import { type PaneRow, unanswered } from '../../judge/windows/expected.ts';
import { type Ledger, ledgerOf, nameOf } from '../../judge/windows/ledger.ts';
import { overdue } from '../../judge/windows/overdue.ts';
import { type Pane, panesOf, streamOf } from '../../judge/windows/pane.ts';
import { failUnshrunk } from '../failure.ts';
import { runImplicitChecks } from '../implicit-checks.ts';
import type { Scenario } from '../scenario.ts';
import type { Argument } from '../step-arguments.ts';
import { keepQuiet } from '../turn.ts';
import { type Aggregate, theAggregate } from './aggregate-in.ts';
import { isAuditable } from './implicit-checks.ts';
import { panesInTable } from './pane-table.ts';
import { planProbe } from './probes.ts';
import { windowsOfMovers } from './timed-events.ts';
import { blameScenario, isSettledByContract, requirePossible } from './wrong-scenario.ts';

const MOST_LISTED = 5;

/** Expects exactly the table's panes in this turn. With no table, expects none. */
export async function expectPanes(scenario: Scenario, table?: { argument: Argument }): Promise<void> {
  const aggregate = theAggregate(scenario);
  const { contract, position } = aggregate;
  if (position < scenario.subject.stages.length - 1)
    scenario.refuse(
      `the panes of "${contract.name}" do not come out of "${scenario.subject.name}"`,
      'Name that stage on its own, or use "downstream receives:".',
    );
  const rows = table ? panesInTable(scenario, contract, table.argument) : [];
  await settleInput(scenario, contract, rows);
  const ledgerNow = (): Ledger => ledgerOf(contract, streamOf(aggregate.view(scenario.history)));
  // The aggregate's input is known only once the stages before it have finished.
  const isKnown =
    isAuditable(scenario) &&
    !ledgerNow().doubt &&
    (position === 0 || (scenario.isClosed && !badEnding(scenario.history)));
  if (isKnown) for (const row of rows) requirePossible(scenario, row, ledgerNow(), contract);
  if (!scenario.isClosed) await awaitPanes(scenario, aggregate, rows, isKnown && !scenario.subject.pipeline);
  await runImplicitChecks(scenario);

  const panes = panesInTurn(scenario, aggregate);
  const port = scenario.ports.received;
  port.take(messagesOf(scenario.history, 'received').length - port.start, scenario.sent.length, false);
  const [missing, extra] = unanswered(rows, panes, ledgerNow(), contract.aggregation);
  const facts = [
    ...missing.slice(0, MOST_LISTED).map(({ text }): Fact => ['missing', text]),
    ...extra.slice(0, MOST_LISTED).map((pane): Fact => ['unexpected', describePane(pane, contract)]),
  ];
  if (facts.length === 0) return;
  if (isKnown && isSettledByContract(contract, rows, ledgerNow()))
    blameScenario(
      scenario,
      `the panes that came are those that the contract calls for${facts.map((fact) => `\n  ${fact[0].padEnd(10)}  ${fact[1]}`).join('')}`,
    );
  const summary = `${counted(panes.length, 'pane')} came out, and ${rows.length === 0 ? 'none was' : 'not just those that were'} expected.`;
  failUnshrunk(scenario, [unmet(summary, facts)]);
}

/** Closing the input flushes every window, so the input stays open unless nothing else could bring the panes. */
async function settleInput(scenario: Scenario, { aggregation }: Windowed, rows: PaneRow[]): Promise<void> {
  const { text, contract } = scenario;
  const needsEnd = !aggregation.watermark && !aggregation.triggers.early && rows.length > 0;
  if (needsEnd) await scenario.settle();
  else if (scenario.isClosed && !text.says('runsJobs') && !text.says('closesInput'))
    scenario.refuse(
      'an earlier step has ended the input, which flushes every window',
      'Move this step up, or put "When upstream closes" before them both.',
    );
  if (!scenario.isClosed && contract.inapplicable?.streaming)
    scenario.refuse(
      `no pane can be seen while the input is open: ${contract.inapplicable.streaming}`,
      'Put "When upstream closes" before this step.',
    );
}

async function awaitPanes(
  scenario: Scenario,
  aggregate: Aggregate,
  rows: PaneRow[],
  isKnown: boolean,
): Promise<void> {
  const { contract } = aggregate;
  const { aggregation } = contract;
  const mayCome = (): boolean =>
    !isKnown ||
    aggregation.triggers.early !== undefined ||
    overdue(scenario.history, contract, Infinity, true).length > 0;
  if (isKnown) {
    await scenario.wait({
      do: 'await',
      until: { of: 'panes', count: 1, sent: streamOf(scenario.history).length },
    });
    const [owed] = badEnding(scenario.history)?.type === 'halted' ? overdue(scenario.history, contract) : [];
    const finding = owed && findingOf(owed, audit(scenario.history, contract), contract);
    const summary = 'A pane that was due did not come while the input was open.';
    if (finding)
      failUnshrunk(scenario, [{ ...finding, law: 'watermarks', kind: 'overdue', summary, cause: undefined }]);
  }
  const sizeOf = (entries: unknown): number =>
    hasRows(aggregation) && Array.isArray(entries) ? entries.length : 1;
  const wanted = rows.reduce((sum, { entries }) => sum + sizeOf(entries), 0);
  const come = (): number =>
    panesInTurn(scenario, aggregate).reduce((sum, { result }) => sum + sizeOf(result), 0);
  while (come() < wanted && (mayCome() || hasRows(aggregation))) {
    const count = messagesOf(scenario.history, 'received').length + 1;
    await scenario.wait({ do: 'await', until: { of: 'received', count } });
    if (messagesOf(scenario.history, 'received').length < count) return;
  }
  if (!isKnown || !planProbe(scenario, contract)) await keepQuiet(scenario);
}

function panesInTurn(scenario: Scenario, { contract, view }: Aggregate): Pane[] {
  const fresh = new Set(messagesOf(scenario.history, 'received').slice(scenario.ports.received.start));
  const hidden = windowsOfMovers(scenario, contract);
  return [...panesOf(view(scenario.history), contract).byWindow.values()]
    .flat()
    .filter((pane) => fresh.has(pane.message) && !hidden.has(nameOf(pane.key, pane)));
}

function describePane({ message, result }: Pane, { aggregation }: Windowed): string {
  return hasRows(aggregation) ? shown(result) : message.bytes.toString();
}
