import type { ISupportCodeLibrary } from '@cucumber/cucumber/api';
import type { Envelope, GherkinDocument, Pickle, TestCase } from '@cucumber/messages';
import { HOOK_NAME } from '../settings.ts';

/** A scenario that Cucumber is going to run. */
export interface Scheduled {
  pickle: Pickle;
  document: GherkinDocument;
  /** A hook of the user's runs around it or its steps, or a step does not have exactly one definition. */
  needsCucumber: boolean;
}

/** The scenarios of this run, in order. Only `stagecheck test` fills it in, and not in the workers of `--parallel`. */
class Schedule {
  readonly scenarios: Scheduled[] = [];
  private readonly positions = new Map<string, number>();
  private readonly documents = new Map<string | undefined, GherkinDocument>();
  private readonly pickles = new Map<string, Pickle>();
  private readonly ourHooks = new Set<string>();

  add({ gherkinDocument, pickle, hook, testCase }: Envelope, support: ISupportCodeLibrary): void {
    if (gherkinDocument) this.documents.set(gherkinDocument.uri, gherkinDocument);
    if (pickle) this.pickles.set(pickle.id, pickle);
    if (hook?.name === HOOK_NAME) this.ourHooks.add(hook.id);
    if (testCase) this.addCase(testCase, hasUsersStepHooks(support));
  }

  positionOf({ id }: Pickle): number | undefined {
    return this.positions.get(id);
  }

  private addCase({ pickleId, testSteps }: TestCase, hasStepHooks: boolean): void {
    const pickle = this.pickles.get(pickleId) as Pickle;
    const isOurs = testSteps.every(({ hookId, stepDefinitionIds }) =>
      hookId ? this.ourHooks.has(hookId) : stepDefinitionIds?.length === 1,
    );
    this.positions.set(pickleId, this.scenarios.length);
    this.scenarios.push({
      pickle,
      document: this.documents.get(pickle.uri) as GherkinDocument,
      needsCucumber: hasStepHooks || !isOurs,
    });
  }
}

/** Cucumber's messages and types do not show the hooks around steps. One of each kind is ours. */
function hasUsersStepHooks(support: ISupportCodeLibrary): boolean {
  const hooks = support as unknown as Record<string, unknown[]>;
  return ['beforeTestStepHookDefinitions', 'afterTestStepHookDefinitions'].some(
    (kind) => hooks[kind]?.length !== 1,
  );
}

export const schedule = new Schedule();
