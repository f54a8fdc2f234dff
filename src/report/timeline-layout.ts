// Places the marks of one timeline lane in rows, so that their labels do not overlap.
import type { Mark } from '../core/timeline.ts';
import { printable } from './text.ts';

/** In pixels: the picture, where its time starts and ends, and the radius of a mark. */
export const [WIDTH, LEFT, RIGHT, DOT] = [900, 150, 870, 4];
const LETTER = 6.7;
const MOST = { rows: 6, letters: 44 };

export interface Placed {
  mark: Mark;
  row: number;
  from: number;
  to: number;
  label?: { text: string; x: number; anchor: 'start' | 'end' };
}

/** Each mark takes the first row with room for it and its label. In a crowded lane, the usual traffic has no labels. */
export function arrange(marks: Mark[], xOf: (at: number) => number): Placed[] {
  const rows = Array.from({ length: MOST.rows }, (): [from: number, to: number][] => []);
  const take = (from: number, to: number, among: number, mayBeCovered = false): number => {
    const row = rows.slice(0, among).findIndex((taken) => taken.every(([a, b]) => to < a || from > b));
    if (!mayBeCovered) rows[row]?.push([from, to]);
    return row;
  };
  const isUsual = ({ kind }: Mark): boolean => isCrowded(marks) && (kind === 'message' || kind === 'call');
  return [...marks.filter((mark) => !isUsual(mark)), ...marks.filter(isUsual)].map((mark) => {
    const from = xOf(mark.at);
    const to = mark.until === undefined ? from : Math.max(from + DOT, xOf(mark.until));
    const text = cut(mark.label, MOST.letters);
    const width = 3 * DOT + LETTER * text.length;
    const [label, left, right]: [Placed['label'], number, number] =
      to + width <= WIDTH
        ? [{ text, x: to + 2 * DOT, anchor: 'start' }, from - DOT, to + width]
        : from - width >= LEFT
          ? [{ text, x: from - 2 * DOT, anchor: 'end' }, from - width, to + DOT]
          : [{ text, x: from + 2 * DOT, anchor: 'start' }, from - DOT, Math.max(to, from + width)];
    // The last row of a crowded lane is kept for the marks that find no room.
    const row = isUsual(mark) ? -1 : take(left, right, MOST.rows - Number(isCrowded(marks)));
    if (row >= 0) return { mark, row, from, to, label };
    // Bars show how many calls overlap. Dots may lie on each other.
    const bare = take(from - DOT, to + DOT, MOST.rows, mark.kind === 'message');
    return { mark, row: bare < 0 ? MOST.rows - 1 : bare, from, to };
  });
}

/** Not every mark of such a lane can be told apart. */
export function isCrowded(marks: Mark[]): boolean {
  return marks.length > MOST.rows;
}

export function cut(text: string, most: number): string {
  const letters = [...printable(text)];
  return letters.length > most ? `${letters.slice(0, most - 1).join('')}…` : letters.join('');
}
