import { counted } from '../../../core/finding.ts';
import { formatPointer, type Path } from '../../../core/json/pointer.ts';
import type { Block, Text } from '../../../report/html/content.ts';

export interface FieldRow {
  path: Path;
  cells: Text[];
  /** A contract or a consumer names the field. */
  isNamed?: boolean;
}

const MOST_IN_A_TABLE = 40;
/** An object with fewer fields than this gets no group of its own. */
const FEWEST_IN_A_GROUP = 5;
/** Committed pages are read in diffs, so they leave the rest to the site. */
const MOST_COMMITTED = 120;

/** One table. Of many fields, the table has those that are named, and the others are folded in groups. */
export function fieldList(name: string, head: string[], rows: FieldRow[]): Block[] {
  const table = (some: FieldRow[]): Block[] =>
    some.length > 0 ? [{ table: name, layout: 'list', head, rows: some.map(({ cells }) => cells) }] : [];
  const list = (some: FieldRow[]): Block[] => grouped(some, 0, table);
  if (rows.length <= MOST_IN_A_TABLE) return table(rows);
  const others = rows.filter(({ isNamed }) => !isNamed);
  const nearest = new Set(others.toSorted((a, b) => a.path.length - b.path.length).slice(0, MOST_COMMITTED));
  const leftOut = others.length - nearest.size;
  const folded = (some: FieldRow[]): Block[] =>
    some.length > 0 && some.length <= MOST_IN_A_TABLE
      ? [{ fold: counted(some.length, 'other field'), blocks: table(some) }]
      : list(some);
  return [
    ...list(rows.filter(({ isNamed }) => isNamed)),
    {
      siteOnly: folded(others),
      otherwise: [
        ...folded(others.filter((row) => nearest.has(row))),
        ...(leftOut > 0 ? [{ paragraph: `The site lists ${counted(leftOut, 'more field')}.` }] : []),
      ],
    },
  ];
}

/** A group for each object at this depth, and the remaining fields in alphabetical ranges. */
function grouped(rows: FieldRow[], depth: number, table: (rows: FieldRow[]) => Block[]): Block[] {
  if (rows.length <= MOST_IN_A_TABLE) return table(rows);
  const byParent = new Map<string, FieldRow[]>();
  for (const row of rows) {
    const parent = formatPointer(row.path.slice(0, depth + 1));
    byParent.set(parent, [...(byParent.get(parent) ?? []), row]);
  }
  const fold = (title: Text, some: FieldRow[]): Block => ({
    fold: [title, { note: counted(some.length, 'field') }],
    blocks: grouped(some, depth + 1, table),
  });
  const pointerOf = (row?: FieldRow): string => formatPointer(row?.path ?? []);
  const isGroup = (some: FieldRow[]): boolean =>
    some.length >= FEWEST_IN_A_GROUP && some.some(({ path }) => path.length > depth + 1);
  const loose = [...byParent.values()]
    .filter((some) => !isGroup(some))
    .flat()
    .sort((left, right) => (pointerOf(left) < pointerOf(right) ? -1 : 1));
  const groups = [...byParent].filter(([, some]) => isGroup(some));
  const ranges = Array.from({ length: Math.ceil(loose.length / MOST_IN_A_TABLE) }, (_, at) =>
    loose.slice(at * MOST_IN_A_TABLE, (at + 1) * MOST_IN_A_TABLE),
  );
  return [
    ...(ranges.length > 1
      ? ranges.map((some) =>
          fold([{ code: pointerOf(some[0]) }, ' to ', { code: pointerOf(some.at(-1)) }], some),
        )
      : table(loose)),
    ...groups.map(([code, some]) => fold({ code }, some)),
  ];
}
