import { escapeMarkup } from '../text.ts';
import type { Diagram } from './content.ts';
import { type Href, linked } from './link.ts';

/** `along` follows the messages, and `across` runs from the services to the error store. */
type Point = [along: number, across: number];

interface Layout {
  name: 'wide' | 'tall';
  /** From the start of one stage to the start of the next. */
  step: number;
  /** The extent of a box along the flow. */
  length: number;
  /** Where each lane starts and ends, across the flow. */
  lanes: Record<'service' | 'stage' | 'store', [number, number]>;
  letters: Record<'service' | 'stage', number>;
}

const WIDE: Layout = {
  name: 'wide',
  step: 176,
  length: 136,
  lanes: { service: [0, 46], stage: [82, 138], store: [174, 206] },
  letters: { service: 16, stage: 14 },
};
const TALL: Layout = {
  name: 'tall',
  step: 80,
  length: 50,
  lanes: { service: [214, 324], stage: [58, 184], store: [0, 30] },
  letters: { service: 13, stage: 13 },
};
const MOST_IN_A_ROW = 4;
/** From one consumer's box to the next. They are stacked in both layouts. */
const CONSUMER_STEP = 64;

/** Drawn twice, left to right and top to bottom. The style sheet shows the one that fits. */
export function svgDiagram(diagram: Diagram, href: Href): string {
  const layouts = diagram.stages.length <= MOST_IN_A_ROW ? [WIDE, TALL] : [TALL];
  return `<figure>${layouts.map((layout) => draw(diagram, layout, href)).join('')}</figure>`;
}

function draw({ title, stages, consumers }: Diagram, layout: Layout, href: Href): string {
  const { name, step, length, lanes, letters } = layout;
  const xy = ([along, across]: Point): Point => (name === 'wide' ? [along, across] : [across, along]);
  const box = (
    sort: string,
    from: number,
    to: number,
    [near, far]: Point,
    label: string,
    under = '',
  ): string => {
    const [[x, y], [width, height]] = [xy([from, near]), xy([to - from, far - near])];
    const turn = sort === 'store' && name === 'tall' ? ' rotate(-90)' : '';
    const lines = `<text y="${under ? -2 : 5}">${escapeMarkup(label)}</text>${under && `<text class="under" y="15">${escapeMarkup(under)}</text>`}`;
    return `<g class="${sort}"><rect x="${x}" y="${y}" width="${width}" height="${height}" rx="${sort === 'end' ? 25 : 8}"/><g transform="translate(${x + width / 2} ${y + height / 2})${turn}">${lines}</g></g>`;
  };
  const arrow = (sort: string, from: Point, to: Point): string => {
    const [[x1, y1], [x2, y2]] = [xy(from), xy(to)];
    const angle = Math.round((Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI);
    return `<path class="${sort}" d="M${x1} ${y1}L${x2} ${y2}"/>${arrowHead(x2, y2, angle)}`;
  };
  const facing = (lane: Point): [number, number] =>
    lane[0] < lanes.stage[0] ? [lanes.stage[0], lane[1]] : [lanes.stage[1], lane[0]];
  const aside = (along: number, lane: Point): string =>
    arrow('aside', [along, facing(lane)[0]], [along, facing(lane)[1]]);

  const middle = (lanes.stage[0] + lanes.stage[1]) / 2;
  const last = (stages.length + 1) * step;
  const parts = [
    box('end', 0, length, lanes.stage, 'upstream'),
    box('end', last, last + length, lanes.stage, 'downstream'),
  ];
  for (let at = 0; at < last; at += step)
    parts.push(arrow('flow', [at + length, middle], [at + step, middle]));
  for (const [index, { name: stage, kind, page, services, stores }] of stages.entries()) {
    const at = (index + 1) * step;
    const drawn = box('stage', at, at + length, lanes.stage, shortened(stage, letters.stage), kind);
    parts.push(linked(`<title>${escapeMarkup(stage)}</title>${drawn}`, href({ to: page })));
    if (stores) parts.push(aside(at + length / 2, lanes.store));
    if (services.length === 0) continue;
    const more = services.length > 1 ? `and ${services.length - 1} more` : 'service';
    parts.push(
      aside(at + length / 2, lanes.service),
      box('service', at, at + length, lanes.service, shortened(services[0] ?? '', letters.service), more),
    );
  }
  const storing = stages.flatMap(({ stores }, index) => (stores ? (index + 1) * step : []));
  const spare = name === 'tall' ? 20 : 0;
  if (storing.length > 0)
    parts.push(
      box(
        'store',
        Math.min(...storing) - spare,
        Math.max(...storing) + length + spare,
        lanes.store,
        'error store',
      ),
    );

  const consumerPlaces = consumers.map((consumer, index): Point[] => {
    const isRow = name === 'wide';
    const from = last + step + (isRow ? 0 : index * CONSUMER_STEP);
    const shift = isRow ? (index - (consumers.length - 1) / 2) * CONSUMER_STEP : 88;
    const lane = lanes.stage.map((edge) => edge + shift) as Point;
    const bend: Point = isRow ? [last + length + 16, middle + shift] : [from + length / 2, middle];
    const drawn = box(
      'consumer',
      from,
      from + length,
      lane,
      shortened(consumer.name, letters.stage),
      'consumer',
    );
    parts.push(
      `<path class="flow" fill="none" d="M${[[last + length, middle] as Point, [bend[0], middle] as Point, bend].map(xy).join('L')}"/>`,
      arrow('flow', bend, isRow ? [from, bend[1]] : [bend[0], lane[0]]),
      linked(`<title>${escapeMarkup(consumer.name)}</title>${drawn}`, href(consumer)),
    );
    return [[from, from + length], lane];
  });
  const end = consumerPlaces.at(-1)?.[0]?.[1] ?? last + length;

  const hasServices = stages.some(({ services }) => services.length > 0);
  const edges = [
    ...lanes.stage,
    ...consumerPlaces.flatMap(([, lane = []]) => lane),
    ...(hasServices ? lanes.service : []),
    ...(storing.length > 0 ? lanes.store : []),
  ];
  const [x, y] = xy([-4, Math.min(...edges) - 4]);
  const [width, height] = xy([end + 8, Math.max(...edges) - Math.min(...edges) + 8]);
  const label = `The ${title} pipeline: upstream, ${[...stages, { name: 'downstream' }, ...consumers].map((each) => each.name).join(', ')}`;
  return `<svg class="${name}" viewBox="${x} ${y} ${width} ${height}" width="${width}" role="group" aria-label="${escapeMarkup(label)}">${parts.join('')}</svg>`;
}

export function arrowHead(x: number, y: number, angle: number): string {
  return `<path class="head" d="M0 0l-8 -4.5v9z" transform="translate(${x} ${y}) rotate(${angle})"/>`;
}

export function shortened(text: string, most: number): string {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join('')}…` : text;
}
