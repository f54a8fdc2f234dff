import type { FaultDescription } from '../fault-text.ts';
import type { StepResult } from '../results.ts';
import type { Block, Text } from './content.ts';

/** All that the terminal shows of a fault. */
export function faultBlocks({ summary, facts, quotes, closing }: FaultDescription): Block[] {
  const rows: [string, Text[]][] = [];
  for (const [label, text] of closing) {
    // A row with no label is a line to add to a file, and belongs to the row above it.
    if (label) rows.push([label.replace(/:$/, ''), [text]]);
    else rows.at(-1)?.[1].push({ note: { code: text.slice(2) } });
  }
  return [
    { paragraph: { strong: summary } },
    { facts: facts.map(([label, code]) => [label, { code }]), layout: 'rows' },
    ...quotes.map(({ heading, lines }) => ({ title: heading.replace(/:$/, ''), log: lines.join('\n') })),
    { facts: rows, layout: 'rows' },
  ];
}

export function stepsBlock(steps: StepResult[]): Block {
  return { gherkin: steps.flatMap(({ keyword, text, argument }) => [`${keyword} ${text}`, ...argument]) };
}
