const [LF, CR, SPACE, TAB] = [0x0a, 0x0d, 0x20, 0x09];

/** Cuts bytes into lines at LF alone, so that U+2028 and half characters are safe. Blank lines are not messages. */
export class LineSplitter {
  private pieces: Buffer[] = [];

  push(chunk: Buffer): Buffer[] {
    const lines: Buffer[] = [];
    let start = 0;
    for (let end = chunk.indexOf(LF); end >= 0; end = chunk.indexOf(LF, start)) {
      this.pieces.push(chunk.subarray(start, end));
      lines.push(...this.flush());
      start = end + 1;
    }
    if (start < chunk.length) this.pieces.push(chunk.subarray(start));
    return lines;
  }

  /** The line that has no line end yet, if there is one. */
  flush(): Buffer[] {
    const line = this.pieces.length === 1 ? (this.pieces[0] as Buffer) : Buffer.concat(this.pieces);
    this.pieces = [];
    if (line.every((byte) => byte === SPACE || byte === TAB || byte === CR)) return [];
    return [line.at(-1) === CR ? line.subarray(0, -1) : line];
  }
}

export function joinLines(lines: readonly Buffer[], lineEnd = '\n'): Buffer {
  const end = Buffer.from(lineEnd);
  return Buffer.concat(lines.flatMap((line) => [line, end]));
}
