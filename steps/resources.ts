import { stageApi } from '../src/gherkin/stage-api.ts';
import { type StepDefinition, When } from './define.ts';

export const resourceSteps: StepDefinition[] = [
  When(
    'the {string} resource is {string}',
    {
      about:
        'Sets off one of the faults that the resource defines. Before any message, it precedes the start of the stage.',
      example: 'the "ledger" resource is "locked"',
    },
    (scenario, resource: string, fault: string) => stageApi(scenario).resource(resource).fault(fault),
  ),
];
