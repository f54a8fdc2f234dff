import { requireChain } from '../src/contract/subject.ts';
import { filesNamed } from '../src/gherkin/step-arguments.ts';
import { trafficFile } from '../src/tools/replay/verdicts.ts';
import { type StepDefinition, When } from './define.ts';

export const replaySteps: StepDefinition[] = [
  When(
    'upstream replays the traffic in {string=monday.ndjson.gz}',
    { about: 'Streams a file of any size, gzipped or not. Only the laws that need one pass may follow.' },
    (scenario, name: string) => {
      requireChain(scenario.subject, 'replay');
      const file = trafficFile(name, () => filesNamed(scenario, name));
      if (scenario.hasStarted || scenario.replaying)
        scenario.refuse('a replay is all that a scenario may send', 'Give it a scenario of its own.');
      scenario.replaying = file;
    },
  ),
];
