import { resolve } from 'node:path';
import { firstFaults } from '../../../core/fault.ts';
import { descriptionLines, faultDescription } from '../../../report/fault-text.ts';
import type { ScenarioResult, Status } from '../../../report/results.ts';
import { clip } from '../../../report/text.ts';
import { Fingerprints, projectPath } from './fingerprints.ts';
import { addToStore, isSavedResult, type SavedResult } from './result-store.ts';
import { within } from './source-files.ts';
import { stepFilesIn } from './step-files.ts';

const WORST_FIRST: Status[] = ['failed', 'error', 'passed', 'skipped'];
const MISSING_TOOL = / needs .*, which is not installed/;
const LONGEST_EXAMPLE = 100_000;

/** Adds a run's results to those of earlier runs. Whatever goes wrong here, the run keeps its verdict. */
export function saveResults(root: string, scenarios: ScenarioResult[]): SavedResult[] {
  return save(root, () => {
    const fingerprints = new Fingerprints(root, performance.timeOrigin);
    const ownSteps = stepFilesIn(root).map((file) => projectPath(root, file));
    return groups(scenarios).flatMap((group) => toSaved(root, group, fingerprints, ownSteps));
  });
}

/** Adds what shards saved on their own machines. Where two judged one law, a failure counts. */
export function saveResultsOfShards(root: string, saved: unknown[]): void {
  const at = new Date().toISOString();
  const rank = ({ status }: SavedResult): number => WORST_FIRST.indexOf(status);
  // Of results that are equally new, the store keeps the last.
  save(root, () =>
    (saved as SavedResult[])
      .filter(isSavedResult)
      .map((result) => ({ ...result, at }))
      .sort((a, b) => rank(b) - rank(a)),
  );
}

function save(root: string, results: () => SavedResult[]): SavedResult[] {
  try {
    const fresh = results();
    if (fresh.length > 0) addToStore(root, fresh);
    return fresh;
  } catch (error) {
    console.error(`Could not save the results for "stagecheck docs": ${(error as Error).message}`);
    return [];
  }
}

interface Group {
  law?: string;
  scenarios: ScenarioResult[];
}

/** The scenarios of one law on one subject make one result. Any other scenario makes its own. */
function groups(scenarios: ScenarioResult[]): Group[] {
  const byKey = new Map<unknown, Group>();
  // Do not save a skip for a missing toolchain: it is a fact about this machine, not about the stage.
  for (const scenario of scenarios.filter(({ skipped = '' }) => !MISSING_TOOL.test(skipped))) {
    const key = scenario.law ?? scenario;
    const group = byKey.get(key) ?? { law: scenario.law?.law, scenarios: [] };
    byKey.set(key, group).get(key)?.scenarios.push(scenario);
  }
  return [...byKey.values()];
}

function toSaved(
  root: string,
  { law, scenarios }: Group,
  fingerprints: Fingerprints,
  ownSteps: string[],
): SavedResult[] {
  const first = scenarios[0] as ScenarioResult;
  const { subject, steps } = first;
  const file = resolve(first.file);
  const stages =
    subject?.stages.flatMap((stage) => (stage.file ? [projectPath(root, stage.file)] : [])) ?? [];
  if (law ? stages.length === 0 && !subject?.isPipeline : !within(file, root)) return [];

  const hasOwnFile =
    subject && (subject.isPipeline || stages.length === 0) && resolve(subject.contractFile) !== file;
  const definedBy = hasOwnFile ? projectPath(root, subject.contractFile) : undefined;
  const status = WORST_FIRST.find((each) => scenarios.some((scenario) => scenario.status === each)) as Status;
  const worst = scenarios.find((scenario) => scenario.status === status) as ScenarioResult;
  const gaps = scenarios
    .filter((each) => each.status === 'skipped')
    .map((each) => `${each.name}: ${each.skipped}`);
  const faults = firstFaults(scenarios.flatMap((each) => each.faults));
  const descriptions = faults.map((fault) => faultDescription(fault));
  const example = scenarios.map((each) => each.example).find(Boolean);
  const timelines = faults.flatMap(({ summary, timeline }) =>
    timeline ? [{ ...timeline, caption: clip(summary) }] : [],
  );
  const stepFiles = law ? undefined : first.run?.stepFiles;
  const imports = (stepFiles ?? []).filter((each) => !ownSteps.includes(each));
  const { failedStep } = worst;
  return [
    {
      ...(law ? { name: law } : { feature: projectPath(root, file), line: first.line, name: first.name }),
      stages,
      definedBy,
      stepFiles,
      basis: {
        ...fingerprints.subject(stages, definedBy),
        scenario: law ? fingerprints.law(law) : fingerprints.scenario({ file, steps }),
        steps: law ? undefined : fingerprints.steps(stepFiles),
      },
      status,
      reason: status === 'skipped' ? worst.skipped : gaps.join('; ') || undefined,
      isUnknown: worst.isUnknown,
      detail: descriptions.map((each) => descriptionLines(each).join('\n')).join('\n\n') || messageOf(worst),
      faults: faults.length > 0 ? descriptions : undefined,
      failedStep: failedStep && `${failedStep.keyword} ${failedStep.text}`,
      options: first.run && [...imports.flatMap((each) => ['--import', each]), ...first.run.words],
      cases: first.law?.cases,
      accepted: first.accepted?.length ? first.accepted : undefined,
      timelines: timelines.length > 0 ? timelines : undefined,
      example:
        example && example.input.length + example.output.length <= LONGEST_EXAMPLE ? example : undefined,
      strength: first.strength?.length ? first.strength : undefined,
      at: new Date().toISOString(),
    },
  ];
}

function messageOf({ status, message = '', isUndefined, failedStep }: ScenarioResult): string | undefined {
  if (status === 'passed' || status === 'skipped') return undefined;
  return isUndefined ? `There is no step "${failedStep?.text}".` : clip(message, 2000);
}
