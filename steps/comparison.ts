import { describeFormats } from '../src/contract/codecs.ts';
import type { Subject } from '../src/contract/subject.ts';
import { parsePointer } from '../src/json/pointer.ts';
import { whyUnavailable } from '../src/rig/build.ts';
import type { Scenario } from '../src/scenario/scenario.ts';
import { type Argument, textIn } from '../src/scenario/step-arguments.ts';
import { commandSubject } from '../src/scenario/workbench.ts';
import { Given, type StepDefinition, skip, withText } from './define.ts';
import { stageNamed } from './subject.ts';

function replace(scenario: Scenario, subject: Subject): 'skipped' | undefined {
  scenario.predecessor.subject = subject;
  scenario.story.markScene();
  return skip(scenario, whyUnavailable(subject));
}

export const comparisonSteps: StepDefinition[] = [
  Given(
    'it replaces the {string} stage',
    { about: 'Names the old implementation.', example: 'it replaces the "links-php" stage' },
    (scenario, name: string) => replace(scenario, stageNamed(scenario, name)),
  ),
  Given(
    'it replaces the command:',
    {
      about: 'The same, for a shell command in the same format.',
      example: withText('it replaces the command:', 'php old/links.php'),
    },
    (scenario, command: Argument) =>
      replace(
        scenario,
        commandSubject(
          scenario.project,
          scenario.contract.file,
          textIn(scenario, command),
          describeFormats(scenario.subject.stages[0]),
        ),
      ),
  ),
  Given(
    '{string} is left out of the comparison',
    { about: 'Lets the two differ at a pointer.', example: '"/meta/version" is left out of the comparison' },
    (scenario, pointer: string) => {
      if (!pointer.startsWith('/'))
        scenario.refuse(`"${pointer}" is not a JSON Pointer`, 'Write it as /received_at or /items/*/id.');
      scenario.predecessor.ignore.push(parsePointer(pointer));
      scenario.story.markScene();
    },
  ),
];
