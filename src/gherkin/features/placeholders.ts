import type { Examples, Scenario, Step } from '@cucumber/messages';
import { suggest } from '../../contract/files/suggest.ts';
import { isNearSpelling } from './near-spelling.ts';
import type { Problem } from './problem.ts';

/** A name between angle brackets. It does not match a tag with attributes, a closing tag or an email address. */
const PLACEHOLDER = /<( ?[\p{L}\p{N}_][\p{L}\p{M}\p{N}_ .-]*)>/gu;
/** Elements that HTML leaves unclosed. */
const UNCLOSED_HTML = ['br', 'hr', 'p', 'li'];

/** A step's text, a cell, or a line of a doc string. */
interface Passage {
  text: string;
  line: number;
  isStepText?: boolean;
}

/**
 * Gherkin leaves a `<name>` that is no column as it stands. That is right for XML and HTML, so it counts as a mistake only
 * where no closing tag goes with it, and where it is spelt like a column or stands where a value would.
 */
export function misspeltPlaceholder(scenario: Scenario): Problem | undefined {
  const passages = scenario.steps.flatMap(passagesOf);
  const values = scenario.examples.flatMap(({ tableBody }) => tableBody.flatMap(({ cells }) => cells));
  const allText = [
    scenario.name,
    ...passages.map(({ text }) => text),
    ...values.map(({ value }) => value),
  ].join('\n');
  const allColumns = scenario.examples.flatMap(columnsOf);

  for (const examples of scenario.examples.length > 0 ? scenario.examples : [undefined]) {
    const columns = columnsOf(examples);
    const lacksUse = !examples || columns.some((column) => !allText.includes(`<${column}>`));
    for (const { text, line, isStepText } of passages) {
      for (const { 0: written, 1: name = '', index } of text.matchAll(PLACEHOLDER)) {
        if (columns.includes(name) || allText.includes(`</${name.split(' ')[0]}>`)) continue;
        const isValue = standsAlone(text, index, written) && !UNCLOSED_HTML.includes(name);
        const isMeant =
          allColumns.some((column) => isNearSpelling(column, name.trim())) ||
          (isValue && (isStepText || lacksUse));
        if (!isMeant) continue;
        const remedy = examples
          ? `${suggest(name, columns)} If it is meant as text, put it in a column.`
          : 'Add "Examples:" with a table.';
        return { what: `${written} is no column of the examples, so it is never filled in`, remedy, line };
      }
    }
  }
  return undefined;
}

/** A step's text as it is for the first row of its outline. */
export function withFirstRow(text: string, { examples: [examples] }: Scenario): string {
  return columnsOf(examples).reduce(
    (filled, column, at) =>
      filled.replaceAll(`<${column}>`, () => examples?.tableBody[0]?.cells[at]?.value ?? ''),
    text,
  );
}

/** Whether the placeholder is a whole cell, line, quoted string or JSON value. */
function standsAlone(text: string, index: number, written: string): boolean {
  const [before, after] = [text.slice(0, index).trimEnd(), text.slice(index + written.length).trimStart()];
  return /^$|[":,[]/.test(before.slice(-1)) && /^$|[",\]}]/.test(after.slice(0, 1));
}

function columnsOf(examples: Examples | undefined): string[] {
  return examples?.tableHeader?.cells.map(({ value }) => value) ?? [];
}

function passagesOf({ text, location, docString, dataTable }: Step): Passage[] {
  const cells = dataTable?.rows.flatMap((row) => row.cells) ?? [];
  const docLines = docString?.content.split('\n') ?? [];
  return [
    { text, line: location.line, isStepText: true },
    ...cells.map((cell) => ({ text: cell.value, line: cell.location.line })),
    ...docLines.map((line, at) => ({ text: line, line: (docString?.location.line ?? 0) + 1 + at })),
  ];
}
