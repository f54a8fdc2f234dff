import { overlapOf } from '../../contract/aggregates/aggregation.ts';
import { WINDOW_LAWS } from '../../contract/promises/names.ts';
import type { Finding } from '../../core/finding.ts';
import { same } from '../../core/json/differences.ts';
import type { Message } from '../../core/message.ts';
import type { History } from '../../core/script/history.ts';
import { listed, unmet } from '../../judge/checks/expectations/expectation.ts';
import type { Windowed } from '../../judge/windows/arrival.ts';
import { Combiner } from '../../judge/windows/combiner.ts';
import { finalWindows, ledgerOf, nameOf } from '../../judge/windows/ledger.ts';
import { overdue } from '../../judge/windows/overdue.ts';
import { panesOf } from '../../judge/windows/pane.ts';
import type { Scenario } from '../scenario.ts';
import { windowsOfMovers, writerFor } from './timed-events.ts';

/**
 * Silence cannot show that no pane is on its way. So when a scenario ends, its stream up to such a step is sent again,
 * with one more event for each window that is waiting. A pane that was on its way lacks that event.
 */
export interface Probe {
  messages: Message[];
  /** For each window whose count trigger had been reached, how many panes had come. */
  seen: Map<string, number>;
}

/** The operations whose result always changes with one more event. */
const ALWAYS_CHANGING = ['count', 'sum', 'list'];

const planned = new WeakMap<Scenario, Probe[]>();

/** Plans a probe for the scenario's end. Returns whether the probe is conclusive, so that no quiet period is needed. */
export function planProbe(scenario: Scenario, contract: Windowed): boolean {
  const { stream, history } = scenario;
  const { combine, triggers, window } = contract.aggregation;
  const ledger = ledgerOf(contract, stream);
  const undue = finalWindows(ledger).filter(
    ({ dueAt, closedAt }) => (triggers.onTime ? dueAt : closedAt) === ledger.endAt,
  );
  const hidden = windowsOfMovers(scenario, contract);
  const reached = overdue(history, contract, Infinity, true)
    .map((each) => each.window)
    .filter((each) => !hidden.has(nameOf(each.key, each)));
  const models = new Map(
    [...undue, ...reached].flatMap(({ events }) => events.slice(-1)).map((event) => [event.at, event]),
  );
  if (models.size === 0) return true;
  const extra = [...models.values()].flatMap(
    ({ time, key }) => writerFor(scenario, contract).make(time, key) ?? [],
  );
  const { byWindow } = panesOf(history, contract);
  const isConclusive = ALWAYS_CHANGING.includes(combine?.op ?? '') && extra.length === models.size;
  // Where windows overlap, a pane may rightly come between two of the extra events.
  const names = isConclusive && overlapOf(window) === 1 ? reached.map((each) => nameOf(each.key, each)) : [];
  const seen = new Map(names.map((name) => [name, byWindow.get(name)?.length ?? 0]));
  planned.set(scenario, [...(planned.get(scenario) ?? []), { messages: [...stream, ...extra], seen }]);
  return isConclusive && names.length === reached.length && !waivesWindows(contract);
}

export function takeProbes(scenario: Scenario): Probe[] {
  return planned.get(scenario)?.splice(0) ?? [];
}

export function waivesWindows({ waivers }: Windowed): boolean {
  return waivers.some(({ name }) => WINDOW_LAWS.some((law) => law === name));
}

/** If a later pane adds something, the next pane lacked the extra event, and so was already on its way. */
export function checkPanesOnTheirWay({ seen }: Probe, history: History, contract: Windowed): Finding[] {
  const { aggregation } = contract;
  const { byWindow } = panesOf(history, contract);
  return [...seen].flatMap(([name, count]) => {
    const [next, ...later] = byWindow.get(name)?.slice(count) ?? [];
    const hasNews = later.some(({ result }) =>
      aggregation.discards ? !new Combiner(aggregation, []).fits(result) : !same(result, next?.result),
    );
    const summary = 'More came later than an earlier step had said would come.';
    return next && hasNews ? [unmet(summary, listed('received', [next.message]))] : [];
  });
}
