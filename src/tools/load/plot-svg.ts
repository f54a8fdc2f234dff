import { PALETTE } from '../../report/html/style.ts';
import { escapeMarkup } from '../../report/text.ts';
import { type Plot, peakOf, type Series } from './plots.ts';
import { MEGABYTE, megabytes } from './units.ts';

export const FRAME = { width: 480, height: 210, left: 62, right: 14, top: 22, bottom: 24 };
const COLOURS = 5;

const COLOUR_RULES = Array.from({ length: COLOURS }, (_, at) => `.plot .c${at} { color: var(--c${at}); }`);

/** It takes `--ink`, `--soft`, `--line` and `--page` from the site's palette. */
export const PLOT_STYLE: string = `
:root { --c0: #0969da; --c1: #bc4c00; --c2: #1a7f37; --c3: #8250df; --c4: #bf3989; }
@media (prefers-color-scheme: dark) { :root { --c0: #58a6ff; --c1: #f0883e; --c2: #3fb950; --c3: #bc8cff; --c4: #f778ba; } }
.plot text { font-size: 12px; fill: var(--soft); }
.plot line { stroke: var(--line); }
.plot .marker line { stroke: var(--soft); stroke-width: 1.4; stroke-dasharray: 5 4; }
.plot .marker text { fill: var(--ink); stroke: var(--page); stroke-width: 4; paint-order: stroke; }
.plot polyline { fill: none; stroke: currentColor; stroke-width: 1.6; stroke-linejoin: round; }
.plot .whole { color: var(--ink); }
${COLOUR_RULES.join('\n')}`;

/** One plot as an SVG file, with its title above and its key below. */
export function plotImage(plot: Plot, seconds: number): string {
  const { width, height, left, bottom: line } = FRAME;
  const keys = plot.series.map(
    (each) => `<tspan fill="currentColor" class="${colourClass(each)}">━ ${escapeMarkup(each.name)}</tspan>`,
  );
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" class="plot" viewBox="0 ${-line} ${width} ${height + 2 * line}" width="${width}" font-family="sans-serif">`,
    `<title>${escapeMarkup(plot.title)}</title><style>${PALETTE}${PLOT_STYLE} svg { background: var(--page) }</style>`,
    `<text x="${left}" y="-6" font-weight="bold">${escapeMarkup(plot.title)}</text>${marksOf(plot, seconds)}`,
    `<text x="${left}" y="${height + line / 2}">${keys.join('\u2003')}</text></svg>\n`,
  ].join('\n');
}

export function marksOf({ format, series, target, sendingSeconds }: Plot, seconds: number): string {
  const { width, height, left, right, top, bottom } = FRAME;
  const unit = format === megabytes ? MEGABYTE : 1;
  // The target's label needs room above its line.
  const peak = Math.max(1.1 * (target ?? 0), ...series.map(peakOf)) || 1;
  const step = unit * roundStep(peak / unit);
  const ceiling = step * Math.ceil(peak / step);
  const x = (time: number): string => (left + ((width - left - right) * time) / seconds).toFixed(1);
  const y = (value: number): string => (top + (height - top - bottom) * (1 - value / ceiling)).toFixed(1);
  const marks = [
    ...multiples(step, ceiling).map(
      (value) =>
        `<line x1="${left}" x2="${width - right}" y1="${y(value)}" y2="${y(value)}"/>` +
        `<text x="${left - 6}" y="${y(value)}" dy="4" text-anchor="end">${format(value)}</text>`,
    ),
    ...multiples(roundStep(seconds), seconds).map(
      (time) =>
        `<text x="${x(time)}" y="${height - 6}" text-anchor="middle">${Number(time.toPrecision(3))} s</text>`,
    ),
    ...series.map(
      (each) =>
        `<polyline class="${colourClass(each)}" points="${each.points.map(([time, value]) => `${x(time)},${y(value)}`).join(' ')}"/>`,
    ),
  ];
  if (target !== undefined)
    marks.push(
      `<g class="marker"><line x1="${left}" x2="${width - right}" y1="${y(target)}" y2="${y(target)}"/>` +
        `<text x="${left + 4}" y="${y(target)}" dy="-5">target ${format(target)}</text></g>`,
    );
  if (sendingSeconds !== undefined) {
    const at = x(Math.min(sendingSeconds, seconds));
    marks.push(
      `<g class="marker"><line x1="${at}" x2="${at}" y1="${top - 6}" y2="${height - bottom}"/>` +
        `<text x="${at}" y="${top - 10}" text-anchor="${sendingSeconds > seconds / 2 ? 'end' : 'start'}">sending stopped</text></g>`,
    );
  }
  return marks.join('');
}

export function colourClass({ stage }: Series): string {
  return stage === undefined ? 'whole' : `c${stage % COLOURS}`;
}

/** 1, 2 or 5 times a power of ten, of which at most five cover the range. */
function roundStep(range: number): number {
  const power = 10 ** Math.floor(Math.log10(range / 5));
  return power * ([1, 2, 5].find((each) => 5 * each * power >= range) ?? 10);
}

function multiples(step: number, most: number): number[] {
  return Array.from({ length: Math.floor(most / step + 1e-9) + 1 }, (_, at) => at * step);
}
