// docs/reference/laws.md, and each law as a feature.
import { BUILT_IN_LAWS } from '../../src/laws/catalogue.ts';
import { atomicOutput } from '../../src/laws/jobs/atomic-output.ts';
import { equivalence } from '../../src/laws/messages/equivalence.ts';
import { lawFeature } from '../../src/report/gherkin/law-feature.ts';
import { fenced, page, table } from './page.ts';

const LAWS = [...BUILT_IN_LAWS, equivalence];

const code = (text) => `\`${text}\``;

function whenChecked(law) {
  if (law === equivalence) return 'By `compare`';
  if (law.promise === 'required' || law === atomicOutput) return 'If promised';
  // These two leave out only aggregates and pipelines, which the law's own report explains.
  const conditions = law.applies.flatMap(({ sentence }) =>
    sentence && !/^each output|single stage/.test(sentence) ? [sentence] : [],
  );
  if (conditions.length > 0) return `If ${conditions.at(-1)}`;
  return law.isOfPipelines ? 'On a pipeline' : 'By default';
}

function lawBlocks(law) {
  const params = Object.entries(law.params?.properties ?? {}).map(
    ([key, { description }]) =>
      `- ${code(key)}${law.params.required?.includes(key) ? ' (required)' : ''}: ${description}`,
  );
  return [
    `## ${law.name}`,
    law.about,
    ...(params.length > 0 ? ['Its parameters:', params.join('\n')] : []),
    fenced('gherkin', law.parts.map(({ sentence }) => `Then ${sentence}`).join('\n')),
  ];
}

export const lawsPage = () =>
  page('Laws', [
    'A law is a property that must hold for any messages. `stagecheck check` tests each law that applies, and gives it one of four [verdicts](reports.md#verdicts). Turn on the optional ones under [`promises`](contract.md#promises). Each law is also a step, shown below, and a feature in `features/laws/`.',
    table(
      ['Law', 'In short', 'Checked'],
      LAWS.map((law) => [
        `[${code(law.name)}](#${law.name})`,
        `${law.parts[0].sentence}${law.parts.length > 1 ? ', and so on' : ''}`,
        whenChecked(law),
      ]),
    ),
    ...LAWS.flatMap(lawBlocks),
  ]);

export const lawFeatures = () =>
  Object.fromEntries(LAWS.map((law) => [`features/laws/${law.name}.feature`, lawFeature(law)]));
