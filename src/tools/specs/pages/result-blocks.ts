import type { Contract } from '../../../contract/contract.ts';
import { revisionHolding } from '../../../contract/git/other-repository.ts';
import type { Stage } from '../../../contract/stage.ts';
import { whyUnrunnable } from '../../../contract/subject.ts';
import { formatPointer } from '../../../core/json/pointer.ts';
import { stringifyJson } from '../../../core/json/stringify.ts';
import type { Block, Text } from '../../../report/html/content.ts';
import { chooseExample, jsonLines, VARIES } from '../example.ts';
import type { ContractSpec, Judged, LineUp, Model, PipelineSpec, ScenarioSpec, Standing } from '../model.ts';
import { standingsOf } from '../readiness.ts';
import { lineUpOf } from '../verdicts.ts';
import type { Links } from './links.ts';
import { markOf, readinessMark } from './verdict-blocks.ts';

type Spec = ContractSpec | PipelineSpec;

/** Tables with a column for each line-up and a row for each law or scenario, headed by "Can it ship?". */
export function matrix(model: Model, spec: Spec, name: string, links: Links): Block[] {
  const { lineUps, laws } = spec;
  const lawTable: Block = {
    table: `Laws of ${name}`,
    layout: 'matrix',
    head: ['Law', ...lineUps.map(({ label }) => label)],
    rows: [
      [{ strong: 'Can it ship?' }, ...lineUps.map((lineUp) => readinessMark(model, spec, lineUp, links))],
      ...laws.map(({ law, standings }) => [
        { link: law, to: 'laws', anchor: law },
        ...lineUps.map((each) => markOf(standings.get(each.label) as Standing, links.toVerdict(each, law))),
      ]),
    ],
  };
  const isElsewhere = 'contract' in spec && revisionHolding(spec.contract.file);
  const noStage = isElsewhere ? 'Its stage is in another repository' : 'A stage is still to be written';
  return [
    lineUps.length > 0 ? lawTable : { paragraph: `${noStage}, so no law has been checked.` },
    scenarioTable(model, spec, name, links),
  ];
}

/** A contract's table also has the scenarios that join its stages to others with no pipeline file. */
function scenarioTable({ features }: Model, spec: Spec, name: string, links: Links): Block {
  const stageOf = ({ stages }: LineUp): Stage => stages[0] as Stage;
  const chains = features
    .flatMap(({ scenarios }) => ('contract' in spec ? scenarios : []))
    .filter((each) => !each.subject && spec.lineUps.some((lineUp) => lineUpOf(each, stageOf(lineUp))));
  const labels = [
    ...new Set([
      ...spec.lineUps.map(({ label }) => label),
      ...spec.scenarios.flatMap(({ standings }) => [...standings.keys()]),
    ]),
  ];
  const cell = (scenario: ScenarioSpec, label: string, column: number): Text => {
    const lineUp = spec.lineUps[column];
    const key = scenario.subject ? label : lineUp && lineUpOf(scenario, stageOf(lineUp))?.label;
    const standing = scenario.standings.get(key ?? '');
    if (!standing) return 'does not apply';
    return markOf(standing, lineUp ? links.toVerdict(lineUp, scenario) : links.toScenario(scenario));
  };
  const rows = [...spec.scenarios, ...chains].map((scenario): Text[] => [
    [
      links.toScenario(scenario),
      scenario.subject
        ? ''
        : { note: scenario.lineUps[0]?.stages.map((stage) => stage.name).join(' → ') ?? '' },
    ],
    ...labels.map((label, column) => cell(scenario, label, column)),
  ]);
  if (rows.length === 0) return { paragraph: 'No scenario tests it.' };
  return { table: `Scenarios of ${name}`, layout: 'matrix', head: ['Scenario', ...labels], rows };
}

export function resultsSection(
  model: Model,
  spec: Spec,
  name: string,
  contracts: Contract[],
  links: Links,
): Block[] {
  return [{ heading: 'Laws and scenarios' }, ...matrix(model, spec, name, links), ...waivers(contracts)];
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
