// docs/reference/laws.md, and each law as a feature.
import { BUILT_IN_LAWS } from '../../src/laws/catalogue.ts';
import { equivalence } from '../../src/laws/messages/equivalence.ts';
import { lawFeature } from '../../src/report/gherkin/law-feature.ts';
import { page } from './page.ts';

const LAWS = [...BUILT_IN_LAWS, equivalence];

function lawSection(law) {
  const feature = lawFeature(law).replace(/^ {2}/gm, '');
  const params = Object.entries(law.params?.properties ?? {}).map(
    ([key, { description }]) =>
      `- \`${key}\`${law.params.required?.includes(key) ? ' (required)' : ''}: ${description}\n`,
  );
  const listed = params.length > 0 ? `Its parameters:\n\n${params.join('')}\n` : '';
  return `## ${law.name}\n\n${law.about}\n\n${listed}\`\`\`gherkin\n${feature.slice(feature.indexOf('Background:'))}\`\`\`\n`;
}

export const lawsPage = () =>
  page('Laws', [
    '`stagecheck check` judges each law that applies, and gives it one of four [verdicts](commands.md#verdicts). In a feature of\nyour own, write `Then it keeps the "NAME" law`, or the law\'s own sentence. Each law also ships as a feature in `features/laws/`.\n',
    ...LAWS.map(lawSection),
  ]);

export const lawFeatures = () =>
  Object.fromEntries(LAWS.map((law) => [`features/laws/${law.name}.feature`, lawFeature(law)]));
