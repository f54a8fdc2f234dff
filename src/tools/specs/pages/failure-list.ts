import type { Stage } from '../../../contract/stage.ts';
import { type Block, section, type Text } from '../../../report/html/content.ts';
import type { ContractSpec, Model, PipelineSpec } from '../model.ts';
import { ownVerdicts, scenarioVerdicts, sharedVerdicts, type Verdict } from '../verdicts.ts';
import type { Links } from './links.ts';
import { lineUpName } from './results-pages.ts';
import { gistOf, isFailure, markOf } from './verdict-blocks.ts';

/** For the top of a page: the failures that count against a contract's stages or a pipeline, or else all failures. */
export function failureList(model: Model, links: Links, about?: ContractSpec | PipelineSpec): Block {
  const specs = about ? [about] : [...model.contracts, ...model.pipelines];
  const scenarios = about?.scenarios ?? model.features.flatMap((feature) => feature.scenarios);
  const stages = about && 'contract' in about ? about.lineUps.map(({ stages }) => stages[0] as Stage) : [];
  const rows = [
    ...specs
      .flatMap((spec) => spec.lineUps.flatMap((each) => ownVerdicts(spec, each)))
      .filter((each) => !each.scenario),
    ...scenarios.flatMap(scenarioVerdicts),
    ...stages.flatMap((stage) => sharedVerdicts(model, stage)),
  ]
    .filter(isFailure)
    .map((verdict) => rowOf(verdict, links));
  const table: Block = {
    table: 'Failures',
    layout: 'list',
    head: ['Law or scenario', 'Run on', 'Result'],
    rows,
  };
  return { siteOnly: section('What went wrong', rows.length > 0 ? [table] : []) };
}

function rowOf(verdict: Verdict, links: Links): Text[] {
  const { standing, lineUp } = verdict;
  const [link, on] = verdict.scenario
    ? [links.toScenario(verdict.scenario), lineUp?.stages.map(({ name }) => name).join(', ') ?? verdict.label]
    : [
        { link: verdict.law, ...links.toVerdict(verdict.lineUp, verdict.law) },
        lineUpName(verdict.spec, verdict.lineUp),
      ];
  return [[link, { note: gistOf(standing) }], on ?? '', markOf(standing, link)];
}
