import { revisionHolding } from '../../../contract/git/other-repository.ts';
import { allLaws } from '../../../laws/catalogue.ts';
import {
  type Block,
  joined,
  paragraphs,
  type StatusMark,
  section,
  type Text,
} from '../../../report/html/content.ts';
import { stepsBlock } from '../../../report/html/fault-blocks.ts';
import type { ContractSpec, FeatureSpec, Model, PipelineSpec } from '../model.ts';
import { scenarioVerdicts } from '../verdicts.ts';
import { consumerSections } from './consumer-section.ts';
import { contractPage } from './contract-page.ts';
import { failureList } from './failure-list.ts';
import { fieldPages } from './field-pages.ts';
import { type Links, linksFor } from './links.ts';
import { HOME, type Page } from './page.ts';
import { diagramOf, pipelinePage, pipelineVerdicts } from './pipeline-page.ts';
import { matrix, waivers } from './result-blocks.ts';
import { lineUpName, resultsPages } from './results-pages.ts';
import { markOf, readinessMark, verdictBlock } from './verdict-blocks.ts';

const MEANINGS: [StatusMark, string][] = [
  ['ready', 'Every law and scenario that applies has a current result, and none is broken.'],
  ['not ready', 'A law is broken, or a scenario that runs it fails, alone or with other stages.'],
  [
    'unproven',
    'Nothing is known to be broken, but some results are missing, stale, unknown or in error, or neither the contract nor a scenario guards most of what the stage writes.',
  ],
  ['stale', 'The contract, the stage or the scenario has changed since the last run.'],
  ['unknown', 'The law applies, and the run could not tell whether it holds.'],
  ['error', 'The run reached no verdict: the stage could not start, say.'],
  ['skipped', 'It has no meaning here.'],
  ['waived', 'The contract sets it aside, and says why.'],
  ['not run', 'No result was saved.'],
];

/** Every page of the specification. The Markdown and the site are both rendered from these. */
export function pagesOf(model: Model): Page[] {
  const links = linksFor(model);
  return [
    homePage(model, links),
    matrixPage(model, links),
    lawsPage(model, links),
    ...model.pipelines.map((spec) => pipelinePage(model, spec, links)),
    ...model.contracts.map((spec) => contractPage(model, spec, links)),
    ...model.features.map((feature) => featurePage(model, feature, links)),
    ...resultsPages(model, links),
    ...fieldPages(model, links),
  ];
}

function homePage(model: Model, links: Links): Page {
  const table = (name: string, head: string[], rows: Text[][]): Block[] =>
    section(name, rows.length > 0 ? [{ table: name, layout: 'list', head, rows }] : []);
  return {
    path: HOME,
    title: 'Specification',
    blocks: [
      { paragraph: 'What each stage promises, and whether it kept its promises when it last ran.' },
      failureList(model, links),
      ...section(
        'Pipelines',
        model.pipelines.flatMap((spec) => [
          {
            paragraph: [
              links.to(spec.pipeline),
              spec.pipeline.description ? `: ${spec.pipeline.description}` : '',
            ],
          },
          diagramOf(model, spec, links),
          pipelineVerdicts(model, spec, links),
        ]),
      ),
      ...section('Contracts', [verdicts(model, links)]),
      ...table(
        'Features',
        ['Feature', 'Tests', 'Scenarios'],
        model.features.map((feature) => [
          links.to(feature),
          subjects(feature, links),
          String(feature.scenarios.length),
        ]),
      ),
    ],
  };
}

function verdicts(model: Model, links: Links): Block {
  const rows = model.contracts.flatMap((spec): Text[][] => {
    const { contract, lineUps } = spec;
    const about = (isFirst: boolean): Text => [
      links.to(contract),
      isFirst && contract.description ? { note: contract.description } : '',
    ];
    if (lineUps.length === 0)
      return [[revisionHolding(contract.file) ? 'in another repository' : 'none yet', '', about(true)]];
    return lineUps.map((lineUp, index) => [
      { link: lineUp.label, to: links.pathOf(lineUp) },
      readinessMark(model, spec, lineUp, links),
      about(index === 0),
    ]);
  });
  return { table: 'Verdicts', layout: 'list', head: ['Stage', 'Can it ship?', 'Contract'], rows };
}

