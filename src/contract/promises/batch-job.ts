import { traitsOf } from '../ports/wiring.ts';
import { type Stage, wiresOf } from '../stage.ts';

export const NEEDS_ALL_INPUT = 'the stage is started once all its input is there';

/** A batch job exits when it finds no more input, so all its input must be there when it starts. */
export function isBatchJob({ wiring, inputs, stop }: Stage): boolean {
  return stop === 'eof' && [wiring.input, ...inputs.values()].some(traitsOf);
}

/** A batch job that reads a file. Unlike a queue, the file still holds the input after a run. */
export function isFileJob(stage: Stage): boolean {
  return isBatchJob(stage) && Boolean(traitsOf(stage.wiring.input)?.isStream) && !('person' in stage.command);
}

export function whyNoFileJob(stages: readonly Stage[]): string | undefined {
  if (stages.some(isFileJob)) return undefined;
  return `${stages.length > 1 ? 'no stage is a' : 'the stage is no'} batch job, with "input: file" and "stop: eof"`;
}

/** Why these stages could not be run again on what an earlier run has left, if they could not. */
export function whyNoSecondRun(stages: readonly Stage[]): string | undefined {
  const daemon = stages.find(({ stop }) => stop === 'signal');
  const network = stages
    .flatMap(wiresOf)
    .map(traitsOf)
    .find((traits) => traits && !traits.isStream);
  return (
    whyNoFileJob(stages) ??
    (network && `only files and standard streams are kept for a second run, and it uses ${network.title}`) ??
    (daemon && `"${daemon.name}" is a daemon, whose run has no end`)
  );
}
