import { LISTED_STEPS } from '../../../steps/common.ts';
import { VOCABULARY } from '../../../steps/vocabulary.ts';
import { indent } from '../../report/text.ts';

export function listSteps(word = ''): number {
  const sections = Object.entries(word ? VOCABULARY : LISTED_STEPS).flatMap(([heading, steps]) => {
    const matching = steps.filter(({ expression, about }) =>
      `${heading} ${expression} ${about}`.toLowerCase().includes(word.toLowerCase()),
    );
    const lines = matching.flatMap(({ keyword, example, about }) => [
      `# ${about}`,
      ...`${keyword} ${example}`.split('\n'),
      '',
    ]);
    return lines.length === 0 ? [] : [heading, '', ...indent(lines)];
  });
  console.log(sections.length > 0 ? sections.join('\n').trimEnd() : `No step mentions "${word}".`);
  return sections.length > 0 ? 0 : 2;
}