function matrixPage(model: Model, links: Links): Page {
  const part = (name: string, heading: string, judged: ContractSpec | PipelineSpec): Block[] => [
    { heading },
    ...matrix(model, judged, name, links),
  ];
  return {
    path: 'matrix',
    title: 'Can it ship?',
    blocks: [
      {
        paragraph: [
          'Each implementation against the laws and the scenarios of its contract. ',
          { link: 'What the marks mean', to: 'matrix', anchor: 'marks' },
          '.',
        ],
      },
      verdicts(model, links),
      ...model.contracts.flatMap((spec) => [
        ...part(spec.contract.name, spec.contract.name, spec),
        ...waivers([spec.contract]),
      ]),
      ...model.pipelines.flatMap((spec) => part(spec.pipeline.name, `${spec.pipeline.name} pipeline`, spec)),
      { heading: 'What the marks mean', anchor: 'marks' },
      {
        table: 'Marks',
        layout: 'list',
        head: ['Mark', 'Meaning'],
        rows: MEANINGS.map(([mark, meaning]) => [{ mark }, meaning]),
      },
    ],
  };
}

function lawsPage({ contracts, pipelines }: Model, links: Links): Page {
  const verdictsOn = (name: string): [string, Text][] =>
    [...contracts, ...pipelines].flatMap((spec) => {
      const { standings } = spec.laws.find(({ law }) => law === name) ?? {};
      return spec.lineUps.flatMap((lineUp): [string, Text][] => {
        const standing = standings?.get(lineUp.label);
        if (!standing || standing.state === 'not run') return [];
        return [[lineUpName(spec, lineUp), markOf(standing, links.toVerdict(lineUp, name))]];
      });
    });
  // These texts are our own, so their backticks do mean code.
  const withCode = (text: string): Text =>
    text.split('`').map((part, index) => (index % 2 ? { code: part } : part));
  return {
    path: 'laws',
    title: 'Laws',
    blocks: [
      { paragraph: withCode('What `stagecheck check` asks of every stage to which it applies.') },
      ...allLaws().flatMap(({ name, about }) => [
        { heading: name, anchor: name, sort: 'Law' },
        { paragraph: withCode((about.split('\n\n')[0] as string).replace(/\s+/g, ' ')) },
        { siteOnly: [{ facts: verdictsOn(name) }] },
      ]),
    ],
  };
}

function featurePage(model: Model, feature: FeatureSpec, links: Links): Page {
  return {
    path: links.pathOf(feature),
    sort: 'Feature',
    title: feature.name,
    blocks: [
      ...paragraphs(feature.description),
      {
        facts: [
          ['Tests', subjects(feature, links)],
          ['Defined in', { code: feature.file }],
        ],
      },
      ...feature.scenarios.flatMap((scenario): Block[] => [
        { heading: scenario.name || 'Scenario', anchor: links.toScenario(scenario).anchor, sort: 'Scenario' },
        ...paragraphs(scenario.description),
        stepsBlock(scenario.steps),
        {
          siteOnly: scenarioVerdicts(scenario).map((each) =>
            verdictBlock(model.root, each, { title: each.label }),
          ),
          otherwise: [
            { facts: [...scenario.standings].map(([label, standing]) => [label, markOf(standing)]) },
          ],
        },
      ]),
      ...consumerSections(model, feature, links),
    ],
  };
}

function subjects({ scenarios }: FeatureSpec, links: Links): Text {
  const tested = scenarios.flatMap(
    ({ subject, lineUps }) => subject ?? lineUps[0]?.stages.map(({ contract }) => contract) ?? [],
  );
  const all = [...new Set(tested)];
  return all.length > 0 ? joined(all.map(links.to)) : 'stages of its own choosing';
}
