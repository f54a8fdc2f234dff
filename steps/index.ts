// Registers the vocabulary with Cucumber. It leaves the World and the default timeout as the project has them.

import {
  After,
  AfterAll,
  AfterStep,
  Before,
  BeforeStep,
  DataTable,
  defineStep,
  type IWorld,
} from '@cucumber/cucumber';
import { SetupError } from '../src/contract/files/setup-error.ts';
import { STAGE_API } from '../src/gherkin/api-types.ts';
import { EarlyScenarios } from '../src/gherkin/early/early-scenarios.ts';
import { conclude } from '../src/gherkin/implicit-checks.ts';
import { Scenario } from '../src/gherkin/scenario.ts';
import { ScenarioText } from '../src/gherkin/scenario-text.ts';
import { patternOf } from '../src/gherkin/sentences.ts';
import { HOOK_NAME, type RunSettings } from '../src/gherkin/settings.ts';
import { rootFor } from '../src/gherkin/shared-cache.ts';
import { stageApi } from '../src/gherkin/stage-api.ts';
import type { Argument } from '../src/gherkin/step-arguments.ts';
import { loadPlugins } from '../src/plugins/load.ts';
import { FOUND_MEDIA_TYPE, RECORD_MEDIA_TYPE, remarksIn, type StepRecord } from '../src/report/record.ts';
import { timelinesOf } from '../src/report/timeline-svg.ts';
import { stopResources } from '../src/rig/resources/live-resource.ts';
import { skip } from './define.ts';
import { DEFINITIONS, meaningOf, type ResolvedStep, resolveStep, stepsForEarlyRuns } from './vocabulary.ts';

/** A project's own World need not extend Cucumber's. */
type World = Partial<IWorld<{ stagecheck?: RunSettings }>>;

/** The rig bounds every wait itself, and says what it was waiting for. */
const NO_TIMEOUT = { timeout: -1 };
const scenarios = new WeakMap<World, Scenario>();
const recorded = new WeakMap<World, StepRecord[]>();
/** The scenarios that were performed before Cucumber came to them, and passed. Their steps have nothing left to do. */
const passedEarly = new WeakSet<World>();
const early = new EarlyScenarios(stepsForEarlyRuns(DataTable));

Before({ name: HOOK_NAME, ...NO_TIMEOUT }, async function (this: World, { pickle, gherkinDocument }) {
  const settings = this.parameters?.stagecheck ?? {};
  const records: StepRecord[] = [];
  recorded.set(this, records);
  const scenario = new Scenario(new ScenarioText(pickle, gherkinDocument, meaningOf), settings, (record) => {
    if (record.found) {
      // Plain Cucumber has no report that would show it sooner than the failure itself.
      if (settings.run) this.attach?.(JSON.stringify(record.found), FOUND_MEDIA_TYPE);
      return;
    }
    records.push(record);
    // Cucumber's own reports show logs, and not our records.
    for (const remark of remarksIn(record)) this.log?.(remark);
    for (const { svg, ...about } of timelinesOf(record.faults ?? [])) this.attach?.(svg, about);
  });
  if (settings.run) scenario.record({ run: settings.run });
  scenarios.set(this, scenario);
  Object.defineProperty(this, STAGE_API, { value: stageApi(scenario) });
  await loadPlugins(rootFor(scenario.text.file, settings));
  if ((await early.arriveAt(scenario, settings)) === 'passed') passedEarly.add(this);
});

BeforeStep(function (this: World, { pickleStep }) {
  if (passedEarly.has(this)) return;
  const scenario = scenarios.get(this);
  scenario?.text.begin(pickleStep);
  // Cucumber would only complain of the number of a function's arguments.
  const takesArgument = resolveStep(pickleStep.text)?.definition.takesArgument;
  if (takesArgument === false && pickleStep.argument)
    scenario?.refuse(
      'this step takes no doc string or table',
      'Remove it, or use a step that ends in a colon.',
    );
  if (takesArgument && !pickleStep.argument)
    scenario?.refuse(
      'this step needs a doc string or a table',
      'Put one under it. "stagecheck steps" has an example.',
    );
});

// Redacts what a step threw, the user's own too. Cucumber has no public way to reword an error before its formatters
// get it, so this relies on its reporting the very object that it gives to the hook.
AfterStep(function (this: World, { result }) {
  const scenario = scenarios.get(this);
  if (!scenario || !result || result.exception?.type === 'StageFault') return;
  // Our steps throw nothing else, so Cucumber has caught this from a timer or a socket, such as a plugin's.
  if (result.exception && resolveStep(scenario.text.step?.text ?? '')) result.exception.type = 'SetupError';
  for (const part of [result, result.exception]) redactFailure(scenario, part);
});

After({ name: HOOK_NAME, ...NO_TIMEOUT }, async function (this: World, { result }) {
  const scenario = scenarios.get(this);
  scenario?.text.begin(undefined);
  const rethrow = (error: Error): never => {
    if (scenario && error.name !== 'StageFault') redactFailure(scenario, error);
    throw error;
  };
  try {
    const hasHeld = result?.status === 'PASSED' || (result?.status === 'SKIPPED' && scenario?.waived);
    if (!scenario || !hasHeld || passedEarly.has(this)) return undefined;
    await conclude(scenario).catch(rethrow);
    early.notePass(scenario);
    return skip(scenario, scenario.waived);
  } finally {
    await scenario
      ?.stop()
      .catch(rethrow)
      .finally(() => {
        const records = recorded.get(this) ?? [];
        if (records.length > 0) this.attach?.(JSON.stringify(records), RECORD_MEDIA_TYPE);
      });
  }
});

AfterAll(NO_TIMEOUT, () => early.stop().finally(stopResources));

for (const { sentences, takesArgument } of DEFINITIONS)
  defineStep(patternOf(sentences), NO_TIMEOUT, takesArgument ? runStep : runBareStep);

function redactFailure(
  scenario: Scenario,
  failure: { message?: string; stack?: string; stackTrace?: string } = {},
): void {
  for (const key of ['message', 'stack', 'stackTrace'] as const) {
    const text = failure[key];
    if (text) failure[key] = scenario.hideSecrets(text);
  }
}

async function runStep(this: World, argument: Argument): Promise<unknown> {
  if (passedEarly.has(this)) return undefined;
  const scenario = scenarios.get(this) as Scenario;
  const { definition, parameters } = resolveStep(scenario.text.step?.text ?? '') as ResolvedStep;
  try {
    return await definition.run(scenario, ...parameters, argument as never);
  } catch (error) {
    if (error instanceof SetupError || (error as Error).name === 'StageFault') throw error;
    // A bug in stagecheck must not look like a verdict on the stage.
    throw new SetupError(`stagecheck itself failed: ${(error as Error).stack}`, 'Please report this.');
  }
}

/** Declares no parameter, since Cucumber would take a spare one for a callback. */
function runBareStep(this: World): Promise<unknown> {
  return runStep.call(this, undefined);
}
