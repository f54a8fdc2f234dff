import type { Contract } from '../../contract/contract.ts';
import { tryParseJson } from '../../core/json/parse.ts';
import { outside, valuesIn } from '../../core/json/places.ts';
import { walk, withValueAt } from '../../core/json/pointer.ts';
import { canonical, stringifyJson } from '../../core/json/stringify.ts';
import { isObject, type Json, member, members } from '../../core/json/value.ts';
import type { JsonLine } from '../../report/html/content.ts';
import type { Judged, ScenarioSpec, Standings } from './model.ts';

/** One real message, before and after. */
export interface Example {
  input: Json;
  output: Json;
  lineUp: string;
  scenario?: ScenarioSpec;
  /** Whether every run produces this example, whatever its seed. */
  isRepeatable: boolean;
}

export const VARIES = '(varies)';

/** The best recorded example. Prefers one that the stage changed, then one that is the same in every run. */
export function chooseExample(
  { lineUps, laws, scenarios }: Judged,
  contracts: Contract[],
): Example | undefined {
  const volatile = contracts.flatMap((contract) => contract.volatile);
  const callsOut = contracts.some(({ services }) => services.length > 0);
  const from = (lineUp: string, standings: Standings, scenario?: ScenarioSpec): Example[] => {
    const { status, example } = standings.get(lineUp)?.result ?? {};
    const [input, raw] = [example?.input, example?.output].map((text) => tryParseJson(text ?? ''));
    if (status !== 'passed' || input === undefined || raw === undefined) return [];
    const output = valuesIn(raw, volatile).reduce((value, [path]) => withValueAt(value, path, VARIES), raw);
    const text = scenario?.steps.flatMap((step) => [step.text, ...step.argument]).join('\n') ?? '';
    const isGiven = scenario !== undefined || contracts.some((contract) => isExampleOf(contract, input));
    return [
      {
        input,
        output,
        lineUp,
        scenario,
        isRepeatable: isGiven && (!callsOut || isSpeltOut(output, input, text)),
      },
    ];
  };
  const all = lineUps.flatMap(({ label }) => [
    ...scenarios.flatMap((scenario) => from(label, scenario.standings, scenario)),
    ...laws.flatMap(({ standings }) => from(label, standings)),
  ]);
  const score = ({ input, output, isRepeatable }: Example): number =>
    2 * Number(canonical(input) !== canonical(output)) + Number(isRepeatable);
  return all.sort((left, right) => score(right) - score(left))[0];
}

function isExampleOf(contract: Contract, input: Json): boolean {
  const shown = (value: Json): string => canonical(outside(value, contract.redact) ?? null);
  const wanted = shown(input);
  return contract.examples().some(({ value }) => shown(value) === wanted);
}

/** Whether every value in the output comes from the input or the steps. Any other may be a service's seeded response. */
function isSpeltOut(output: Json, input: Json, steps: string): boolean {
  const known = `${stringifyJson(input)} ${steps} "${VARIES}"`;
  return [...walk(output)].every(
    ([, value]) =>
      Array.isArray(value) || isObject(value) || known.includes(stringifyJson(value).replace(/^"|"$/g, '')),
  );
}

const MOST_LINES = 40;

/** Indented JSON with every digit, and the lines in which it differs from `other`. Long messages lose unchanged lines. */
export function jsonLines(value: Json, other: Json): JsonLine[] {
  const lines = linesOf(value, other, '', '', '');
  if (lines.length <= MOST_LINES) return lines;
  const changed = lines.filter((line) => line.isChanged).slice(0, MOST_LINES);
  const kept: JsonLine[] = [];
  let skipped = 0;
  for (const [index, line] of lines.entries()) {
    if (index >= MOST_LINES / 2 && index < lines.length - 1 && !changed.includes(line)) skipped++;
    else {
      if (skipped > 0)
        kept.push({ text: `  … ${skipped} more ${skipped === 1 ? 'line' : 'lines'}`, isChanged: false });
      kept.push(line);
      skipped = 0;
    }
  }
  return kept;
}

function linesOf(
  value: Json,
  other: Json | undefined,
  margin: string,
  label: string,
  comma: string,
): JsonLine[] {
  const children = members(value);
  if (children.length === 0) {
    const isChanged = other === undefined || canonical(value) !== canonical(other);
    return [{ text: margin + label + stringifyJson(value) + comma, isChanged }];
  }
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  const isChanged = other === undefined;
  return [
    { text: margin + label + open, isChanged },
    ...children.flatMap(([key, child], index) =>
      linesOf(
        child,
        member(other, key),
        `${margin}  `,
        Array.isArray(value) ? '' : `${JSON.stringify(key)}: `,
        index < children.length - 1 ? ',' : '',
      ),
    ),
    { text: margin + close + comma, isChanged },
  ];
}
