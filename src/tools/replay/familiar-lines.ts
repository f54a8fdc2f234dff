import type { SchemaNode } from '../../contract/schema/node.ts';
import type { Json } from '../../core/json/value.ts';
import { outline } from './outline.ts';

/** The pattern is rebuilt each time that the number of samples grows by the factor `growth`. */
const SAMPLES = { first: 8, growth: 4, most: 512, mostBytes: 2 * 2 ** 20 };
/**
 * V8 does not optimise a longer pattern, which is then slower than parsing. A longer line may overflow its
 * backtracking stack.
 */
const LONGEST = { source: 20 * 1024, line: 256 * 1024 };

/** Recognises lines that are laid out like the valid ones before them, several times faster than they are parsed. */
export class FamiliarLines {
  private pattern?: RegExp;
  private readonly samples: Json[] = [];
  private sampleBytes = 0;
  /** Falls with each miss. At 0 the pattern is no longer tried, since it mostly wastes time. */
  private credit = 2 * SAMPLES.most;
  private due = SAMPLES.first;

  /** The schema must not need exact numbers. */
  constructor(private readonly schema: SchemaNode) {}

  /** For valid UTF-8, true is certain: the line is JSON, and fits the schema. False only means that parsing must decide. */
  has(line: Buffer): boolean {
    if (!this.pattern || this.credit <= 0 || line.length > LONGEST.line) return false;
    const isFamiliar = this.pattern.test(line.toString('latin1'));
    this.credit += isFamiliar ? 1 : -1;
    return isFamiliar;
  }

  /** Learns from a valid line that `has` did not recognise, as `JSON.parse` read it. */
  learn(value: Json, size: number): void {
    if (this.due > SAMPLES.most || size > LONGEST.line) return;
    this.sampleBytes += size;
    const isFull = this.sampleBytes > SAMPLES.mostBytes;
    if (this.samples.push(value) < this.due && !isFull) return;
    this.due = isFull ? Infinity : this.due * SAMPLES.growth;
    const source = outline(this.schema, this.samples);
    if (source.length <= LONGEST.source) this.pattern = new RegExp(`^${source}$`);
  }
}
