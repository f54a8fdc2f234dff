import type { Delimiter } from './delimiter.ts';
import { joinLines, LineSplitter } from './lines.ts';

const [LF, QUOTE] = [0x0a, 0x22];
/** A quote opens a cell only after one of these: a line end, a separator, or the last byte of a byte-order mark. */
const BEFORE_CELL = Array.from({ length: 256 }, (_, byte) =>
  '\n,;\t|\xbf'.includes(String.fromCharCode(byte)),
);

/** Lines, except that a line end inside a quoted cell belongs to the cell, as in CSV. */
export const ROWS: Delimiter = {
  isText: true,
  join: (rows) => joinLines(rows),
  splitter: (longestBytes) => new RowSplitter(longestBytes),
};

class RowSplitter extends LineSplitter {
  private isQuoted = false;
  private mayOpen = true;

  protected override endOfLine(chunk: Buffer, start: number): number {
    for (let at = start; at < chunk.length; at++) {
      const byte = chunk[at] as number;
      if (this.isQuoted) {
        // A doubled quote closes the cell, and at once opens it again.
        if (byte === QUOTE) [this.isQuoted, this.mayOpen] = [false, true];
      } else if (byte === QUOTE) this.isQuoted = this.mayOpen;
      else {
        this.mayOpen = BEFORE_CELL[byte] as boolean;
        if (byte === LF) return at;
      }
    }
    return -1;
  }

  override flush(): Buffer[] {
    this.isQuoted = false;
    return super.flush();
  }
}
