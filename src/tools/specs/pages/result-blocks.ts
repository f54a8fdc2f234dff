import type { Contract } from '../../../contract/contract.ts';
import { revisionHolding } from '../../../contract/git/other-repository.ts';
import { whyUnrunnable } from '../../../contract/subject.ts';
import { formatPointer } from '../../../core/json/pointer.ts';
import { stringifyJson } from '../../../core/json/stringify.ts';
import { chooseExample, jsonLines, VARIES } from '../example.ts';
import type { ContractSpec, Judged, LineUp, Model, Standing, Standings } from '../model.ts';
import { readinessOf, standingsOf } from '../readiness.ts';
import type { Links } from './links.ts';
import type { Block, Span, Text } from './page.ts';

export function markOf({ state, reason }: Standing): Span {
  return { mark: state, reason, isOpen: state === 'not run' };
}

export function readinessMark(model: Model, judged: Judged, lineUp: LineUp): Span {
  const { state, reason, isComplete } = readinessOf(model, judged, lineUp);
  return { mark: state, reason, isOpen: !isComplete };
}

/** Tables with a column for each line-up and a row for each law or scenario, headed by "Can it ship?". */
export function matrix(model: Model, judged: Judged | ContractSpec, name: string, links: Links): Block[] {
  const { lineUps, laws, scenarios } = judged;
  const labels = [
    ...new Set([
      ...lineUps.map(({ label }) => label),
      ...scenarios.flatMap(({ standings }) => [...standings.keys()]),
    ]),
  ];
  const cells = (standings: Standings, columns: string[]): Text[] =>
    columns.map((label) =>
      standings.has(label) ? markOf(standings.get(label) as Standing) : 'does not apply',
    );
  const own = labels.slice(0, lineUps.length);
  const lawTable: Block = {
    table: `Laws of ${name}`,
    layout: 'matrix',
    head: ['Law', ...own],
    rows: [
      [{ strong: 'Can it ship?' }, ...lineUps.map((lineUp) => readinessMark(model, judged, lineUp))],
      ...laws.map(({ law, standings }) => [{ link: law, to: 'laws', anchor: law }, ...cells(standings, own)]),
    ],
  };
  const scenarioTable: Block = {
    table: `Scenarios of ${name}`,
    layout: 'matrix',
    head: ['Scenario', ...labels],
    rows: scenarios.map((scenario) => [links.toScenario(scenario), ...cells(scenario.standings, labels)]),
  };
  const isElsewhere = 'contract' in judged && revisionHolding(judged.contract.file);
  const noStage = isElsewhere ? 'Its stage is in another repository' : 'A stage is still to be written';
  return [
    lineUps.length > 0 ? lawTable : { paragraph: `${noStage}, so no law has been checked.` },
    scenarios.length > 0 ? scenarioTable : { paragraph: 'No scenario tests it.' },
  ];
}

export function failures(title: string, standings: Standings): Block[] {
  return [...standings].flatMap(([label, { result }]): Block[] =>
    result?.detail
      ? [
          {
            siteOnly: [
              { paragraph: { strong: `${title} on ${label}` } },
              { log: result.detail },
              ...(result.timelines ?? []).map((timeline) => ({ timeline, caption: timeline.caption })),
            ],
          },
        ]
      : [],
  );
}

export function resultsSection(
  model: Model,
  judged: Judged,
  name: string,
  contracts: Contract[],
  links: Links,
): Block[] {
  const wrong = [
    ...judged.laws.flatMap(({ law, standings }) => failures(law, standings)),
    ...judged.scenarios.flatMap((scenario) => failures(scenario.name, scenario.standings)),
  ];
  return [
    { heading: 'Laws and scenarios' },
    ...matrix(model, judged, name, links),
    ...waivers(contracts),
    ...(wrong.length > 0 ? [{ siteOnly: [{ heading: 'What went wrong' }, ...wrong] }] : []),
  ];
}

export function waivers(contracts: Contract[]): Block[] {
  const rows = [...new Set(contracts)].flatMap((contract) =>
    contract.waivers.map(({ name, at, reason }): Text[] => [
      [name, at ? [' at ', { code: formatPointer(at) }] : ''],
      contract.name,
      reason,
    ]),
  );
  return rows.length > 0
    ? [{ table: 'Waivers', layout: 'list', head: ['Waived', 'By', 'Reason'], rows }]
    : [];
}

export function exampleSection(judged: Judged, contracts: Contract[], links: Links): Block[] {
  const [first] = judged.lineUps;
  if (!first || whyUnrunnable(first)) return [];
  const example = chooseExample(judged, contracts);
  const isOpen =
    example?.lineUp !== first.label
      ? judged.lineUps.some((lineUp) => hasGaps(judged, lineUp))
      : hasGaps(judged, first);
  const section = (blocks: Block[]): Block[] => [
    { heading: 'Before and after' },
    { fromResults: blocks, isOpen },
  ];
  const none: Block = {
    paragraph: 'No current run has recorded a message that comes out the same every time.',
  };
  if (!example) {
    const hint: Block = {
      paragraph: [
        'No current run has recorded a message. Run ',
        { code: 'stagecheck test' },
        ' or ',
        { code: 'stagecheck check' },
        '.',
      ],
    };
    return section([{ siteOnly: [hint], otherwise: [none] }]);
  }
  const { input, output, scenario, lineUp, isRepeatable } = example;
  const masked = stringifyJson(output).includes(VARIES) ? ` A volatile value shows as "${VARIES}".` : '';
  const blocks: Block[] = [
    {
      paragraph: [
        'A real message, from ',
        scenario ? ['the scenario ', links.toScenario(scenario)] : 'a check of the laws',
        `${lineUp === first.label ? '' : ` (${lineUp})`}.${masked}`,
      ],
    },
    { before: jsonLines(input, output), after: jsonLines(output, input) },
  ];
  return section(isRepeatable ? blocks : [{ siteOnly: blocks, otherwise: [none] }]);
}

function hasGaps(judged: Judged, lineUp: LineUp): boolean {
  return standingsOf(judged, lineUp).some(({ state }) => state === 'not run');
}
