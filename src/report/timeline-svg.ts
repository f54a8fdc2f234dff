import { printable } from '../contract/files/terminal-text.ts';
import type { Fault } from '../core/fault.ts';
import { firstFaults } from '../core/fault.ts';
import type { Lane, Timeline } from '../core/timeline.ts';
import { escapeMarkup } from './text.ts';
import { arrange, cut, DOT, isCrowded, LEFT, type Placed, RIGHT, WIDTH } from './timeline-layout.ts';

const [TOP, ROW, PADDING, NAME_LETTERS] = [26, 17, 6, 19];
/** Set as attributes, since neither an image nor the specs site allows inline styles. The site's CSS recolours by class. */
const COLOURS = {
  paper: '#ffffff',
  rule: '#d9dde3',
  ink: '#1b2029',
  soft: '#565f6e',
  message: '#2450c8',
  call: '#0f6634',
  sign: '#774c00',
  trouble: '#ab1a24',
};

/** One picture that needs no script, style sheet or font, so that it serves inline and as an image. */
export function timelineSvg({ ms, lanes, lanesLeftOut }: Timeline): string {
  const span = Math.max(ms, 1);
  const xOf = (at: number): number => round(LEFT + ((RIGHT - LEFT) * at) / span);
  let y = TOP;
  const drawn = lanes.map((lane) => {
    const placed = arrange(lane.marks, xOf);
    const top = y;
    y += 2 * PADDING + ROW * Math.max(isCrowded(lane.marks) ? 2 : 1, ...placed.map(({ row }) => row + 1));
    return heading(lane, top) + placed.map((each) => shape(each, middleOf(top, each.row))).join('');
  });
  const grid = ticks(span).map(
    (at) =>
      painted(
        'rule',
        `<path d="M${xOf(at)} ${TOP - 4}V${y}" stroke="currentColor" stroke-dasharray="2 3"/>`,
      ) + painted('soft', text(xOf(at), 12, span < 2000 ? `${at} ms` : `${at / 1000} s`, 'middle')),
  );
  const footer = lanesLeftOut ? painted('soft', text(8, y + 8, `and ${lanesLeftOut} more lanes`)) : '';
  const height = y + (footer ? ROW + PADDING : 0);
  const title = `The run as a timeline: ${lanes.map(({ name }) => name).join(', ')}`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" height="${height}" role="img" aria-label="${escapeMarkup(title)}" font-family="ui-monospace, Menlo, Consolas, monospace" font-size="11">`,
    painted('paper', `<path d="M0 0H${WIDTH}V${height}H0z"/>`),
    ...grid,
    ...drawn,
    footer,
    '</svg>',
  ].join('');
}

function middleOf(top: number, row: number): number {
  return top + PADDING + ROW * (row + 0.5);
}

function heading({ name, marks, total }: Lane, top: number): string {
  const count = marks.length < total ? `${marks.length} of ${total} shown` : `${total} in all`;
  return (
    painted('rule', `<path d="M0 ${top}H${WIDTH}" stroke="currentColor"/>`) +
    painted(
      'ink',
      `<title>${escapeMarkup(name)}</title>${text(8, middleOf(top, 0), cut(name, NAME_LETTERS))}`,
    ) +
    (isCrowded(marks) ? painted('soft', text(8, middleOf(top, 1), count)) : '')
  );
}

/** Each kind has its own shape, so that colour is never the only difference. A call that failed is a bar with a cross. */
function shape({ mark, from, to, label }: Placed, y: number): string {
  const cross = `<path d="M${round(from - DOT)} ${y - DOT}l8 8m0 -8l-8 8" stroke="currentColor" stroke-width="2"/>`;
  const bar = `<path d="M${from} ${y - DOT}H${to}v8H${from}z" opacity="${mark.kind === 'call' ? 0.8 : 0.35}"/>`;
  const sign = {
    message: `<circle cx="${from}" cy="${y}" r="${DOT - 0.5}"/>`,
    call: '',
    sign: `<path d="M${from} ${y - 5}l5 5l-5 5l-5 -5z"/>`,
    trouble: cross,
  }[mark.kind];
  const when = `${round(mark.at)}${mark.until === undefined ? '' : ` to ${round(mark.until)}`} ms`;
  const words = label ? text(label.x, y, label.text, label.anchor) : '';
  return painted(
    mark.kind,
    `<title>${when}: ${escapeMarkup(mark.label)}</title>${mark.until === undefined ? '' : bar}${sign}${words}`,
  );
}

/** About five round times. */
function ticks(span: number): number[] {
  const unit = 10 ** Math.floor(Math.log10(span / 3));
  const step = Math.max(1, unit * ([5, 2, 1].find((each) => each * unit <= span / 3) ?? 1));
  return Array.from({ length: Math.floor(span / step) + 1 }, (_, index) => index * step);
}

function painted(colour: keyof typeof COLOURS, content: string): string {
  return `<g class="${colour}" color="${COLOURS[colour]}" fill="currentColor">${content}</g>`;
}

function text(x: number, y: number, words: string, anchor = 'start'): string {
  return `<text x="${round(x)}" y="${y + 4}" text-anchor="${anchor}">${escapeMarkup(words)}</text>`;
}

function round(number: number): number {
  return Math.round(number * 10) / 10;
}

export const TIMELINE_NAME = 'Timeline: ';

/** The pictures of some faults, as attachments for Cucumber's reports. */
export function timelinesOf(faults: Fault[]): { svg: Buffer; mediaType: string; fileName: string }[] {
  return firstFaults(faults).flatMap(({ timeline, summary }) =>
    timeline
      ? [
          {
            svg: Buffer.from(timelineSvg(timeline)),
            mediaType: 'image/svg+xml',
            fileName: `${TIMELINE_NAME}${printable(summary)}`,
          },
        ]
      : [],
  );
}
