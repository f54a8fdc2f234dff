import type { Fault } from '../../core/fault.ts';
import { describeFault } from '../../report/fault-text.ts';
import { clip, indent, printable } from '../../report/text.ts';
import type { LoadFault } from './figures.ts';
import { peakOf, plotsOf, type Series } from './plots.ts';
import type { Study } from './study.ts';
import { wordingOf } from './wording.ts';

const BARS = '▁▂▃▄▅▆▇█';
const MOST_BARS = 40;

export function studyLines(study: Study): string[] {
  const { title, subtitle, verdict, facts, tables, notes } = wordingOf(study);
  const times = study.figures.timeline.slice(1).map(({ seconds }) => seconds);
  const plots = plotsOf(study.figures).flatMap(({ title, format, series }) =>
    series.map((each) => [
      each.stage === undefined ? title : `  ${each.name}`,
      sparkline(each, times),
      `up to ${format(peakOf(each))}`,
    ]),
  );
  const sections = [
    [`${verdict.word}. ${verdict.why}`, `${title}: ${subtitle}`],
    indent(columns(facts)),
    indent(columns(plots)),
    ...tables.map(({ title, rows, after }) => [
      title,
      ...indent([...columns(rows), ...(after ? [after] : [])]),
    ]),
    notes.map((note) => `Note: ${clip(note)}`),
  ];
  return sections.filter((lines) => lines.length > 0).flatMap((lines) => [...lines.map(printable), '']);
}

/** Each bar is the highest value in its share of the readings, which were taken at `times`. */
function sparkline(series: Series, times: number[]): string {
  const peak = peakOf(series) || 1;
  const heights: number[] = Array(Math.min(MOST_BARS, times.length)).fill(-1);
  for (const [time, value] of series.points) {
    const at = Math.floor((heights.length * times.indexOf(time)) / times.length);
    if (at >= 0)
      heights[at] = Math.max(heights[at] as number, Math.round(((BARS.length - 1) * value) / peak));
  }
  return heights.map((height) => BARS[height] ?? ' ').join('');
}

/** A run under load cannot be repeated exactly, so its fault is not shrunk. */
export function asFault({ stage, kind, summary, facts, cause, log }: LoadFault): Fault {
  return {
    law: 'expectation',
    kind,
    summary,
    facts: [['stage', stage], ...facts],
    cause,
    log,
    input: [],
    output: [],
    extent: 'unshrunk',
    tried: 1,
    alsoSeen: [],
  };
}

export function faultLines(name: string, faults: LoadFault[]): string[] {
  return [
    printable(`✗ ${name} broke under load, so there are no figures`),
    ...faults.flatMap((fault) => [...indent(describeFault(asFault(fault))), '']),
  ];
}

function columns(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widthOf = (at: number): number => Math.max(...cells.map((row) => row[at]?.length ?? 0));
  return cells.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widthOf(at)))
      .join('  ')
      .trimEnd(),
  );
}
