import type { Contract } from '../../../contract/contract.ts';
import { displayPath } from '../../../contract/files/setup-error.ts';
import { revisionHolding } from '../../../contract/git/other-repository.ts';
import { chainEdges, demandsOn, type GraphMember } from '../../../contract/graphs/graph.ts';
import type { Stage } from '../../../contract/stage.ts';
import { whyUnrunnable } from '../../../contract/subject.ts';
import { type Block, paragraphs, type Text } from '../../../report/html/content.ts';
import type { Model, PipelineSpec } from '../model.ts';
import { drawingOf } from '../rendering/drawing.ts';
import { projectPath } from '../results/fingerprints.ts';
import { consumerSections } from './consumer-section.ts';
import { placesText } from './contract-page.ts';
import { failureList } from './failure-list.ts';
import { flowTable, usageByPointer } from './field-pages.ts';
import type { Links } from './links.ts';
import type { Page } from './page.ts';
import { exampleSection, resultsSection } from './result-blocks.ts';
import { readinessMark } from './verdict-blocks.ts';

const ORDERS = {
  any: 'The stages may run in any order, and any of them may be left out.',
  fixed: 'The stages run in this order.',
};

export function diagramOf(model: Model, { pipeline, contracts }: PipelineSpec, links: Links): Block {
  const stages = contracts.map((contract) => ({
    name: contract.name,
    kind: contract.kind,
    page: links.pathOf(contract),
    services: contract.services.map(({ name }) => name),
    stores: contract.errors?.original !== undefined,
  }));
  const members = membersOf(contracts);
  const isRow = !pipeline.graph && contracts.every(({ inputs, outputs }) => inputs.size + outputs.size === 0);
  // What a scenario states of the last stage of a chain, it states of the chain's end.
  const atEnd = model.consumers.filter(
    ({ sort, owner }) =>
      sort === 'consumer' && (owner === pipeline || (!pipeline.graph && owner === contracts.at(-1))),
  );
  const consumers = atEnd
    .filter(({ name }, at) => atEnd.findIndex((each) => each.name === name) === at)
    .map((consumer) => ({ ...links.toConsumer(consumer), name: consumer.name }));
  const edges = pipeline.graph?.edges ?? chainEdges(members);
  const drawing = isRow
    ? undefined
    : drawingOf(
        members,
        edges,
        consumers.map(({ name }) => name),
      );
  return { diagram: { title: pipeline.name, stages, consumers, drawing } };
}

/** Whether the pipeline can ship, as written and with each swap. */
export function pipelineVerdicts(model: Model, spec: PipelineSpec, links: Links): Block {
  return {
    siteOnly: [
      {
        facts: spec.lineUps.map((each) => [
          `Can it ship ${each.label}?`,
          readinessMark(model, spec, each, links),
        ]),
      },
    ],
  };
}

function membersOf(contracts: Contract[]): GraphMember[] {
  return contracts.map((contract) => ({ name: contract.name, contract }));
}

function edgeTable({ pipeline, contracts }: PipelineSpec): Block[] {
  if (!pipeline.graph) return [];
  const rows = pipeline.graph.edges.map((edge) => [
    { code: edge.name },
    edge.port !== 'errors' ? 'messages' : edge.unwraps ? 'the messages that failed' : 'error records',
    demandsOn(edge, membersOf(contracts))
      .map(([title]) => title)
      .join(', '),
  ]);
  return [
    { heading: 'Edges' },
    { table: 'Edges', layout: 'list', head: ['Edge', 'Carries', 'Held to'], rows },
  ];
}

function runBy({ name, contract, file }: Stage): Text {
  if (revisionHolding(contract.file)) return ['another repository: ', { code: displayPath(contract.file) }];
  return file ? name : '';
}

/** Commits are for the site alone: committed pages would be out of date each time that another team deploys. */
function repositories({ pipeline: { revisions = [] } }: PipelineSpec): Block[] {
  if (revisions.length === 0) return [];
  const table = (columns: number): Block => ({
    table: 'Other repositories',
    layout: 'list',
    head: ['Repository', 'Revision', 'Commit'].slice(0, columns),
    rows: revisions.map(({ repository, ref, commit }) =>
      [repository, ref, commit].slice(0, columns).map((code) => ({ code })),
    ),
  });
  return [{ heading: 'Other repositories' }, { siteOnly: [table(3)], otherwise: [table(2)] }];
}

export function pipelinePage(model: Model, spec: PipelineSpec, links: Links): Page {
  const { pipeline, contracts, lineUps } = spec;
  const unrunnable = lineUps[0] && whyUnrunnable(lineUps[0]);
  const touched = [...usageByPointer(model).values()]
    .map(({ path, uses, needs }) => ({
      path,
      uses: uses.filter(([contract]) => contracts.includes(contract)),
      needs: needs.filter(([{ owner }]) => [pipeline, ...contracts].some((each) => each === owner)),
    }))
    .filter(
      ({ uses, needs }) =>
        needs.some(([, field]) => field) ||
        uses.some(([, { read, written }]) => read === 'all' || written === 'all'),
    );
  return {
    path: links.pathOf(pipeline),
    sort: 'Pipeline',
    title: pipeline.name,
    blocks: [
      ...paragraphs(pipeline.description),
      diagramOf(model, spec, links),
      {
        paragraph: [
          `${pipeline.graph ? 'Messages follow its edges.' : ORDERS[pipeline.order]} Defined in `,
          { code: projectPath(model.root, pipeline.file) },
          '.',
        ],
      },
      ...paragraphs(unrunnable && `Only its contracts are compared: ${unrunnable}.`),
      pipelineVerdicts(model, spec, links),
      failureList(model, links, spec),
      { heading: 'Stages' },
      {
        table: 'Stages',
        layout: 'list',
        head: ['Contract', 'Run by', 'Reads', 'Writes', 'Description'],
        rows: contracts.map((contract, index) => [
          links.to(contract),
          runBy(lineUps[0]?.stages[index] as Stage),
          placesText(contract.reads, links),
          placesText(contract.writes, links),
          contract.description ?? '',
        ]),
      },
      ...edgeTable(spec),
      ...consumerSections(model, pipeline, links),
      ...repositories(spec),
      ...exampleSection(spec, contracts, links),
      { heading: 'Fields in use' },
      ...flowTable(model, touched, links),
      ...resultsSection(model, spec, pipeline.name, contracts, links),
    ],
  };
}
