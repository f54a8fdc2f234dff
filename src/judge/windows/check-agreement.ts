import { placesWaived } from '../../contract/contract.ts';
import { type Finding, shown } from '../../core/finding.ts';
import { differences } from '../../core/json/differences.ts';
import { toDouble } from '../../core/json/number.ts';
import { outside } from '../../core/json/places.ts';
import { valueAt } from '../../core/json/pointer.ts';
import { isNumber, type Json } from '../../core/json/value.ts';
import type { History } from '../../core/script/history.ts';
import type { Windowed } from './arrival.ts';
import { ROUNDING } from './combiner.ts';
import { flushesAtEnd } from './ending.ts';
import { ledgerOf, membersOf, type Window } from './ledger.ts';
import { describeWindow, paneCount, panesOf, streamOf } from './pane.ts';

export interface Agreement {
  findings: Finding[];
  /** How many windows could be compared. */
  compared: number;
}

interface Final {
  window: Window;
  /** The same text for the same events, in any order. */
  members: string;
  result: Json;
}

/**
 * With no `combine` the right result is unknown, but a window with the same events in two runs must have the same
 * result.
 */
export function checkAgreement(
  [run, other]: [History, History],
  contract: Windowed,
  wording: Pick<Finding, 'law' | 'summary' | 'cause'> & { labels: [string, string] },
): Agreement {
  const { labels, ...described } = wording;
  const [ours, theirs] = [finalsOf(run, contract), finalsOf(other, contract)];
  const agreement: Agreement = { findings: [], compared: 0 };
  for (const [name, { window, members, result }] of ours) {
    const twin = theirs.get(name);
    if (twin?.members !== members) continue;
    agreement.compared++;
    if (!differs(result, twin.result) && !differs(twin.result, result)) continue;
    agreement.findings.push({
      ...described,
      kind: 'disagrees',
      facts: [
        ['window', describeWindow(window, contract.aggregation)],
        [labels[0], shown(result)],
        [labels[1], shown(twin.result)],
      ],
      suspects: membersOf(window).map(({ message }) => message),
    });
  }
  return agreement;
}

function differs(one: Json, other: Json): boolean {
  return differences(one, other).some(({ before, after }) => !isRounding(before, after));
}

function isRounding(before: Json | undefined, after: Json | undefined): boolean {
  if (!isNumber(before) || !isNumber(after)) return false;
  const [a, b] = [toDouble(before), toDouble(after)];
  return (
    !(Number.isInteger(a) && Number.isInteger(b)) && Math.abs(a - b) <= ROUNDING * Math.max(1, Math.abs(a))
  );
}

/** The windows whose last pane covers all their events. Discarding panes cannot be added up without the `combine`. */
function finalsOf(history: History, contract: Windowed): Map<string, Final> {
  const { discards, triggers, watermark, pane: shape } = contract.aggregation;
  const { windows, endAt } = ledgerOf(contract, streamOf(history));
  const { byWindow } = panesOf(history, contract);
  const isFlushed = !watermark || flushesAtEnd(contract);
  const isComplete = (window: Window): boolean =>
    isFlushed ||
    window.closedAt < endAt ||
    (triggers.onTime && window.dueAt < endAt && membersOf(window).every(({ at }) => at < window.dueAt));
  const ignored = [
    ...contract.volatile,
    ...placesWaived(contract, 'message-order'),
    ...(shape.timing ? [shape.timing] : []),
  ];
  const finals = new Map<string, Final>();
  for (const [name, window] of windows) {
    const last = byWindow.get(name)?.at(-1);
    if (
      !last ||
      window.mergedAt < Infinity ||
      !isComplete(window) ||
      (discards && paneCount(window, byWindow) > 1)
    )
      continue;
    const members = membersOf(window).map(({ message }) => message.bytes.toString('latin1'));
    const result = valueAt(outside(last.message.value ?? null, ignored), shape.result ?? []) ?? null;
    finals.set(name, { window, members: members.sort().join('\n'), result });
  }
  return finals;
}
