import type { Law, Part } from '../../engine/law.ts';
import { indent } from '../text.ts';
import { keyworded, quoted } from './gherkin-text.ts';

const UNDER_TEST = [['the stage under test']];

/** Overrides for the title and the steps of a law's feature. */
export interface Casting {
  /** Added to its title. */
  name?: string;
  /** The steps that say what is tested, a list of lines each. */
  given?: string[][];
  sends?(part: Part): string[];
}

/** A law as Gherkin. Running it comes to the same as `check` does. */
export function lawFeature(
  law: Law,
  { name, given = UNDER_TEST, sends = sentencesOf }: Casting = {},
): string {
  const asked = (conditions: Law['applies']): string[][] =>
    conditions.flatMap(({ sentence }) => (sentence ? [[sentence]] : []));
  const promise = law.promise === 'required' ? [[`its contract promises ${quoted(law.name)}`]] : [];
  const scenarios = law.parts.flatMap((part) => [
    '',
    `Scenario: ${part.title}`,
    ...indent([
      ...keyworded('Given', asked(part.applies)),
      ...keyworded(
        'When',
        sends(part).map((sentence) => [sentence]),
      ),
      `Then ${part.sentence}`,
    ]),
  ]);
  const background = indent(keyworded('Given', [...given, ...promise, ...asked(law.applies)]));
  const body = indent([...law.about.split('\n'), '', 'Background:', ...background, ...scenarios]);
  const title = name ? `${law.name} (${name.replace(/\s+/g, ' ')})` : law.name;
  return [`@law-${law.name}`, `Feature: ${title}`, ...body, ''].join('\n');
}

function sentencesOf({ sends }: Part): string[] {
  return sends.map(({ sentence }) => sentence);
}
