import { unmet } from '../src/checks/expectation.ts';
import { failUnshrunk } from '../src/scenario/failure.ts';
import { observe } from '../src/scenario/turn.ts';
import { badEnding, describeExit } from '../src/script/history.ts';
import { type StepDefinition, Then } from './define.ts';

export const processSteps: StepDefinition[] = [
  Then(
    'the stage exits with status {int}',
    {
      about: 'Without this step, any status but 0 fails the scenario.',
      example: 'the stage exits with status 1',
    },
    async (scenario, status: number) => {
      await observe(scenario, 'exit');
      const ending = badEnding(scenario.history);
      const exit = ending?.type === 'exited' ? ending : { code: 0, signal: null };
      if (exit.code !== status)
        failUnshrunk(scenario, [unmet(`The stage ${describeExit(exit)}, not ${status}.`)]);
    },
  ),
  Then(
    'the log mentions {string}',
    { about: 'One of the last 1,000 lines logged holds this text.', example: 'the log mentions "starting"' },
    async (scenario, text: string) => {
      await observe(scenario, { of: 'logged', text, count: 1 });
      if (!scenario.history.log.some((line) => line.includes(text)))
        failUnshrunk(scenario, [unmet(`The log does not mention "${text}".`)]);
    },
  ),
];
