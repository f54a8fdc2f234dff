import { escapeMarkup } from '../text.ts';
import type { Diagram, Drawing } from './content.ts';
import { type Href, linked } from './link.ts';
import { arrowHead, shortened } from './svg-diagram.ts';

const BOX = { width: 168, height: 50, step: 84, letters: 18 };
const LANE = { first: 24, step: 20 };

/**
 * One box under another, in the order of the flow. An edge that skips boxes runs down the right, and one that goes back
 * runs up the left, so that no line crosses a box.
 */
export function svgGraph(diagram: Diagram, { nodes, arrows }: Drawing, href: Href): string {
  const { width, height, step } = BOX;
  const boxes = nodes.map(({ sort, name, stage }, row) => {
    const consumer = sort === 'consumer' ? diagram.consumers.find((each) => each.name === name) : undefined;
    const { kind = consumer ? sort : '', services = [], page = '' } = diagram.stages[stage ?? -1] ?? {};
    const under = shortened(services.length > 0 ? `${kind}, calls ${services.join(', ')}` : kind, 26);
    const lines = `<text y="${under ? -2 : 5}">${escapeMarkup(shortened(name, BOX.letters))}</text>${under && `<text class="under" y="15">${escapeMarkup(under)}</text>`}`;
    const box = `<title>${escapeMarkup(name)}</title><g class="${sort}"><rect y="${row * step}" width="${width}" height="${height}" rx="${sort === 'end' ? 25 : 8}"/><g transform="translate(${width / 2} ${row * step + height / 2})">${lines}</g></g>`;
    return `<g>${linked(box, href(consumer ?? { to: page }))}</g>`;
  });

  const lanes = { left: 0, right: 0 };
  const bySpan = arrows.toSorted((a, b) => Math.abs(a.to - a.from) - Math.abs(b.to - b.from));
  const straight = new Map(
    bySpan.toReversed().flatMap((each) => (each.to === each.from + 1 ? [[each.from, each]] : [])),
  );
  const lines = bySpan.map((arrow) => {
    const { from, to, label, isFailure } = arrow;
    const path = (course: string): string =>
      `<path class="${isFailure ? 'aside' : 'flow'}" fill="none" d="${course}"/>`;
    const text = (how: string): string =>
      label && `<text class="under" ${how}>${escapeMarkup(shortened(label, 12))}</text>`;
    if (straight.get(from) === arrow) {
      const [x, top, bottom] = [width / 2, from * step + height, to * step];
      return `${path(`M${x} ${top}V${bottom}`)}${arrowHead(x, bottom, 90)}${text(`x="${x + 42}" y="${top + 20}"`)}`;
    }
    const isBack = to <= from;
    const away = LANE.first + LANE.step * lanes[isBack ? 'left' : 'right']++;
    const [side, x] = isBack ? [0, -away] : [width, width + away];
    const [start, end] = [from * step + height / 2 + 7, to * step + height / 2 - 7];
    const beside = `transform="translate(${x - 4} ${(start + end) / 2}) rotate(-90)"`;
    return `${path(`M${side} ${start}H${x}V${end}H${side}`)}${arrowHead(side, end, isBack ? 0 : 180)}${text(beside)}`;
  });

  const [left, right] = [lanes.left, lanes.right].map((count) => LANE.first + LANE.step * count) as [
    number,
    number,
  ];
  const whole = left + width + right;
  const label = `The ${diagram.title} pipeline: ${arrows.map(({ from, to }) => `${nodes[from]?.name} to ${nodes[to]?.name}`).join(', ')}`;
  return `<figure><svg viewBox="${-left} -4 ${whole} ${(nodes.length - 1) * step + height + 8}" width="${whole}" role="group" aria-label="${escapeMarkup(label)}">${[...lines, ...boxes].join('')}</svg></figure>`;
}
