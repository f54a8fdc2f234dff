import { type Stage, shellWords } from '../../contract/stage.ts';
import type { ContractSpec, LineUp, Model, PipelineSpec, ScenarioSpec, Standing } from './model.ts';
import { projectPath } from './results/fingerprints.ts';

/** The standing of one law or scenario on one line-up, with what it is about. */
export type Verdict = { standing: Standing } & (
  | { law: string; spec: ContractSpec | PipelineSpec; lineUp: LineUp; scenario?: undefined }
  | { scenario: ScenarioSpec; lineUp?: LineUp; label?: string }
);

/** A scenario's verdicts on all that it ran, each with a label. */
export function scenarioVerdicts(scenario: ScenarioSpec): (Verdict & { label: string })[] {
  const { standings, lineUps, otherRuns } = scenario;
  const ofColumns = [...standings].map(([label, standing], at) => ({
    scenario,
    label,
    standing,
    lineUp: lineUps[at],
  }));
  const isShown = ({ result }: Standing): boolean =>
    ofColumns.some(({ standing }) => standing.result === result);
  return [
    ...ofColumns,
    ...otherRuns
      .filter((standing) => !isShown(standing))
      .map((standing) => ({
        scenario,
        standing,
        label: standing.result?.stages.join(', ') || 'its own stage',
      })),
  ];
}

/** The verdicts in one column of a contract's or a pipeline's matrix. */
export function ownVerdicts(spec: ContractSpec | PipelineSpec, lineUp: LineUp): Verdict[] {
  return [
    ...spec.laws.map(({ law, standings }) => ({ law, spec, standing: standings.get(lineUp.label) })),
    ...spec.scenarios.map((scenario) => ({ scenario, standing: scenario.standings.get(lineUp.label) })),
  ].flatMap(({ standing, ...about }) => (standing ? { ...about, standing, lineUp } : []));
}

/**
 * The verdicts that count against a stage, though they are not on its contract alone. A scenario counts against every
 * stage that it ran, or where one was swapped in, against that one. A pipeline's law counts only against a stage whose
 * swapping in breaks it.
 */
export function sharedVerdicts({ root, pipelines, features }: Model, stage: Stage): Verdict[] {
  const ofLaws = pipelines.flatMap((spec) => {
    const lineUp = spec.lineUps.find(({ swapped }) => swapped === stage);
    return spec.laws.flatMap(({ law, standings }) => {
      const [usual] = standings.values();
      const standing = lineUp && standings.get(lineUp.label);
      return lineUp && standing && usual?.state !== 'broken' ? { law, spec, lineUp, standing } : [];
    });
  });
  const file = projectPath(root, stage.file ?? '');
  const ofScenarios = features
    .flatMap(({ scenarios }) => scenarios)
    .flatMap((scenario): Verdict[] => {
      const lineUp = scenario.subject === stage.contract ? undefined : lineUpOf(scenario, stage);
      return [
        ...(lineUp ? [{ scenario, lineUp, standing: scenario.standings.get(lineUp.label) as Standing }] : []),
        ...scenario.otherRuns
          .filter(({ result }) => result?.stages.includes(file))
          .map((standing) => ({ scenario, standing })),
      ];
    });
  return [...ofLaws, ...ofScenarios];
}

/** The line-up of a scenario whose result counts against this stage. */
export function lineUpOf({ lineUps }: ScenarioSpec, stage: Stage): LineUp | undefined {
  return lineUps.find(({ swapped, stages }) => (swapped ? swapped === stage : stages.includes(stage)));
}

/** The command, for the project's folder, that repeats a verdict, or gets one where there is none yet. */
export function repeatCommand(root: string, verdict: Verdict): string {
  const { standing, lineUp } = verdict;
  const saved = standing.result ?? standing.outdated;
  const swap = (stage?: Stage): string[] =>
    stage ? ['--stage', `${stage.contract.name}=${stage.name}`] : [];
  if (verdict.scenario) {
    const { file, line, subject, lineUps } = verdict.scenario;
    const [stage] = lineUp?.stages ?? [];
    const isChoice = subject === stage?.contract && lineUps.length > 1 && stage?.name !== subject?.name;
    const options = saved?.options ?? swap(isChoice ? stage : lineUp?.swapped);
    return shellWords(['stagecheck', 'test', `${file}:${line}`, ...options]);
  }
  const { law, spec } = verdict;
  const subject =
    'pipeline' in spec ? projectPath(root, spec.pipeline.file) : (verdict.lineUp.stages[0] as Stage).name;
  return shellWords([
    'stagecheck',
    'check',
    subject,
    '--law',
    law,
    ...(saved?.options ?? swap(lineUp?.swapped)),
  ]);
}
