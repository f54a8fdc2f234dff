import type { Aggregation, Combine, PaneShape } from '../../contract/aggregates/aggregation.ts';
import { toDouble } from '../../core/json/number.ts';
import { valueAt } from '../../core/json/pointer.ts';
import { canonical } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import type { TimedEvent } from './arrival.ts';
import { numberIn } from './event-time.ts';

interface Candidate {
  item: Json | undefined;
  score: number;
}

/** Doubles add up differently in another order, but by far less than this share of their size. */
export const ROUNDING = 1e-9;
/** Multiples of 1/1024 add exactly, in any order, up to this. */
const EXACT = { steps: 1024, upTo: 2 ** 42 };

function doubleIn(value: Json | undefined): number | undefined {
  const number = numberIn(value);
  return number === undefined ? undefined : toDouble(number);
}

export function addsExactly(value: number): boolean {
  return Number.isInteger(value * EXACT.steps) && Math.abs(value) < EXACT.upTo;
}

/** The right result for the events added so far. Where the contract or an event leaves it open, any result fits. */
export class Combiner {
  private count = 0;
  private sum = 0;
  private size = 0;
  private least = Infinity;
  private most = -Infinity;
  private isExact = true;
  private isKnown: boolean;
  private readonly values: Json[] = [];
  private readonly candidates = new Map<string | number, Candidate>();
  private readonly combine: Combine;
  private readonly pane: PaneShape;

  constructor({ combine, pane }: Aggregation, events: readonly TimedEvent[]) {
    [this.combine, this.pane, this.isKnown] = [combine ?? { op: 'count' }, pane, combine !== undefined];
    for (const event of events) this.add(event);
  }

  add({ message }: TimedEvent): void {
    const { combine } = this;
    this.include(
      combine.op !== 'count' && combine.value ? valueAt(message.value, combine.value) : 1,
      combine.op === 'top' && combine.item ? valueAt(message.value, combine.item) : null,
    );
  }

  /** Adds an event by its value and its item. They are 1 and null where the contract points to none. */
  include(value: Json | undefined, item: Json | undefined): void {
    const { combine } = this;
    this.count++;
    if (combine.op === 'count') return;
    const number = combine.op === 'list' ? 0 : doubleIn(value);
    this.isKnown &&= value !== undefined && item !== undefined && Number.isFinite(number);
    if (!this.isKnown || number === undefined) return;
    this.sum += number;
    this.size += Math.abs(number);
    [this.least, this.most] = [Math.min(this.least, number), Math.max(this.most, number)];
    this.isExact &&= addsExactly(number) && addsExactly(this.size);
    if (combine.op === 'list') this.values.push(value as Json);
    if (combine.op !== 'top') return;
    const name = combine.totals ? canonical(item as Json) : this.count;
    this.candidates.set(name, { item, score: (this.candidates.get(name)?.score ?? 0) + number });
  }

  /** Adds all the events of another. Gives false for a list or a top, for which that would take as long as they are. */
  absorb(other: Combiner): boolean {
    this.count += other.count;
    this.sum += other.sum;
    this.size += other.size;
    [this.least, this.most] = [Math.min(this.least, other.least), Math.max(this.most, other.most)];
    this.isExact &&= other.isExact && addsExactly(this.size);
    this.isKnown &&= other.isKnown;
    return this.combine.op !== 'list' && this.combine.op !== 'top';
  }

  /** One right result, of perhaps several. */
  get result(): Json | undefined {
    const { combine, count, sum } = this;
    if (!this.isKnown) return undefined;
    if (combine.op === 'list') return this.values;
    if (combine.op === 'top')
      return this.ranked
        .slice(0, combine.size)
        .map(({ item = null, score }) => (combine.item ? [item, score] : score));
    if (count === 0) return combine.op === 'count' || combine.op === 'sum' ? 0 : null;
    return { count, sum, mean: sum / count, min: this.least, max: this.most }[combine.op];
  }

  fits(result: Json | undefined): boolean {
    const { combine } = this;
    if (!this.isKnown || !Number.isFinite(this.size)) return true;
    if (combine.op === 'top') return Array.isArray(result) && this.isTop(result, combine);
    if (combine.op === 'list') return Array.isArray(result) && bagOf(result) === bagOf(this.values);
    const right = this.result as number | null;
    // No events have no least, greatest or mean, and each language has its own way to say so.
    if (right === null || (this.count === 0 && (result ?? null) === null)) return true;
    return this.isNear(result, right);
  }

  private get ranked(): Candidate[] {
    return [...this.candidates.values()].sort((a, b) => b.score - a.score);
  }

  private isNear(value: Json | undefined, right: number): boolean {
    const { combine, isExact, size, count } = this;
    const isAdded = combine.op === 'sum' || (combine.op === 'top' && combine.totals);
    const rounding =
      combine.op === 'mean' ? (ROUNDING * size) / count : isAdded && !isExact ? ROUNDING * size : 0;
    return (
      Math.abs((doubleIn(value) ?? Number.NaN) - right) <=
      rounding + ('within' in combine ? combine.within : 0)
    );
  }

  /** Checks a top-N list. Items with equal scores may come in any order. */
  private isTop(entries: Json[], top: Extract<Combine, { op: 'top' }>): boolean {
    const { ranked, pane } = this;
    const isBare = !pane.item && !pane.score;
    const [itemAt, scoreAt] = isBare
      ? top.item
        ? [[], undefined]
        : [undefined, []]
      : [pane.item, pane.score];
    const left = new Set(ranked);
    return (
      entries.length === Math.min(top.size, ranked.length) &&
      entries.every((entry, rank) => {
        const { score } = ranked[rank] as Candidate;
        const named = itemAt && valueAt(entry, itemAt);
        const isIt = (each: Candidate): boolean =>
          left.has(each) &&
          this.isNear(each.score, score) &&
          (!itemAt || (named !== undefined && canonical(named) === canonical(each.item ?? null)));
        const found = ranked.find(isIt);
        return found && left.delete(found) && (!scoreAt || this.isNear(valueAt(entry, scoreAt), found.score));
      })
    );
  }
}

function bagOf(values: Json[]): string {
  return values
    .map((each) => canonical(each))
    .sort()
    .join();
}
