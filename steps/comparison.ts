import { describeFormats } from '../src/contract/ports/codecs.ts';
import type { Subject } from '../src/contract/subject.ts';
import { parsePointer } from '../src/core/json/pointer.ts';
import type { Scenario } from '../src/gherkin/scenario.ts';
import { commandSubject } from '../src/gherkin/shared-cache.ts';
import { type Argument, textIn } from '../src/gherkin/step-arguments.ts';
import { whyUnavailable } from '../src/rig/process/build.ts';
import { docString, Given, type StepDefinition, skip } from './define.ts';
import { stageNamed } from './subject.ts';

function replace(scenario: Scenario, subject: Subject): 'skipped' | undefined {
  scenario.predecessor.subject = subject;
  scenario.text.markAsSetup();
  return skip(scenario, whyUnavailable(subject));
}

export const comparisonSteps: StepDefinition[] = [
  Given(
    'it replaces the {string=links-php} stage',
    { about: 'Names the old implementation.' },
    (scenario, name: string) => replace(scenario, stageNamed(scenario, name)),
  ),
  Given(
    'it replaces the command:',
    { about: 'The same, for a shell command in the same format.', under: docString('php old/links.php') },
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
    '{string=/meta/version} is left out of the comparison',
    { about: 'Lets the two differ at a pointer.' },
    (scenario, pointer: string) => {
      if (!pointer.startsWith('/'))
        scenario.refuse(`"${pointer}" is not a JSON Pointer`, 'Write it as /received_at or /items/*/id.');
      scenario.predecessor.ignore.push(parsePointer(pointer));
      scenario.text.markAsSetup();
    },
  ),
];
