import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Files, inFolder, leftOver, SIGNATURE } from './output-folder.ts';
import { OPEN, RESULTS_END, RESULTS_START } from './rendering/markdown.ts';
import { isFile } from './results/source-files.ts';

interface Drift {
  file: string;
  problem: 'differs' | 'missing' | 'left over';
  line?: number;
}

/** For `docs --check`: how the files in a folder differ from the patterns that `markdownFiles` makes. */
export function findDrift(folder: string, patterns: Files): Drift[] {
  return inFolder(folder, () => [
    ...[...patterns].flatMap(([name, pattern]): Drift[] => {
      const file = join(folder, name);
      if (!isFile(file)) return [{ file, problem: 'missing' }];
      const line = firstDifference(
        pattern.split('\n'),
        readFileSync(file, 'utf8')
          .replace(/^\ufeff/, '')
          .split(/\r?\n/),
      );
      return line === undefined ? [] : [{ file, problem: 'differs', line }];
    }),
    ...leftOver(folder, patterns).map((name): Drift => ({ file: join(folder, name), problem: 'left over' })),
  ]);
}

function firstDifference(wanted: string[], found: string[]): number | undefined {
  let at = 0;
  for (const [index, line] of wanted.entries()) {
    const isOpenSection = line === OPEN && wanted[index - 2] === RESULTS_START;
    if (isOpenSection && found.includes(RESULTS_END, at + 1)) at = found.indexOf(RESULTS_END, at + 1) - 1;
    // Ignore the checksum on the first line: it covers results that may not have been saved on this machine.
    else if (index === 0 ? found[0]?.includes(SIGNATURE) : fits(line, found[at])) at++;
    else return at + 1;
  }
  return at === found.length ? undefined : at + 1;
}

/** `OPEN` matches the rest of its line or table cell. Splitting on "|" is safe, since cells escape it. */
function fits(pattern: string, line: string | undefined): boolean {
  if (!pattern.includes(OPEN)) return pattern === line;
  const [wanted, cells] = [pattern.split('|'), line?.split('|') ?? []];
  const fitsCell = (cell: string, at: number): boolean =>
    cell.includes(OPEN)
      ? Boolean(cells[at]?.startsWith(cell.slice(0, cell.indexOf(OPEN))))
      : cell === cells[at];
  return wanted.length === cells.length && wanted.every(fitsCell);
}
