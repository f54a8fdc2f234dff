import { resolve } from 'node:path';
import { pipelineOf, type Subject, subjectOf } from '../src/contract/subject.ts';
import type { Scenario } from '../src/scenario/scenario.ts';
import { type Argument, filesNamed, textIn } from '../src/scenario/step-arguments.ts';
import { commandSubject } from '../src/scenario/workbench.ts';
import { Given, type StepDefinition, skip, withText } from './define.ts';

const FILE_NAME = /\.(ya?ml|json)$/;

export function stageNamed({ project, story }: Scenario, name: string): Subject {
  return subjectOf(
    FILE_NAME.test(name) ? project.stageAt(resolve(name)) : project.stage(name, story.location),
  );
}

function useCommand(
  scenario: Scenario,
  file: string,
  formats: string,
  command: Argument,
): ReturnType<typeof skip> {
  const [contract] = filesNamed(scenario, file);
  const subject = commandSubject(scenario.project, contract as string, textIn(scenario, command), formats);
  return skip(scenario, scenario.use(subject));
}

export const subjectSteps: StepDefinition[] = [
  Given(
    'the stage under test',
    {
      about:
        "Tests the project's only stage, or the one that --stage names. The features of the laws start so.",
    },
    (scenario) => {
      const [only, other] = scenario.project.namesUnderTest();
      if (!only || other)
        scenario.refuse('there is no telling which stage this is', 'Write: Given the "NAME" stage');
      return skip(scenario, scenario.use(stageNamed(scenario, only as string)));
    },
  ),
  Given(
    'the {string} stage',
    { about: 'Tests a stage, or the one stage of a contract.', example: 'the "links" stage' },
    (scenario, name: string) => skip(scenario, scenario.use(stageNamed(scenario, name))),
  ),
  Given(
    'the {string} pipeline',
    { about: 'Tests the stages of a pipeline, joined end to end.', example: 'the "social" pipeline' },
    (scenario, name: string) => {
      const { project, story } = scenario;
      return skip(
        scenario,
        scenario.use(
          FILE_NAME.test(name) ? project.pipelineAt(resolve(name)) : project.pipeline(name, story.location),
        ),
      );
    },
  ),
  Given(
    'the stages {string}',
    {
      about: 'Tests these stages, joined in this order, with no pipeline file.',
      example: 'the stages "users, filter"',
    },
    (scenario, names: string) => {
      const { project, story } = scenario;
      const stages = names.split(',').map((name) => project.stage(name.trim(), story.location));
      return skip(
        scenario,
        scenario.use(pipelineOf({ name: names, file: story.file, order: 'fixed' }, stages)),
      );
    },
  ),
  Given(
    'the contract {string}, run by:',
    {
      about: 'Tests a shell command, run from the current folder, with no stage file.',
      example: withText('the contract "contracts/relay.contract.yaml", run by:', 'cat'),
    },
    (scenario, file: string, command: Argument) => useCommand(scenario, file, 'json', command),
  ),
  Given(
    'the contract {string}, with {string} messages, run by:',
    {
      about: 'The same in another format: "text", "xml", "xml:ROOT", or one for each end, as in "text,json".',
      example: withText('the contract "contracts/relay.contract.yaml", with "xml" messages, run by:', 'cat'),
    },
    useCommand,
  ),
  Given(
    'the stage runs with {string} set to {string}',
    {
      about: 'Sets an environment variable for this scenario.',
      example: 'the stage runs with "LANGUAGES" set to "en,fr"',
    },
    (scenario, name: string, value: string) => {
      const { subject } = scenario;
      return skip(
        scenario,
        scenario.use({
          ...subject,
          stages: subject.stages.map((stage) => ({ ...stage, env: { ...stage.env, [name]: value } })),
        }),
      );
    },
  ),
  Given(
    'the seed is {int}',
    {
      about: "Fixes generated messages and the services' own answers, whatever --seed says.",
      example: 'the seed is 7',
    },
    (scenario, seed: number) => {
      if (scenario.script.length > 0)
        scenario.refuse('the seed must be set before anything is done', 'Move this step up.');
      scenario.seed = seed;
      scenario.story.markScene();
    },
  ),
];
