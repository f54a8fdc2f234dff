const [LF, CR, SPACE, TAB] = [0x0a, 0x0d, 0x20, 0x09];

/** Cuts bytes into lines at LF alone, so that U+2028 and half characters are safe. Blank lines are not messages. */
export class LineSplitter {
  private pieces: Buffer[] = [];
  private heldBytes = 0;

  /** Of a line that is longer than `mostBytes`, the middle is dropped. */
  constructor(private readonly mostBytes = Infinity) {}

  push(chunk: Buffer): Buffer[] {
    const lines: Buffer[] = [];
    let start = 0;
    for (let end = chunk.indexOf(LF); end >= 0; end = chunk.indexOf(LF, start)) {
      const piece = chunk.subarray(start, end);
      const line = trimmed(
        this.pieces.length === 0 ? piece : Buffer.concat([...this.pieces.splice(0), piece]),
      );
      if (line) lines.push(line);
      start = end + 1;
    }
    this.heldBytes = (start > 0 ? 0 : this.heldBytes) + chunk.length - start;
    if (start < chunk.length && this.heldBytes <= this.mostBytes) this.pieces.push(chunk.subarray(start));
    return lines;
  }

  /** The line that has no line end yet, if there is one. */
  flush(): Buffer[] {
    const line = trimmed(Buffer.concat(this.pieces.splice(0)));
    return line ? [line] : [];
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
  return Buffer.concat(lines.flatMap((line) => [line, end]));
}
