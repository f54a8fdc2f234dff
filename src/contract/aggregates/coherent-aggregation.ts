import { type Aggregation, hasOnePane, hasRows, overlapOf } from './aggregation.ts';

/** Refuses the contract unless `holds`. `at` is a key under `aggregate`, with dots. */
export type KeyRequirement = (holds: unknown, at: string, problem: string, remedy: string) => void;

const MOST_OVERLAP = 10_000;

/** Refuses keys that are each well formed, but do not go together. */
export function requireCoherent(aggregation: Aggregation, demand: KeyRequirement): void {
  requireSoundTime(aggregation, demand);
  requireReadablePanes(aggregation, demand);
}

function requireSoundTime(
  { time, window, watermark, lateness, tooLate }: Aggregation,
  demand: KeyRequirement,
): void {
  const isGlobal = window.shape === 'global';
  demand(isGlobal || time, 'window', 'windows need the time of each event', 'Add "time" and "unit".');
  demand(
    !isGlobal || !watermark,
    'watermark',
    'the global window ends only with the input',
    'Remove "watermark", or add a "window".',
  );
  demand(
    watermark || (lateness === 0n && tooLate === 'drop'),
    lateness === 0n ? 'tooLate' : 'lateness',
    'with no watermark, no event is late',
    'Add "watermark", or remove this.',
  );
  demand(
    overlapOf(window) <= MOST_OVERLAP,
    'window',
    `each event would be in more than ${MOST_OVERLAP.toLocaleString('en')} windows`,
    'Check the stage with a longer "every".',
  );
}

function requireReadablePanes(aggregation: Aggregation, demand: KeyRequirement): void {
  const { key, window, combine, pane } = aggregation;
  demand(
    pane.key.length === key.length,
    'pane.key',
    '"pane.key" and "key" differ in length',
    'Give each part of the key its place.',
  );
  const { start, end, last } = pane;
  demand(
    window.shape === 'global' ||
      (window.shape === 'session' ? start && (end || last) : (start || end) && !last),
    'pane',
    'an output must say which window it is of',
    window.shape === 'session'
      ? 'Under "pane", add "start", and "end" or "last".'
      : 'Under "pane", add "start" or "end". "last" is for sessions.',
  );
  demand(
    !combine || pane.result || (hasRows(aggregation) && (pane.item || pane.score)),
    'combine',
    'nothing says where the result is in an output',
    'Under "pane", add "result". A top with one output for each entry has "item" or "score" in its place.',
  );
  demand(
    !pane.item || (combine?.op === 'top' && combine.item),
    'pane.item',
    '"item" is for a top that has "of"',
    'Add "of" to the combine, or remove this.',
  );
  demand(
    !pane.score || combine?.op === 'top',
    'pane.score',
    '"score" is for a top',
    'Name the result as "result".',
  );
  demand(
    !hasRows(aggregation) || hasOnePane(aggregation),
    'pane',
    'with one output for each entry, the panes of a window cannot be told apart',
    'Put the entries in one output, and name it as "result".',
  );
}
