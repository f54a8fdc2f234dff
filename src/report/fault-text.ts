import { allSent, type Fault, type Remedy } from '../core/fault.ts';
import { counted } from '../core/finding.ts';
import { describeTombstone } from '../core/tombstone.ts';
import { describeTrigger } from '../engine/triggers/conditions.ts';
import { clip, indent, lineText, printable } from './text.ts';

const MOST_LINES = 6;

export const STAND_INS =
  'This input holds stand-ins for hidden values, and may not fail as the real one did.';

/** A fault in words, which the terminal and the pages lay out in their own ways. Plain JSON, so that it can be saved. */
export interface FaultDescription {
  summary: string;
  facts: [string, string][];
  /** What was sent, what came out, and the stage's log. */
  quotes: { heading: string; lines: string[] }[];
  closing: [string, string][];
}

/** A fault in plain text. `extras` are further labelled lines, such as the command that repeats it. */
export function describeFault(fault: Fault, extras: [string, string][] = []): string[] {
  return descriptionLines(faultDescription(fault, extras));
}

export function descriptionLines({ summary, facts, quotes, closing }: FaultDescription): string[] {
  const sections = [
    [printable(summary)],
    indent(table(facts)),
    ...quotes.map(({ heading, lines }) => [heading, ...indent(lines)]),
    table(closing, 1),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .flatMap((lines, index) => (index === 0 ? lines : ['', ...lines]));
}

export function faultDescription(fault: Fault, extras: [string, string][] = []): FaultDescription {
  const { summary, facts, log, cause, alsoSeen } = fault;
  const { input, output } = fault.wire ?? fault;
  const isAboutLines = fault.law !== 'passthrough' && !facts.some(([label]) => label === 'at');
  const also =
    alsoSeen.slice(0, 4).join(', ') + (alsoSeen.length > 4 ? `, and ${alsoSeen.length - 4} more` : '');
  const closing: [string, string][] = [];
  if (fault.example) closing.push(['Your example:', fault.example]);
  if (fault.trigger) closing.push(['When:', clip(describeTrigger(fault.trigger))]);
  if (also) closing.push(['Also seen:', also]);
  if (fault.hasStandIns) closing.push(['Redacted:', STAND_INS]);
  if (cause) closing.push(['Usual cause:', cause]);
  if (fault.remedy) closing.push(...remedyRows(fault.remedy));
  const showsOutput =
    (fault.wire || (isAboutLines && fault.law !== 'expectation')) && fault.law !== 'equivalence';
  const quotes: [string, string[]][] = [
    [inputHeading(fault), abridged(sentLines(withKeys(input, fault.keys?.input), fault))],
    ['Came out:', showsOutput ? abridged(withKeys(output, fault.keys?.output)) : []],
    ['The end of its log:', log],
  ];
  return {
    summary,
    facts: facts.map(([label, text]) => [label, clip(text)]),
    quotes: quotes
      .filter(([, lines]) => lines.length > 0)
      .map(([heading, lines]) => ({ heading, lines: lines.map((line) => printable(clip(line))) })),
    closing: [...closing, ...extras],
  };
}

export function remedyRows({ action, where, lines }: Remedy): [string, string][] {
  return [[`To ${action}:`, `${where}, add`], ...lines.map((line): [string, string] => ['', `  ${line}`])];
}

function inputHeading({ extent, tried, input }: Fault): string {
  const size = input.length > MOST_LINES ? ` (${counted(input.length, 'message')})` : '';
  if (extent === 'derived') return 'A message that shows it:';
  if (extent === 'shrunk') return `Smallest input, from ${tried} tried${size}:`;
  if (extent === 'confirmed') return `Input, confirmed in a fresh process${size}:`;
  return extent === 'once' ? `Seen once and not again, in this batch${size}:` : `Sent${size}:`;
}

/** Where named inputs were sent to, each line says which input it went to. */
function sentLines(main: string[], { supplied }: Fault): string[] {
  if (!supplied) return main;
  const named = supplied.map((each) => ({
    ...each,
    line: each.key === undefined ? lineText(each.line) : `(${describeTombstone(each.key)})`,
  }));
  return allSent(main, { supplied: named }).map(({ input = 'upstream', line }) => `${input}: ${line}`);
}

function withKeys(lines: string[], keys: Record<number, string> = {}): string[] {
  return lines.map(lineText).map((line, at) => {
    const key = keys[at];
    if (key === undefined) return line;
    return line === 'null' ? `(${describeTombstone(key)})` : `(key ${JSON.stringify(key)}) ${line}`;
  });
}

function abridged(lines: string[]): string[] {
  return lines.length > MOST_LINES ? [...lines.slice(0, 3), '…', ...lines.slice(-2)] : lines;
}

function table(rows: [string, string][], gap = 2): string[] {
  const width = Math.max(...rows.map(([label]) => label.length)) + gap;
  return rows.map(([label, text]) => printable(label.padEnd(width) + text));
}

export function describeFaults(faults: Fault[]): string {
  return faults.map((fault) => describeFault(fault).join('\n')).join('\n\n');
}
