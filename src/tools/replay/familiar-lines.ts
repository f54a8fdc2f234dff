import type { SchemaNode } from '../../contract/schema/node.ts';
import type { Json } from '../../core/json/value.ts';
import { outline } from './outline.ts';

/** The outline is drawn again each time that this many times more lines have been learnt from. */
const SAMPLES = { first: 8, growth: 4, most: 512, mostBytes: 2 * 2 ** 20 };
/** V8 does not optimise a longer source, which is then slower than parsing. Its room for going back is limited too. */
const LONGEST = { source: 20 * 1024, line: 256 * 1024 };

/** Recognises lines that are laid out like the valid ones before them, several times faster than they are parsed. */
export class FamiliarLines {
  private pattern?: RegExp;
  private readonly samples: Json[] = [];
  private sampleBytes = 0;
  /** Where most lines are strange, trying only costs. */
  private credit = 2 * SAMPLES.most;
  private due = SAMPLES.first;

  /** The schema must not need exact numbers. */
  constructor(private readonly schema: SchemaNode) {}

  /** Of valid UTF-8, a yes is certain: it is JSON, and fits the schema. A no only means that parsing must decide. */
  has(line: Buffer): boolean {
    if (!this.pattern || this.credit <= 0 || line.length > LONGEST.line) return false;
    const isFamiliar = this.pattern.test(line.toString('latin1'));
    this.credit += isFamiliar ? 1 : -1;
    return isFamiliar;
  }

  /** Takes a valid line that it did not recognise, as `JSON.parse` read it. */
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
