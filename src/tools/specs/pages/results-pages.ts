import { describeCommand, type Stage } from '../../../contract/stage.ts';
import { counted } from '../../../core/finding.ts';
import { describeAccepted } from '../../../report/accepted-text.ts';
import {
  type Block,
  joined,
  knownFacts,
  MARKS,
  paragraphs,
  section,
  type Text,
} from '../../../report/html/content.ts';
import { stepsBlock } from '../../../report/html/fault-blocks.ts';
import type { ContractSpec, LineUp, Model, PipelineSpec } from '../model.ts';
import { readinessOf, tally } from '../readiness.ts';
import { ownVerdicts, sharedVerdicts, type Verdict } from '../verdicts.ts';
import type { Links } from './links.ts';
import type { Page } from './page.ts';
import { strengthTable } from './strength-section.ts';
import { guardedShare, isFailure, verdictBlock } from './verdict-blocks.ts';

const HEADLINES = { ready: 'Ready', 'not ready': 'Not ready', unproven: 'Unproven' };

/** A page for each column of the matrices, which explains every verdict in it. They vary by run, so only the site has them. */
export function resultsPages(model: Model, links: Links): Page[] {
  return [...model.contracts, ...model.pipelines].flatMap((spec) =>
    spec.lineUps.map((lineUp) => resultsPage(model, spec, lineUp, links)),
  );
}

export function lineUpName(spec: ContractSpec | PipelineSpec, { label }: LineUp): string {
  return 'contract' in spec ? label : `${spec.pipeline.name}, ${label}`;
}

function resultsPage(model: Model, spec: ContractSpec | PipelineSpec, lineUp: LineUp, links: Links): Page {
  const stage = 'contract' in spec ? (lineUp.stages[0] as Stage) : undefined;
  const { state, reason, fields, oldest } = readinessOf(model, spec, lineUp);
  const own = ownVerdicts(spec, lineUp);
  const shared = stage ? sharedVerdicts(model, stage) : [];
  const entries = (verdicts: Verdict[]): Block[] =>
    verdicts.map((verdict) => entry(model, verdict, own.includes(verdict), links));
  const folded = (verdicts: Verdict[]): Block[] => {
    const standings = verdicts.map(({ standing }) => standing);
    const states = [...new Set(standings.map((each) => each.state))];
    return verdicts.length > 0
      ? [{ fold: tally(standings, ...states).join(', '), blocks: entries(verdicts) }]
      : [];
  };
  const doubts = own.filter(({ standing }) => MARKS[standing.state][1] === 'doubt');
  const notRun = own.filter(({ standing }) => standing.state === 'not run');
  const accepted = own.flatMap(({ standing }) => standing.result?.accepted ?? []);
  return {
    path: links.pathOf(lineUp),
    sort: stage ? 'Stage' : 'Results of a pipeline',
    title: lineUpName(spec, lineUp),
    siteOnly: true,
    blocks: [
      ...paragraphs(stage?.description),
      { verdict: state, title: HEADLINES[state], text: reason },
      {
        layout: 'rows',
        facts: knownFacts([
          'contract' in spec ? ['Contract', links.to(spec.contract)] : ['Pipeline', links.to(spec.pipeline)],
          stage
            ? ['Runs', { code: describeCommand(stage.command) }]
            : ['Stages', joined(lineUp.stages.map(({ name }) => name))],
          ['Oldest result', oldest && { time: oldest }],
          ['Strength', stage && (fields.length > 0 ? guardedShare(fields) : 'not measured')],
          ['Accepted', accepted.length > 0 ? counted(accepted.length, 'finding') : 'nothing'],
        ]),
      },
      ...section('What went wrong', entries([...own, ...shared].filter(isFailure))),
      ...section('Without a verdict', [...entries(doubts), ...folded(notRun)]),
      ...section(
        'Accepted findings',
        accepted.map((each) => ({ paragraph: describeAccepted(each) })),
      ),
      ...section('Unguarded fields', strengthTable([[lineUp.label, fields]])),
      ...section(
        'Nothing wrong',
        folded(own.filter((each) => !isFailure(each) && !doubts.includes(each) && !notRun.includes(each))),
      ),
      ...section('With other stages', folded(shared.filter((each) => !isFailure(each)))),
    ],
  };
}

function entry({ root }: Model, verdict: Verdict, isOwn: boolean, links: Links): Block {
  const { scenario, lineUp } = verdict;
  const stages = lineUp && lineUp.stages.length > 1 ? lineUp.stages.map(({ name }) => name).join(', ') : '';
  const where = !isOwn && stages ? ` (${stages})` : '';
  if (!scenario) {
    const about: Text = { link: 'What this law asks', to: 'laws', anchor: verdict.law };
    const anchor = isOwn ? verdict.law : undefined;
    return verdictBlock(root, verdict, { title: verdict.law + where, anchor, lead: [{ paragraph: about }] });
  }
  const source: Text = { ...links.toScenario(scenario), link: { code: `${scenario.file}:${scenario.line}` } };
  return verdictBlock(root, verdict, {
    title: (scenario.name || 'Scenario') + where,
    anchor: lineUp && links.toVerdict(lineUp, scenario).anchor,
    lead: [{ paragraph: source }, stepsBlock(scenario.steps)],
  });
}
