import type { Scenario } from '../src/gherkin/scenario.ts';
import type { Keyword, StepTraits } from '../src/gherkin/scenario-text.ts';
import { type Phrase, type Sentence, sentencesOf } from '../src/gherkin/sentences.ts';

export interface StepDefinition {
  keyword: Keyword;
  /** Each `example` is the step as a user would write it, with its doc string or table. */
  sentences: (Sentence & { about: string })[];
  takesArgument: boolean;
  traits(...parameters: never[]): StepTraits;
  /** Gets the doc string or table last. May give `'skipped'`, at once or in a promise. */
  run(scenario: Scenario, ...parameters: never[]): unknown;
}

interface Declaration {
  /** What it does, in a sentence. The wordings of its phrases may add to that. */
  about?: string;
  phrases?: Record<string, Phrase<unknown>>;
  traits?: StepTraits | StepDefinition['traits'];
  /** Replaces the example made from the template, where that would read badly. */
  example?: string;
  /** The lines of the example's doc string or table. A step takes one if, and only if, it has these. */
  under?: string[];
}

function definer(keyword: Keyword) {
  return (
    template: string,
    { about, phrases, traits = {}, example, under = [] }: Declaration,
    run: StepDefinition['run'],
  ): StepDefinition => ({
    keyword,
    sentences: sentencesOf(template, phrases).map((sentence) => ({
      ...sentence,
      about: [about ?? [], ...sentence.abouts].flat().join(' '),
      example: [example ?? sentence.example, ...under].join('\n  '),
    })),
    takesArgument: under.length > 0,
    traits: (...parameters) => ({
      acts: keyword === 'When',
      ...(typeof traits === 'function' ? traits(...parameters) : traits),
    }),
    run,
  });
}

export const Given = definer('Given');
export const When = definer('When');
export const Then = definer('Then');

export function docString(...lines: string[]): string[] {
  return ['"""', ...lines, '"""'];
}

export function skip(scenario: Scenario, reason: string | undefined): 'skipped' | undefined {
  if (reason === undefined) return undefined;
  scenario.record({ skipped: reason });
  return 'skipped';
}
