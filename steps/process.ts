import { badEnding, describeExit, type Exited, eventsOf, type History } from '../src/core/script/history.ts';
import { failUnshrunk } from '../src/gherkin/failure.ts';
import { requireText } from '../src/gherkin/step-arguments.ts';
import { observe } from '../src/gherkin/turn.ts';
import { unmet } from '../src/judge/checks/expectations/expectation.ts';
import { type StepDefinition, Then } from './define.ts';

/**
 * The stage's first failing exit, or else how the scenario's last signal ended it. A daemon that stagecheck stops
 * at the end counts as 0.
 */
function exitOf(history: History): Pick<Exited, 'code' | 'signal'> {
  const failure = badEnding(history);
  if (failure?.type === 'exited') return failure;
  const lastExits = new Map(eventsOf(history, 'exited').map((exit) => [exit.stage, exit]));
  const wasSignalled = ({ stage }: Exited): boolean =>
    eventsOf(history, 'signalled').findLast((each) => each.stage === stage)?.copy !== undefined;
  return (
    [...lastExits.values()].find((exit) => exit.code !== 0 && wasSignalled(exit)) ?? { code: 0, signal: null }
  );
}

export const processSteps: StepDefinition[] = [
  Then(
    'the stage exits with status {int=1}',
    {
      traits: (status: number) => ({ needsNoInput: true, expectsFailingExit: status !== 0 }),
      about: 'Without this step, any status but 0 fails the scenario.',
    },
    async (scenario, status: number) => {
      await observe(scenario, 'exit');
      const exit = exitOf(scenario.history);
      if (exit.code !== status)
        failUnshrunk(scenario, [
          unmet(
            exit.signal
              ? `The stage ${describeExit(exit)}, and has no exit status.`
              : `The stage ${describeExit(exit)}, not ${status}.`,
          ),
        ]);
    },
  ),
  Then(
    'the log mentions {string=starting}',
    { traits: { needsNoInput: true }, about: 'One of the last 1,000 lines logged holds this text.' },
    async (scenario, text: string) => {
      requireText(scenario, text);
      await observe(scenario, { of: 'logged', text, count: 1 });
      if (!scenario.history.log.some((line) => line.includes(text)))
        failUnshrunk(scenario, [unmet(`The log does not mention "${text}".`)]);
    },
  ),
];
