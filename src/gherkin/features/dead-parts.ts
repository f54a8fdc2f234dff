import type { Background, Examples, Feature, GherkinDocument, Rule, Scenario } from '@cucumber/messages';
import { SetupError } from '../../contract/files/setup-error.ts';
import { LostLines } from './lost-lines.ts';
import { misspeltPlaceholder } from './placeholders.ts';
import type { Problem } from './problem.ts';
import type { Candidate } from './scenario-filter.ts';

/** Something in a feature that is valid Gherkin, and yet does not run, or not as it reads. */
export interface DeadPart {
  error: SetupError;
  /** The feature, rule or scenario that contains the part. The error applies only to runs that select some of the owner. */
  owner: Candidate;
  /** The line of the last scenario in the owner. */
  lastLine: number;
}

const REMEDY =
  'Add some, or remove it. To keep it for later, tag it and leave the tag out, as in --tags "not @wip".';

export function findDeadParts(
  { uri: file = '', feature }: GherkinDocument,
  source: string,
  isStep: (text: string) => boolean,
): DeadPart[] {
  if (!feature) {
    const error = new SetupError('this file has no feature', 'Write one, or remove the file.', {
      file,
      line: 1,
    });
    return [{ error, owner: { file, name: '', tags: [], lines: [1] }, lastLine: 1 }];
  }
  const lostLines = new LostLines(source, feature.language, isStep);

  function visit(node: Feature | Rule | Scenario, inherited: string[]): DeadPart[] {
    const tags = [...inherited, ...node.tags.map(({ name }) => name)];
    const isScenario = 'steps' in node;
    const problem = isScenario ? scenarioProblem(node, lostLines) : containerProblem(node, lostLines);
    const inner = isScenario ? [] : childrenOf(node).flatMap((child) => visit(child, tags));
    if (!problem) return inner;
    // Examples may have tags of their own, by which they alone are selected.
    const ownTags = problem.examples?.tags.map(({ name }) => name) ?? [];
    return [
      {
        error: new SetupError(problem.what, problem.remedy, { file, line: problem.line }),
        owner: { file, name: node.name, tags: [...tags, ...ownTags], lines: [node.location.line] },
        lastLine: problem.examples ? 0 : lastLineOf(node),
      },
      ...inner,
    ];
  }
  return visit(feature, []);
}

function containerProblem(node: Feature | Rule, lostLines: LostLines): Problem | undefined {
  const backgrounds: Background[] = node.children.flatMap(({ background }) => background ?? []);
  const isEmpty = childrenOf(node).length === 0;
  return (
    lostLines.find(node, isEmpty) ??
    backgrounds.map((background) => lostLines.find(background, false)).find(Boolean) ??
    (isEmpty ? lacks(node, 'scenarios') : undefined)
  );
}

function scenarioProblem(scenario: Scenario, lostLines: LostLines): Problem | undefined {
  const { steps, examples } = scenario;
  const rowless = examples.find(({ tableBody }) => tableBody.length === 0);
  return (
    lostLines.find(scenario, steps.length === 0) ??
    (steps.length === 0 ? lacks(scenario, 'steps') : undefined) ??
    examples.map((each) => lostLines.find(each, false)).find(Boolean) ??
    (rowless && { ...lacks(rowless, 'rows'), examples: rowless }) ??
    (examples.length > 0 || lostLines.isOutline(scenario) ? misspeltPlaceholder(scenario) : undefined)
  );
}

function lacks({ keyword, name, location }: Feature | Rule | Scenario | Examples, parts: string): Problem {
  const what = `"${`${keyword}: ${name}`.trim()}" has no ${parts}, so nothing in it runs`;
  return { what, remedy: REMEDY, line: location.line };
}

function childrenOf({ children }: Feature | Rule): (Rule | Scenario)[] {
  return children.flatMap(
    (child): Rule | Scenario | [] => child.scenario ?? (('rule' in child && child.rule) || []),
  );
}

function lastLineOf(node: Feature | Rule | Scenario): number {
  const last = 'steps' in node ? undefined : childrenOf(node).at(-1);
  return last ? lastLineOf(last) : node.location.line;
}
