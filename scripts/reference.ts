// The files that are made from the laws and the vocabulary. To write them: npm run reference
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AT_POINTER, paramsSchema } from '../src/contract/promises/known-laws.ts';
import { BUILT_IN_LAWS } from '../src/laws/catalogue.ts';
import { equivalence } from '../src/laws/messages/equivalence.ts';
import { lawFeature } from '../src/report/gherkin/law-feature.ts';
import { VOCABULARY } from '../steps/vocabulary.ts';

const ROOT = join(import.meta.dirname, '..');
const MARK = '<!-- Made by "npm run reference". -->';
const LAWS = [...BUILT_IN_LAWS, equivalence];
const CONTRACT_SCHEMA = 'schemas/contract.schema.json';

function lawSection(law) {
  const feature = lawFeature(law).replace(/^ {2}/gm, '');
  const params = Object.entries(law.params?.properties ?? {}).map(
    ([key, { description }]) =>
      `- \`${key}\`${law.params.required?.includes(key) ? ' (required)' : ''}: ${description}\n`,
  );
  const listed = params.length > 0 ? `Its parameters:\n\n${params.join('')}\n` : '';
  return `## ${law.name}\n\n${law.about}\n\n${listed}\`\`\`gherkin\n${feature.slice(feature.indexOf('Background:'))}\`\`\`\n`;
}

function stepSection([heading, steps]) {
  const examples = steps.map(({ keyword, example, about }) => `# ${about}\n${keyword} ${example}\n`);
  return `## ${heading}\n\n\`\`\`gherkin\n${examples.join('\n')}\`\`\`\n`;
}

/** The contract's schema, with the names and parameters of the laws brought up to date. */
export function contractSchema() {
  const schema = JSON.parse(readFileSync(join(ROOT, CONTRACT_SCHEMA), 'utf8'));
  const promisable = BUILT_IN_LAWS.filter(({ promise }) => promise);
  const summaryOf = ({ about }) => /^.*?\.(?=\s|$)/s.exec(about)[0].replace(/\s+/g, ' ');
  Object.assign(schema.properties.promises.items, {
    examples: promisable.filter(({ params }) => !params?.required).map(({ name }) => name),
    properties: Object.fromEntries(
      promisable.map((law) => [law.name, { description: summaryOf(law), ...paramsSchema(law) }]),
    ),
  });
  schema.properties.waive.propertyNames = {
    examples: BUILT_IN_LAWS.flatMap(({ name, isWaivableAtPointer }) => [
      name,
      ...(isWaivableAtPointer ? [name + AT_POINTER] : []),
    ]),
  };
  return schema;
}

export const PAGES = {
  'docs/laws.md': [
    `${MARK}\n\n# Laws\n`,
    '`stagecheck check` judges each law that applies, and gives it one of four [verdicts](commands.md#verdicts). In a feature of\nyour own, write `Then it keeps the "NAME" law`, or the law\'s own sentence. Each law also ships as a feature in `features/laws/`.\n',
    ...LAWS.map(lawSection),
  ].join('\n'),
  'docs/steps.md': [
    `${MARK}\n\n# Steps\n`,
    '`stagecheck steps [WORD]` prints the same list. [Writing features](features.md) says how they work together.\n',
    ...Object.entries(VOCABULARY).map(stepSection),
  ].join('\n'),
  ...Object.fromEntries(LAWS.map((law) => [`features/laws/${law.name}.feature`, lawFeature(law)])),
};

if (process.argv[1] === import.meta.filename) {
  for (const [path, text] of Object.entries(PAGES)) writeFileSync(join(ROOT, path), text);
  writeFileSync(join(ROOT, CONTRACT_SCHEMA), JSON.stringify(contractSchema(), null, 2));
}
