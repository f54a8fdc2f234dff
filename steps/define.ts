import type { Scenario } from '../src/scenario/scenario.ts';

export interface StepDefinition {
  keyword: 'Given' | 'When' | 'Then';
  expression: string;
  /** What it does, in a sentence. */
  about: string;
  /** The step as a user would write it, with its doc string or table. */
  example: string;
  /** May give `'skipped'`, at once or in a promise. */
  run(scenario: Scenario, ...parameters: never[]): unknown;
}

type Define = (
  expression: string,
  notes: { about: string; example?: string },
  run: StepDefinition['run'],
) => StepDefinition;

function definer(keyword: StepDefinition['keyword']): Define {
  return (expression, { about, example = expression.replace(/\((\w+)\)/g, '$1') }, run) => ({
    keyword,
    expression,
    about,
    example,
    run,
  });
}

export const Given: Define = definer('Given');
export const When: Define = definer('When');
export const Then: Define = definer('Then');

/** An example with a doc string. */
export function withText(step: string, ...lines: string[]): string {
  return [step, ...['"""', ...lines, '"""'].map((line) => `  ${line}`)].join('\n');
}

export function skip(scenario: Scenario, reason: string | undefined): 'skipped' | undefined {
  if (reason === undefined) return undefined;
  scenario.record({ skipped: reason });
  return 'skipped';
}
