// The part of `equivalence` that compares two windowed aggregates.

import { hasOnePane, hasRows } from '../../contract/aggregates/aggregation.ts';
import type { Finding } from '../../core/finding.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import { type Message, messageFromValue } from '../../core/message.ts';
import { badEnding, type History } from '../../core/script/history.ts';
import { StreamWriter } from '../../generate/events/stream-writer.ts';
import { advancingStream, edgeStream, lateStream } from '../../generate/events/streams.ts';
import { outputKey } from '../../judge/checks/comparison/contrast.ts';
import { checkDivergence, type Leeway } from '../../judge/checks/comparison/divergence.ts';
import type { Windowed } from '../../judge/windows/arrival.ts';
import { checkWindows } from '../../judge/windows/check-windows.ts';
import { ledgerOf, type Window } from '../../judge/windows/ledger.ts';
import { describeWindow, type Pane, paneCount, panesOf, streamOf } from '../../judge/windows/pane.ts';

const MOST_TIED = 100;

/** Streams on which two aggregates are likely to differ: ties, repeated keys, edges, watermarks and late events. */
export function comparisonStreams(contract: Windowed, seed: number): Message[][] {
  const writer = new StreamWriter(contract, seed);
  const { combine, watermark } = contract.aggregation;
  const size = Math.min(combine?.op === 'top' ? combine.size : 1, MOST_TIED);
  for (let item = 0; item < size + 2; item++) writer.event(writer.origin, 0, { item, amount: 7 });
  const tied = writer.take();
  const streams = [edgeStream, ...(watermark ? [advancingStream, lateStream] : [])].map((write) =>
    write(writer),
  );
  // In one order alone, settling a tie by arrival may look like settling it by name.
  return [tied, tied.toReversed(), ...streams].map((stream) => writer.closed(stream));
}

/** How two runs of aggregates differ, leaving out when their count triggers fired. */
export function checkPaneDivergence(
  older: History,
  newer: History,
  contract: Windowed,
  leeway: Leeway,
): Finding[] {
  const { aggregation } = contract;
  const runs = [older, newer];
  const tops = hasRows(aggregation) && !runs.some(badEnding) ? checkRows(older, newer, contract, leeway) : [];
  if (tops.length > 0) return tops;
  const isBundled = !hasOnePane(aggregation) && runs.every((run) => checkWindows(run, contract).length === 0);
  if (!isBundled) return checkDivergence(older, newer, contract, leeway);
  const [before, after] = withFinalPanes(runs, contract) as [History, History];
  // The last pane may be early in one and on time in the other.
  const timing = aggregation.pane.timing ? [aggregation.pane.timing] : [];
  return checkDivergence(before, after, contract, { ...leeway, ignore: [...leeway.ignore, ...timing] });
}

/** The same runs, keeping only the panes that cover all the events of their window in both runs. */
function withFinalPanes(runs: History[], contract: Windowed): History[] {
  const { windows } = ledgerOf(contract, streamOf(runs[0] as History));
  const all = runs.map((run) => panesOf(run, contract).byWindow);
  const isWhole = (window: Window | undefined): boolean =>
    !window ||
    (window.mergedAt === Infinity &&
      !(contract.aggregation.discards && all.some((panes) => paneCount(window, panes) > 1)));
  return runs.map((run, index) => {
    const partial = new Set(
      [...(all[index] ?? [])]
        .flatMap(([name, panes]) => (isWhole(windows.get(name)) ? panes.slice(0, -1) : panes))
        .map(({ message }) => message),
    );
    return {
      ...run,
      events: run.events.filter((event) => event.type !== 'received' || !partial.has(event.message)),
    };
  });
}

/** The rows of a top are one result, so their order counts. */
function checkRows(older: History, newer: History, contract: Windowed, { ignore, noisy }: Leeway): Finding[] {
  const rowsOf = ({ result }: Pane): Json[] => result as Json[];
  const keyOf = (pane: Pane): string =>
    rowsOf(pane)
      .map((row) => outputKey(messageFromValue(row), contract, [...ignore, ...noisy]))
      .join();
  const isEachSound = (): boolean => [older, newer].every((run) => checkWindows(run, contract).length === 0);
  const theirs = panesOf(newer, contract).byWindow;
  return [...panesOf(older, contract).byWindow].flatMap(([name, [before]]): Finding[] => {
    const [after] = theirs.get(name) ?? [];
    if (!before || !after || keyOf(before) === keyOf(after)) return [];
    return [
      {
        law: 'equivalence',
        kind: 'top',
        summary: 'The two differ in the rows of a top, or in their order.',
        facts: [
          ['window', describeWindow(before, contract.aggregation)],
          ['old', stringifyJson(rowsOf(before))],
          ['new', stringifyJson(rowsOf(after))],
        ],
        cause: isEachSound() ? 'They settle ties differently.' : undefined,
        suspects: [],
      },
    ];
  });
}
