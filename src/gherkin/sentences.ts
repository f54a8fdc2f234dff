// A step's template is a Cucumber expression with two additions. A parameter may carry its example, as in {int=2}.
// A parameter may also name a phrase, a choice of wordings, so that one template stands for several sentences.
// Phrases are spelt out here and never registered with Cucumber, so they cannot clash with a team's parameter types.
import { CucumberExpression, ParameterTypeRegistry } from '@cucumber/cucumber-expressions';

/** One way to word a phrase. `value` turns the parameters in `words` into the one argument that the step gets. */
export type Wording<T> = [words: string, value: (...parameters: never[]) => T, about?: string];

export type Phrase<T> = Wording<T>[];

export interface Sentence {
  /** A Cucumber expression that has only the built-in parameter types. */
  expression: string;
  example: string;
  /** The descriptions of the wordings that make up the sentence. */
  abouts: string[];
  regexp: RegExp;
  /** The step's arguments, if the text is this sentence. */
  read(text: string): unknown[] | undefined;
}

const PARAMETER = /\{(\w+)(?:=([^}]*))?\}/g;
const registry = new ParameterTypeRegistry();

export function sentencesOf(template: string, phrases: Record<string, Phrase<unknown>> = {}): Sentence[] {
  const choices = template
    .split(/(\{\w+\})/)
    .map((piece): (Wording<unknown> | [string])[] => phrases[piece.replace(/^\{|\}$/g, '')] ?? [[piece]]);
  return choices
    .reduce<(typeof choices)[number][]>(
      (starts, wordings) => starts.flatMap((start) => wordings.map((wording) => [...start, wording])),
      [[]],
    )
    .map(sentenceOf);
}

function sentenceOf(pieces: (Wording<unknown> | [string])[]): Sentence {
  const template = pieces.map(([words]) => words).join('');
  const compiled = new CucumberExpression(template.replace(PARAMETER, '{$1}'), registry);
  return {
    expression: compiled.source,
    example: exampleOf(template),
    abouts: pieces.flatMap(([, , about]) => about ?? []),
    regexp: compiled.regexp,
    read(text) {
      if (!compiled.regexp.test(text)) return undefined;
      const parameters = compiled.match(text)?.map((parameter) => parameter.getValue(null)) ?? [];
      return pieces.flatMap(([words, value]) => {
        const own = parameters.splice(0, words.match(PARAMETER)?.length ?? 0);
        return value ? [value(...(own as never[]))] : own;
      });
    },
  };
}

/** Optional text such as "(s)" and choices such as "is/are" agree with the number before them. */
function exampleOf(template: string): string {
  let isSingular = false;
  return template.replace(
    /\{(\w+)=([^}]*)\}|\(([^)]*)\)|(\w+)\/(\w+)/g,
    (_, type?: string, value = '', optional?: string, singular = '', plural = '') => {
      if (optional) return isSingular ? '' : optional;
      if (!type) return isSingular ? singular : plural;
      if (type === 'string') return `"${value}"`;
      isSingular = value === '1';
      return value;
    },
  );
}

/** Matches any of the sentences, and captures nothing. */
export function patternOf(sentences: Sentence[]): RegExp {
  const sources = sentences.map(({ regexp }) =>
    regexp.source.slice(1, -1).replace(/\\.|\((?!\?)/g, (token) => (token === '(' ? '(?:' : token)),
  );
  return new RegExp(`^(?:${sources.join('|')})$`);
}
