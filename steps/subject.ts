import { resolve } from 'node:path';
import { pipelineOf, type Subject, subjectOf } from '../src/contract/subject.ts';
import type { Scenario } from '../src/gherkin/scenario.ts';
import { commandSubject, derivedSubject } from '../src/gherkin/shared-cache.ts';
import { type Argument, filesNamed, textIn } from '../src/gherkin/step-arguments.ts';
import { COMMAND, type NamedSubject, SUBJECT } from '../src/gherkin/subject-phrases.ts';
import { docString, Given, type StepDefinition, skip } from './define.ts';

const FILE_NAME = /\.(ya?ml|json)$/;

export function stageNamed({ project, text }: Scenario, name: string): Subject {
  return subjectOf(
    FILE_NAME.test(name) ? project.stageAt(resolve(name)) : project.stage(name, text.location),
  );
}

function subjectNamed(scenario: Scenario, { sort, name }: NamedSubject): Subject {
  const { project, text } = scenario;
  if (sort === 'stage') return stageNamed(scenario, name);
  if (sort === 'pipeline')
    return FILE_NAME.test(name) ? project.pipelineAt(resolve(name)) : project.pipeline(name, text.location);
  const stages = name.split(',').map((each) => project.stage(each.trim(), text.location));
  return derivedSubject(stages, `${text.file} ${name}`, () =>
    pipelineOf({ name, file: text.file, order: 'fixed' }, stages),
  );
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
  Given('{subject}', { phrases: { subject: SUBJECT } }, (scenario, named: NamedSubject) =>
    skip(scenario, scenario.use(subjectNamed(scenario, named))),
  ),
  Given(
    '{command}',
    { phrases: { command: COMMAND }, under: docString('cat') },
    (scenario, { name, formats }: NamedSubject, command: Argument) => {
      const [contract] = filesNamed(scenario, name);
      const subject = commandSubject(
        scenario.project,
        contract as string,
        textIn(scenario, command),
        formats,
      );
      return skip(scenario, scenario.use(subject));
    },
  ),
  Given(
    'the stage runs with {string=LANGUAGES} set to {string=en,fr}',
    { about: 'Sets an environment variable for this scenario.' },
    (scenario, name: string, value: string) => {
      const { subject } = scenario;
      const withVariable = (): Subject => ({
        ...subject,
        stages: subject.stages.map((stage) => ({ ...stage, env: { ...stage.env, [name]: value } })),
      });
      const how = JSON.stringify([subject.pipeline?.file, subject.name, name, value]);
      return skip(scenario, scenario.use(derivedSubject(subject.stages, how, withVariable)));
    },
  ),
  Given(
    'the seed is {int=7}',
    { about: "Fixes generated messages and the services' own answers, whatever --seed says." },
    (scenario, seed: number) => {
      if (scenario.script.length > 0)
        scenario.refuse('the seed must be set before anything is done', 'Move this step up.');
      scenario.seed = seed;
      scenario.text.markAsSetup();
    },
  ),
];
