import { escapeMarkup } from '../../report/text.ts';
import { colour, FRAME, marksOf, PALETTE, PLOT_STYLE } from './plot-svg.ts';
import { type Plot, plotsOf } from './plots.ts';
import type { Study } from './study.ts';
import { type Wording, wordingOf } from './wording.ts';

const STYLE = `${PALETTE}${PLOT_STYLE}
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper); max-width: 62rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { margin: 0 } h2 { font-size: 1.05rem; margin: 1.5rem 0 .4rem } p, dt, th { color: var(--faint) } p { margin: .4rem 0 }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .2rem 1.5rem } dd { margin: 0 }
.plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)); gap: 0 2rem }
.table { overflow-x: auto } table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { text-align: left; font-weight: 400; padding: .25rem 1.5rem .25rem 0; border-bottom: 1px solid var(--rule);
  white-space: nowrap }
svg { width: 100% }
.key { margin-right: 1rem; font-size: .85rem } .key::before { content: "━ " }`;

/** One file that needs nothing else, and runs no script. */
export function studyPage(study: Study): string {
  const { title, subtitle, facts, tables, notes } = wordingOf(study);
  const seconds = study.figures.timeline.at(-1)?.seconds ?? 0;
  return [
    '<!doctype html>',
    '<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">',
    `<title>${escapeMarkup(title)} under load</title><style>${STYLE}</style>`,
    `<h1>${escapeMarkup(title)}</h1><p>${escapeMarkup(subtitle)}</p>`,
    `<dl>${facts.map(([label, text]) => `<dt>${escapeMarkup(label)}</dt><dd>${escapeMarkup(text)}</dd>`).join('')}</dl>`,
    ...tables.map((table) => tableHtml(table)),
    '<div class="plots">',
    ...plotsOf(study.figures).map((plot) => plotHtml(plot, seconds)),
    '</div>',
    ...notes.map((note) => `<p>Note: ${escapeMarkup(note)}</p>`),
    '</html>\n',
  ].join('\n');
}

function tableHtml({ title, rows, after }: Wording['tables'][number]): string {
  const rowHtml = (row: string[], at: number): string =>
    `<tr>${row.map((cell) => (at === 0 ? `<th>${escapeMarkup(cell)}</th>` : `<td>${escapeMarkup(cell)}</td>`)).join('')}</tr>`;
  const table = `<div class="table"><table>${rows.map(rowHtml).join('')}</table></div>`;
  return `<h2>${escapeMarkup(title)}</h2>${table}${after ? `<p>${escapeMarkup(after)}</p>` : ''}`;
}

function plotHtml(plot: Plot, seconds: number): string {
  const { title, series } = plot;
  const keys = series.map(
    (each) => `<span class="key" style="${colour(each)}">${escapeMarkup(each.name)}</span>`,
  );
  const svg = `<svg viewBox="0 0 ${FRAME.width} ${FRAME.height}" role="img" aria-label="${title} over time">${marksOf(plot, seconds)}</svg>`;
  return `<section><h2>${title}</h2>${svg}${series.length > 1 ? keys.join('') : ''}</section>`;
}
