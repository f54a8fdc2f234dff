const [LF, CR, SPACE, TAB] = [0x0a, 0x0d, 0x20, 0x09];
const NO_BYTES = Buffer.alloc(0);
const MARK = Buffer.from('\ufeff');

/** Cuts bytes into lines at LF alone, so that U+2028 and half characters are safe. Blank lines are not messages. */
export class LineSplitter {
  /** A reused buffer, whose first `heldBytes` bytes are the unfinished line. */
  private held = NO_BYTES;
  private heldBytes = 0;

  /** Of a line that is longer than `mostBytes`, the middle is dropped. */
  constructor(private readonly mostBytes = Infinity) {}

  push(chunk: Buffer): Buffer[] {
    const lines: Buffer[] = [];
    this.lend(chunk, (line) => lines.push(line.buffer === this.held.buffer ? Buffer.from(line) : line));
    return lines;
  }

  /** Avoids copying: a line is valid only during its call to `take`. The caller may reuse `chunk` afterwards. */
  lend(chunk: Buffer, take: (line: Buffer) => void): void {
    let start = 0;
    for (let end = this.endOfLine(chunk, 0); end >= 0; end = this.endOfLine(chunk, start)) {
      const piece = chunk.subarray(start, end);
      const line = trimmed(this.heldBytes === 0 ? piece : this.hold(piece));
      this.heldBytes = 0;
      if (line) take(line);
      start = end + 1;
    }
    if (start < chunk.length && this.heldBytes + chunk.length - start <= this.mostBytes)
      this.hold(chunk.subarray(start));
  }

  /** The line that has no line end yet, if there is one. */
  flush(): Buffer[] {
    return this.push(Buffer.of(LF));
  }

  /** -1 if the line goes on in the next chunk. */
  protected endOfLine(chunk: Buffer, start: number): number {
    return chunk.indexOf(LF, start);
  }

  private hold(piece: Buffer): Buffer {
    const size = this.heldBytes + piece.length;
    if (size > this.held.length) {
      const larger = Buffer.allocUnsafeSlow(2 * size);
      this.held.copy(larger, 0, 0, this.heldBytes);
      this.held = larger;
    }
    this.held.set(piece, this.heldBytes);
    this.heldBytes = size;
    return this.held.subarray(0, size);
  }
}

/** The line without its CR, or nothing for a blank one. */
export function trimmed(line: Buffer): Buffer | undefined {
  let at = 0;
  while (line[at] === SPACE || line[at] === TAB || line[at] === CR) at++;
  if (at === line.length) return undefined;
  return line[line.length - 1] === CR ? line.subarray(0, -1) : line;
}

export function joinLines(lines: readonly Buffer[], lineEnd = '\n'): Buffer {
  const end = Buffer.from(lineEnd);
  const joined = Buffer.allocUnsafe(lines.reduce((size, line) => size + line.length + end.length, 0));
  let at = 0;
  for (const line of lines) {
    joined.set(line, at);
    joined.set(end, at + line.length);
    at += line.length + end.length;
  }
  return joined;
}

/** Drops a byte-order mark from the start of each line, since files that were joined keep theirs. */
export function withoutMarks(lines: Buffer): Buffer {
  const pieces: Buffer[] = [];
  let start = 0;
  for (let at = lines.indexOf(MARK); at >= 0; at = lines.indexOf(MARK, at + MARK.length)) {
    if (at > 0 && lines[at - 1] !== LF) continue;
    pieces.push(lines.subarray(start, at));
    start = at + MARK.length;
  }
  return start === 0 ? lines : Buffer.concat([...pieces, lines.subarray(start)]);
}
