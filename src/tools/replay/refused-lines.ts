import { counted } from '../../core/finding.ts';
import type { Screened } from './screen.ts';

const MOST_LISTED = 3;

/** Counts the lines of the traffic that are not valid, and so not sent. */
export class RefusedLines {
  count = 0;
  private readonly listed: string[] = [];

  constructor(private readonly name: string) {}

  add({ invalid, invalidCount }: Screened, firstLine: number): void {
    this.count += invalidCount;
    for (const [line, why] of invalid.slice(0, MOST_LISTED - this.listed.length))
      this.listed.push(`  ${this.name}:${firstLine + line}: ${why}`);
  }

  notes(): string[] {
    const { count, listed } = this;
    if (count === 0) return [];
    const heading = `${counted(count, 'line')} of ${this.name} did not fit the input schema, and ${count === 1 ? 'was' : 'were'} not sent. The stage is not blamed for that.`;
    const more = count > listed.length ? [`  and ${count - listed.length} more`] : [];
    return [[heading, ...listed, ...more].join('\n')];
  }
}
