// Whether several copies of a stage can consume from one input.
import { traitsOf } from '../ports/wiring.ts';
import type { Stage } from '../stage.ts';
import { isBatchJob } from './batch-job.ts';

/** Whether we know the stage's consumer group. If not, the group's offsets say nothing about its progress. */
export function isToldGroup({ env, wiring, inputs }: Stage): boolean {
  return (
    [wiring.input, ...inputs.values()].some(({ group }) => group !== undefined) ||
    Object.values(env).some((text) => /\$\{input(s\.[\w-]+)?\.(group|endpoint)\}/.test(text))
  );
}

/** Why copies of this stage could not share its input, if they could not. */
export function whyUnshared(stage: Stage): string | undefined {
  const { input } = stage.wiring;
  const traits = traitsOf(input);
  if (!traits?.broker || traits.needsConsumer)
    return `copies cannot share ${traits?.title ?? input.transport}`;
  if (isBatchJob(stage)) return 'the stage is a batch job';
  return whyUngrouped(stage);
}

/** Why the stage may not be in the consumer group of its input, where that matters. */
export function whyUngrouped(stage: Stage): string | undefined {
  const traits = traitsOf(stage.wiring.input);
  const isIn = !traits?.groups || traits.sharesWithoutGroup || isToldGroup(stage);
  return isIn ? undefined : 'the stage is not given "${input.group}"';
}
