import { numberingOf } from '../src/contract/promises/numbering.ts';
import { type Argument, messagesFor } from '../src/gherkin/step-arguments.ts';
import { docString, type StepDefinition, When } from './define.ts';

export const repeatSteps: StepDefinition[] = [
  When(
    'upstream sends its last message(s) again',
    { about: 'Redelivers what the latest step sent.', example: 'upstream sends its last message again' },
    (scenario) =>
      scenario.act(
        scenario.script.findLast((action) => action.do === 'send') ??
          scenario.refuse('no message has been sent yet', 'Put "upstream sends:" before this step.'),
      ),
  ),
  When(
    'upstream loses:',
    {
      about:
        'Publishes messages that do not arrive, and can be replayed. The input stays open until the stage has asked for them.',
      under: docString('{"seq": 2, "price": 101}'),
    },
    (scenario, argument: Argument) => {
      if (!numberingOf(scenario.contract))
        scenario.refuse('nothing could replay a lost message', 'Promise "fills-gaps" in the contract.');
      return scenario.act({ do: 'lose', messages: messagesFor(scenario, 'input', argument) });
    },
  ),
  When(
    'the lost message(s) arrive(s) late',
    {
      about: 'Delivers them after all, with the numbers that they had.',
      example: 'the lost messages arrive late',
    },
    (scenario) => {
      if (!scenario.script.some((action) => action.do === 'lose'))
        scenario.refuse('no message has been lost', 'Put "upstream loses:" before this step.');
      return scenario.act({ do: 'deliver-lost' });
    },
  ),
  When(
    'the broker restarts',
    {
      about:
        'Kills the private Gearman or Redis server of the input, and starts it empty. Your own is refused.',
    },
    (scenario) => scenario.act({ do: 'restart-broker' }),
  ),
];
