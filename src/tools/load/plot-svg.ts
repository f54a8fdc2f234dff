import { escapeMarkup } from '../../report/text.ts';
import { type Plot, peakOf, type Series } from './plots.ts';
import { MEGABYTE, megabytes } from './units.ts';

export const FRAME = { width: 480, height: 210, left: 62, right: 14, top: 10, bottom: 24 };
const COLOURS = 5;

export const PALETTE = `
:root { color-scheme: light dark; --ink: #1c2128; --faint: #59636e; --rule: #d8dee4; --paper: #fff;
  --c0: #0969da; --c1: #bc4c00; --c2: #1a7f37; --c3: #8250df; --c4: #bf3989 }
@media (prefers-color-scheme: dark) { :root { --ink: #e6edf3; --faint: #9ba5b0; --rule: #30363d; --paper: #0d1117;
  --c0: #58a6ff; --c1: #f0883e; --c2: #3fb950; --c3: #bc8cff; --c4: #f778ba } }`;
export const PLOT_STYLE = `
svg text { font-size: 11px; fill: var(--faint) } svg line { stroke: var(--rule) }
polyline { fill: none; stroke: currentColor; stroke-width: 1.6; stroke-linejoin: round }`;

/** One plot as an SVG file, with its title above and its key below. */
export function plotImage(plot: Plot, seconds: number): string {
  const { width, height, left, bottom: line } = FRAME;
  const keys = plot.series.map(
    (each) => `<tspan fill="currentColor" style="${colour(each)}">━ ${escapeMarkup(each.name)}</tspan>`,
  );
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 ${-line} ${width} ${height + 2 * line}" width="${width}" font-family="sans-serif">`,
    `<title>${escapeMarkup(plot.title)}</title><style>${PALETTE}${PLOT_STYLE} svg { background: var(--paper) }</style>`,
    `<text x="${left}" y="-6" font-weight="bold">${escapeMarkup(plot.title)}</text>${marksOf(plot, seconds)}`,
    `<text x="${left}" y="${height + line / 2}">${keys.join('\u2003')}</text></svg>\n`,
  ].join('\n');
}

export function marksOf({ format, series }: Plot, seconds: number): string {
  const { width, height, left, right, top, bottom } = FRAME;
  const unit = format === megabytes ? MEGABYTE : 1;
  const peak = Math.max(...series.map(peakOf)) || 1;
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
        `<polyline style="${colour(each)}" points="${each.points.map(([time, value]) => `${x(time)},${y(value)}`).join(' ')}"/>`,
    ),
  ];
  return marks.join('');
}

export function colour({ stage }: Series): string {
  return `color: var(--${stage === undefined ? 'ink' : `c${stage % COLOURS}`})`;
}

/** 1, 2 or 5 times a power of ten, of which at most five cover the range. */
function roundStep(range: number): number {
  const power = 10 ** Math.floor(Math.log10(range / 5));
  return power * ([1, 2, 5].find((each) => 5 * each * power >= range) ?? 10);
}

function multiples(step: number, most: number): number[] {
  return Array.from({ length: Math.floor(most / step + 1e-9) + 1 }, (_, at) => at * step);
}
