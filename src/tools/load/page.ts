import { faultDescription } from '../../report/fault-text.ts';
import { blocksHtml } from '../../report/html/blocks.ts';
import { type Block, paragraphs } from '../../report/html/content.ts';
import { singleFilePage } from '../../report/html/document.ts';
import { faultBlocks } from '../../report/html/fault-blocks.ts';
import { escapeMarkup } from '../../report/text.ts';
import type { LoadFault } from './figures.ts';
import { colourClass, FRAME, marksOf, PLOT_STYLE } from './plot-svg.ts';
import { type Plot, plotsOf } from './plots.ts';
import type { Study } from './study.ts';
import { asFault } from './terminal.ts';
import { wordingOf } from './wording.ts';

const STYLE = `${PLOT_STYLE}
.plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)); gap: 0 2rem; }
.plot h2 { margin: 1.25rem 0 0; font-size: 1.05rem; }
.plot svg { width: 100%; }
.key { margin-right: 1rem; font-size: .85rem; }
.key::before { content: "━ "; }
@media (width <= 30rem) { .plot text { font-size: 15px; } }`;

const VERDICT_MARKS = { pass: 'passed', fail: 'failed', error: 'error' } as const;

/** One file that needs nothing else, and runs no script. */
export function studyPage(study: Study): string {
  const { title, subtitle, verdict, facts, tables, notes } = wordingOf(study);
  const { figures, load, plan } = study;
  const seconds = figures.timeline.at(-1)?.seconds ?? 0;
  const plots = plotsOf(figures, load.rate ?? plan?.demand.rate).map((plot) => plotHtml(plot, seconds));
  const mark = verdict.word === 'Measured' ? 'measured' : VERDICT_MARKS[study.verdict];
  const details = tables.flatMap(({ title, rows: [head = [], ...rows], after }): Block[] => [
    { heading: title },
    { table: title, layout: 'list', head, rows },
    ...paragraphs(after),
  ]);
  return page(title, [
    html([
      { verdict: mark, title: verdict.word, text: verdict.why },
      { paragraph: subtitle },
      { facts, layout: 'rows' },
    ]),
    `<div class="plots">${plots.join('\n')}</div>`,
    html([...details, ...notes.map((note) => ({ paragraph: `Note: ${note}` }))]),
  ]);
}

/** It takes the place of an earlier run's figures, which would otherwise seem to be this run's. */
export function faultsPage(name: string, faults: LoadFault[]): string {
  return page(name, [
    html([
      { verdict: 'failed', title: 'Fail', text: 'It broke under load, so there are no figures.' },
      ...faults.flatMap((fault) => faultBlocks(faultDescription(asFault(fault)))),
    ]),
  ]);
}

function page(name: string, parts: string[]): string {
  const title = `${name} under load`;
  return singleFilePage({
    title,
    style: STYLE,
    main: [`<h1>${escapeMarkup(title)}</h1>`, ...parts].join('\n'),
  });
}

function html(blocks: Block[]): string {
  return blocksHtml(blocks, () => undefined);
}

function plotHtml(plot: Plot, seconds: number): string {
  const { title, series } = plot;
  const keys = series.map(
    (each) => `<span class="key ${colourClass(each)}">${escapeMarkup(each.name)}</span>`,
  );
  const svg = `<svg viewBox="0 0 ${FRAME.width} ${FRAME.height}" role="img" aria-label="${title} over time">${marksOf(plot, seconds)}</svg>`;
  return `<section class="plot"><h2>${title}</h2>${svg}${series.length > 1 ? keys.join(' ') : ''}</section>`;
}
