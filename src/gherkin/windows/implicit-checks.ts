import { hasRows } from '../../contract/aggregates/aggregation.ts';
import { waiverOf } from '../../contract/contract.ts';
import { contractAsWired } from '../../contract/ports/as-wired.ts';
import type { LawName } from '../../contract/promises/names.ts';
import type { Stage } from '../../contract/stage.ts';
import type { Finding } from '../../core/finding.ts';
import { badEnding, type History } from '../../core/script/history.ts';
import { type Experiment, investigate } from '../../engine/shrinking/shrink.ts';
import { checkWindows } from '../../judge/windows/check-windows.ts';
import { flushesAtEnd } from '../../judge/windows/ending.ts';

import { ledgerOf } from '../../judge/windows/ledger.ts';
import { streamOf } from '../../judge/windows/pane.ts';
import { checkAndShrink, fail, failUnshrunk, isRepeatable } from '../failure.ts';
import type { Scenario } from '../scenario.ts';
import { type Aggregate, aggregatesIn, theAggregate } from './aggregate-in.ts';
import { checkPanesOnTheirWay, takeProbes } from './probes.ts';

const KEPT_STEP = 'every pane is as the contract says';

/**
 * Whether the contract determines the panes. It does not after a kill or an outage, with copies, or on an
 * unordered transport.
 */
export function isAuditable(scenario: Scenario): boolean {
  const isDisturbed = scenario.script.some((action) => action.do === 'fail' || action.do === 'copies');
  return !isDisturbed && !scenario.contract.inapplicable?.windows && isRepeatable(scenario);
}

export async function checkWindowsImplicitly(scenario: Scenario): Promise<void> {
  if (!isAuditable(scenario)) return;
  for (const aggregate of aggregatesIn(scenario.runner.subject)) {
    await checkAndShrink(scenario, (history) => findingsIn(history, scenario, aggregate), KEPT_STEP);
    const experiment: Experiment = async (messages) => {
      const history = await scenario.session.run(messages);
      return { history, findings: findingsIn(history, scenario, aggregate) };
    };
    for (const probe of scenario.isClosed ? takeProbes(scenario) : []) {
      const faults = await investigate(scenario.session, experiment, probe.messages);
      if (faults.length > 0) fail(scenario, faults, KEPT_STEP);
      failUnshrunk(
        scenario,
        checkPanesOnTheirWay(probe, await scenario.session.run(probe.messages), aggregate.contract),
      );
    }
  }
}

export function requireAudit(scenario: Scenario): void {
  const { contract, view } = theAggregate(scenario);
  const { doubt, events } = ledgerOf(contract, streamOf(view(scenario.history)));
  const upset = isAuditable(scenario)
    ? undefined
    : (scenario.contract.inapplicable?.windows ?? 'the scenario does more than send messages');
  const why = doubt ?? (events.length === 0 ? 'no event was sent' : upset);
  if (why)
    scenario.refuse(`this step has nothing to judge: ${why}`, 'List the panes that you expect instead.');
}

function findingsIn(
  history: History,
  scenario: Scenario,
  { contract, position, view }: Aggregate,
): Finding[] {
  const isOpen = history === scenario.history && !scenario.isClosed;
  // While the input is open, only some rows of a top-N pane may have arrived.
  if (badEnding(history) || (isOpen && hasRows(contract.aggregation))) return [];
  const wired = contractAsWired(scenario.subject.stages[position] as Stage);
  if (wired.inapplicable?.windows) return [];
  // With no watermark, nothing ever closes the windows of a daemon.
  const mayLack = (kind: string): boolean =>
    kind === 'missing'
      ? isOpen || (!flushesAtEnd(wired) && !contract.aggregation.watermark)
      : kind === 'unflushed' && !flushesAtEnd(wired);
  return checkWindows(view(history), contract, { isOpen }).filter(
    ({ law, kind }) => !mayLack(kind) && !waiverOf(contract, law as LawName),
  );
}
