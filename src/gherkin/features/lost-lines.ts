import { type Dialect, dialects } from '@cucumber/gherkin';
import type { Background, Examples, Feature, Rule, Scenario } from '@cucumber/messages';
import { lookalikeRemedy } from '../../contract/files/suggest.ts';
import { isNearSpelling } from './near-spelling.ts';
import { withFirstRow } from './placeholders.ts';
import type { Problem } from './problem.ts';

type Described = Feature | Rule | Background | Scenario | Examples;

const BULLET = '* ';
const SENTENCE_END = /[.!?。]$/;

/**
 * Gherkin takes any line that it does not know, between a heading and its first step, for a description. This finds the
 * steps and headings that were lost in that way. Prose may well start with "When" or "example:", so a keyword alone
 * proves nothing: a lost step also has a step definition, and a lost heading has a step under it.
 */
export class LostLines {
  private readonly sourceLines: string[];
  private readonly dialect: Dialect;
  /** The file's language and English, since a missing or stray "# language:" line loses the other's keywords. */
  private readonly spoken: Dialect[];

  constructor(
    source: string,
    private readonly language: string,
    private readonly isStep: (text: string) => boolean,
  ) {
    this.sourceLines = source.split('\n').map((line) => line.trim());
    const english = dialects.en as Dialect;
    this.dialect = dialects[language] ?? english;
    this.spoken = [this.dialect, english];
  }

  isOutline({ keyword }: Scenario): boolean {
    return this.dialect.scenarioOutline.includes(keyword) && !this.dialect.scenario.includes(keyword);
  }

  /** The first lost line in a description. Under an empty heading, which is an error anyway, a keyword is evidence enough. */
  find(node: Described, isEmpty: boolean): Problem | undefined {
    const lines = node.description.split('\n').map((line) => line.trim());
    for (const [index, text] of lines.entries()) {
      const next = lines.slice(index + 1).find(Boolean) ?? '';
      const remedy =
        this.headingRemedy(text, next, isEmpty) ?? this.stepRemedy(node, text, !lines[index - 1], isEmpty);
      if (!remedy) continue;
      return {
        what: `Gherkin reads "${text}" as a description, so it does not run`,
        remedy: lookalikeRemedy(text) ?? remedy,
        line: this.sourceLines.indexOf(text, node.location.line) + 1,
      };
    }
    return undefined;
  }

  private headingRemedy(text: string, next: string, isEmpty: boolean): string | undefined {
    const [, written = ''] = /^(.+?)\s*[:：]/.exec(text) ?? [];
    const headings = this.keywords('scenario', 'scenarioOutline', 'background', 'rule');
    const keyword = headings.find((each) => isNearSpelling(each, written));
    const hasStepUnder = () =>
      !SENTENCE_END.test(next) &&
      this.keywords('given', 'when', 'then').some((each) => startsWith(next, each));
    if (!keyword || !(isEmpty || hasStepUnder())) return undefined;
    return this.otherLanguage(keyword) ?? `Start it with exactly "${keyword}:".`;
  }

  private stepRemedy(
    node: Described,
    text: string,
    startsParagraph: boolean,
    isEmpty: boolean,
  ): string | undefined {
    const takesSteps = 'steps' in node;
    // Within a paragraph, "and" is more likely to go on with a sentence.
    const keywords = this.keywords(
      'given',
      'when',
      'then',
      ...(startsParagraph ? (['and', 'but'] as const) : []),
    );
    const keyword = keywords.find((each) => {
      const rest = afterKeyword(text, each);
      if (rest === undefined) return false;
      if (isEmpty && takesSteps && startsWith(text, each)) return true;
      return this.isStep('examples' in node ? withFirstRow(rest, node) : rest);
    });
    if (!keyword) return undefined;
    const remedy = takesSteps
      ? `Start it with exactly "${keyword}".`
      : `Put it under a line that starts with exactly "${this.dialect.scenario.at(-1)}:".`;
    return this.otherLanguage(keyword) ?? `${remedy} If it is prose, reword it.`;
  }

  private otherLanguage(keyword: string): string | undefined {
    if (Object.values(this.dialect).flat().includes(keyword)) return undefined;
    return `"${keyword.trim()}" is no keyword in the language of this file, which is "${this.language}".`;
  }

  /** Longest first, since one keyword may begin with another. */
  private keywords(...kinds: Exclude<keyof Dialect, 'name' | 'native'>[]): string[] {
    return this.spoken.flatMap((dialect) =>
      kinds
        .flatMap((kind) => dialect[kind])
        .filter((keyword) => keyword !== BULLET)
        .sort((left, right) => right.length - left.length),
    );
  }
}

function startsWith(text: string, keyword: string): boolean {
  return text.slice(0, keyword.length).toLowerCase() === keyword.toLowerCase();
}

/** What follows a keyword that may be in the wrong case, misspelt, or followed by a colon or by no space. */
function afterKeyword(text: string, keyword: string): string | undefined {
  const word = keyword.trim();
  const [firstWord = ''] = text.split(/[\s:]/);
  const lengths = [
    isNearSpelling(firstWord, word) && firstWord.length,
    startsWith(text, word) && word.length,
  ];
  const length = Math.max(...lengths.map(Number));
  return length > 0 ? text.slice(length).replace(/^[\s:：]+/, '') : undefined;
}
