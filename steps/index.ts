// Registers the vocabulary with Cucumber. It leaves the World and the default timeout as the project has them.

import { After, AfterStep, Before, BeforeStep, defineStep, type IWorld } from '@cucumber/cucumber';
import { SetupError } from '../src/files/setup-error.ts';
import { loadPlugins } from '../src/plugins/load.ts';
import { RECORD_MEDIA_TYPE, remarksIn, type StepRecord } from '../src/report/record.ts';
import { timelinesOf } from '../src/report/timeline-svg.ts';
import { STAGE_API } from '../src/scenario/api-types.ts';
import { Scenario } from '../src/scenario/scenario.ts';
import type { RunSettings } from '../src/scenario/settings.ts';
import { stageApi } from '../src/scenario/stage-api.ts';
import { Story } from '../src/scenario/story.ts';
import { conclude } from '../src/scenario/vetting.ts';
import { rootFor } from '../src/scenario/workbench.ts';
import { type StepDefinition, skip } from './define.ts';
import { VOCABULARY } from './vocabulary.ts';

/** A project's own World need not extend Cucumber's. */
type World = Partial<IWorld<{ stagecheck?: RunSettings }>>;

const HOOK_NAME = 'stagecheck';
/** The rig bounds every wait itself, and says what it was waiting for. */
const NO_TIMEOUT = { timeout: -1 };
const scenarios = new WeakMap<World, Scenario>();
const recorded = new WeakMap<World, StepRecord[]>();

Before({ name: HOOK_NAME, ...NO_TIMEOUT }, async function (this: World, { pickle, gherkinDocument }) {
  const settings = this.parameters?.stagecheck ?? {};
  const records: StepRecord[] = [];
  recorded.set(this, records);
  const scenario = new Scenario(new Story(pickle, gherkinDocument), settings, (record) => {
    records.push(record);
    // Cucumber's own reports show logs, and not our records.
    for (const remark of remarksIn(record)) this.log?.(remark);
    for (const { svg, ...about } of timelinesOf(record.faults ?? [])) this.attach?.(svg, about);
  });
  if (settings.run) scenario.record({ run: settings.run });
  scenarios.set(this, scenario);
  Object.defineProperty(this, STAGE_API, { value: stageApi(scenario) });
  await loadPlugins(rootFor(scenario.story.file, settings));
});

BeforeStep(function (this: World, { pickleStep }) {
  scenarios.get(this)?.story.begin(pickleStep);
});

// Cucumber reports this very result, so what any step threw, the user's own too, is made fit to tell here.
AfterStep(function (this: World, { result }) {
  const scenario = scenarios.get(this);
  if (!scenario || !result || result.exception?.type === 'StageFault') return;
  for (const part of [result, result.exception]) makeTellable(scenario, part);
});

After({ name: HOOK_NAME, ...NO_TIMEOUT }, async function (this: World, { result }) {
  const scenario = scenarios.get(this);
  scenario?.story.begin(undefined);
  const rethrow = (error: Error): never => {
    if (scenario && error.name !== 'StageFault') makeTellable(scenario, error);
    throw error;
  };
  try {
    const hasHeld = result?.status === 'PASSED' || (result?.status === 'SKIPPED' && scenario?.waived);
    if (!scenario || !hasHeld) return undefined;
    await conclude(scenario).catch(rethrow);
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

for (const step of Object.values(VOCABULARY).flat()) defineStep(step.expression, NO_TIMEOUT, bind(step));

function makeTellable(
  scenario: Scenario,
  failure: { message?: string; stack?: string; stackTrace?: string } = {},
): void {
  for (const key of ['message', 'stack', 'stackTrace'] as const) {
    const text = failure[key];
    if (text) failure[key] = scenario.asTold(text);
  }
}

/**
 * Cucumber passes the doc string or table, if there is one, and then a callback. Taking one more argument than
 * the expression has, whichever that is, lets a step explain a doc string that is missing or unwanted.
 */
function bind({
  keyword,
  expression,
  run,
}: StepDefinition): (this: World, ...parameters: unknown[]) => unknown {
  async function perform(scenario: Scenario, parameters: unknown[], argument: unknown): Promise<unknown> {
    scenario.story.markScripted();
    scenario.story.markKeyword(keyword);
    if (argument !== undefined && !expression.endsWith(':')) {
      scenario.refuse(
        'this step takes no doc string or table',
        'Remove it, or use a step that ends in a colon.',
      );
    }
    try {
      return await run(scenario, ...([...parameters, argument] as never[]));
    } catch (error) {
      if (error instanceof SetupError || (error as Error).name === 'StageFault') throw error;
      // A fault of ours must not pass for a verdict on the stage.
      throw new SetupError(`stagecheck itself failed: ${(error as Error).stack}`, 'Please report this.');
    }
  }
  function step(this: World, ...parameters: unknown[]): unknown {
    const scenario = scenarios.get(this) as Scenario;
    const callback = parameters.pop() as (error: unknown, result?: unknown) => void;
    if (scenario.story.step?.argument) return perform(scenario, parameters.slice(0, -1), parameters.at(-1));
    perform(scenario, parameters, undefined).then((result) => callback(null, result), callback);
    return undefined;
  }
  return Object.defineProperty(step, 'length', { value: (expression.match(/\{\w+\}/g)?.length ?? 0) + 1 });
}
