import type { Contract } from '../../contract/contract.ts';
import { repeatSpotter } from '../../contract/promises/repeats.ts';
import { counted } from '../../core/finding.ts';
import { joinLines } from '../../core/json/lines.ts';
import { messageFromBytes } from '../../core/message.ts';
import { Column, FLAGS, type Screened } from './screen.ts';

/** Removes the repeats that a stage may drop, so that every message sent is expected to have its usual outcome. */
export function repeatSieve(contract: Contract): { sift(block: Screened): Screened; notes(): string[] } {
  const isRepeat = repeatSpotter(contract);
  let count = 0;
  return {
    sift(block) {
      if (!contract.dropsRepeats) return block;
      const bytes = Buffer.from(block.lines.buffer, block.lines.byteOffset, block.lines.byteLength);
      const [lines, rows]: [Buffer[], number[]] = [[], []];
      for (let at = 0, start = 0, size = 0; at < block.rows.length; at += Column.Width) {
        const [end = 0, number = 0, flags = 0, root = 0] = block.rows.subarray(at, at + Column.Width);
        const line = bytes.subarray(start, end);
        start = end + 1;
        if (!(flags & FLAGS.control) && isRepeat(messageFromBytes(line))) count++;
        else {
          size += line.length + 1;
          lines.push(line);
          rows.push(size - 1, number, flags, root);
        }
      }
      return { ...block, lines: joinLines(lines), rows: Int32Array.from(rows) };
    },
    notes: () => (count > 0 ? [`Left out: ${counted(count, 'repeat')}, which the stage may drop.`] : []),
  };
}
