import { describeAccepted } from '../accepted-text.ts';
import type { FinishedRun } from '../formats.ts';
import { blocksHtml } from '../html/blocks.ts';
import { type Block, knownFacts, section } from '../html/content.ts';
import { singleFilePage } from '../html/document.ts';
import { SCRIPT } from '../html/script.ts';
import { acceptedOf, coveragesOf, revisionsOf, waiversOf } from '../json.ts';
import { NO_VERDICT } from '../outcome.ts';
import {
  describeCoverage,
  describeTotals,
  describeWaiver,
  notesThatBear,
  VERDICT_WORDS,
} from '../run-text.ts';
import { describeStrength, strengthsOf } from '../strength.ts';
import { escapeMarkup } from '../text.ts';
import { FILTER_SCRIPT } from './filter-script.ts';
import { failureBlocks, otherResultBlocks } from './result-blocks.ts';

const VERDICT_MARKS = { pass: 'passed', fail: 'failed', error: 'error' } as const;

/** What `--format html` writes: one file, with the verdict and the failures first. */
export function runPage(run: FinishedRun): string {
  const { scenarios, outcome, summary, seed } = run;
  const { command, commit, startedAt, seconds } = summary.origin ?? {};
  const title = command?.split(' ', 2).join(' ') ?? 'stagecheck';
  const word = VERDICT_WORDS[outcome.verdict];
  const errors = outcome.errors.map(
    (error): Block => ({ result: NO_VERDICT, mark: 'error', isUnfolded: true, blocks: [{ log: error }] }),
  );
  const blocks: Block[] = [
    {
      verdict: VERDICT_MARKS[outcome.verdict],
      title: word,
      text: scenarios.length > 0 ? describeTotals(scenarios) : 'Nothing was judged.',
    },
    ...(command ? [{ title: 'Command', command }] : []),
    {
      layout: 'rows',
      facts: knownFacts([
        ['Commit', commit ?? 'not known'],
        ['Started', startedAt && { time: startedAt }],
        ['Took', seconds !== undefined && `${seconds.toFixed(1)} s`],
        ['Seed', seed !== undefined && String(seed)],
        ...(revisionsOf(scenarios) ?? []).map((each): [string, string] => [
          `${each.repository} at ${each.ref}`,
          each.commit,
        ]),
      ]),
    },
    ...section('Failures', failureBlocks(run)),
    ...section('What could not be judged', errors),
    ...section('Accepted and waived', exceptions(run)),
    ...section(outcome.verdict === 'pass' ? 'Results' : 'Other results', otherResultBlocks(run)),
    ...section('Notes', notes(run)),
  ];
  return singleFilePage({
    title: `${word} · ${title}`,
    script: SCRIPT + FILTER_SCRIPT,
    main: `<h1>${escapeMarkup(title)}</h1>\n${blocksHtml(blocks, () => undefined)}`,
  });
}

function exceptions({ scenarios }: FinishedRun): Block[] {
  return [...acceptedOf(scenarios).map(describeAccepted), ...waiversOf(scenarios).map(describeWaiver)].map(
    (paragraph) => ({ paragraph }),
  );
}

function notes({ scenarios }: FinishedRun): Block[] {
  return [
    ...strengthsOf(scenarios).map(describeStrength),
    ...coveragesOf(scenarios).map(describeCoverage),
    ...notesThatBear(scenarios).map((note) => note.split('\n')),
  ].flatMap(([paragraph, ...rest]): Block[] => [
    ...(paragraph ? [{ paragraph }] : []),
    ...(rest.length > 0 ? [{ log: rest.join('\n') }] : []),
  ]);
}
