import { traitsOf } from '../src/contract/ports/wiring.ts';
import type { Stage } from '../src/contract/stage.ts';
import type { Message } from '../src/core/message.ts';
import { tombstoneFor } from '../src/core/tombstone.ts';
import { failUnshrunk } from '../src/gherkin/failure.ts';
import { noteInvalid } from '../src/gherkin/implicit-checks.ts';
import { requirePromisedOrder } from '../src/gherkin/keyed-outputs.ts';
import type { Scenario } from '../src/gherkin/scenario.ts';
import { atLeast } from '../src/gherkin/turn.ts';
import { listed, unmet } from '../src/judge/checks/expectations/expectation.ts';
import { type StepDefinition, skip, Then, When } from './define.ts';

type Skipped = Promise<'skipped' | undefined>;

/** The scenario is then skipped, since a feature may run on several transports. */
function whyNoTombstones(
  { subject: { stages }, contract }: Scenario,
  end: 'input' | 'output',
): string | undefined {
  const wire = (stages.at(end === 'input' ? 0 : -1) as Stage).wiring[end];
  return contract.tombstones?.[end]
    ? undefined
    : `${traitsOf(wire)?.title ?? wire.transport} has no tombstones`;
}

async function sendTombstone(scenario: Scenario, key: string): Skipped {
  const reason = whyNoTombstones(scenario, 'input');
  if (reason !== undefined) return skip(scenario, reason);
  const messages = [tombstoneFor(key)];
  await scenario.act({ do: 'send', messages });
  if (!scenario.text.says('expectsBadInput')) noteInvalid(scenario, messages, 'a step');
  return undefined;
}

async function expectTombstone(scenario: Scenario, key: string): Skipped {
  const reason = whyNoTombstones(scenario, 'output');
  if (reason !== undefined) return skip(scenario, reason);
  const isWanted = ({ envelope }: Message): boolean =>
    Boolean(envelope?.isTombstone) && envelope?.key === key;
  const outputs = await receivedUntil(scenario, isWanted);
  if (!outputs.some(isWanted)) {
    const summary = `Downstream received no tombstone for the key ${JSON.stringify(key)}.`;
    failUnshrunk(scenario, [unmet(summary, listed('received', outputs))]);
  }
  requirePromisedOrder(scenario);
  return undefined;
}

/** The outputs of this turn, once one passes the test or no more come. */
async function receivedUntil(scenario: Scenario, test: (output: Message) => boolean): Promise<Message[]> {
  let outputs: Message[] = [];
  for (
    let count = 1;
    outputs.length >= count - 1 && !outputs.some(test);
    count = Math.max(count, outputs.length) + 1
  )
    outputs = await atLeast(scenario, 'received', count);
  return outputs;
}

export const tombstoneSteps: StepDefinition[] = [
  When(
    'upstream sends a tombstone for the key {string=7}',
    {
      about:
        'Sends a message with this key and no value. Skips the scenario on a transport that has no tombstones.',
    },
    sendTombstone,
  ),
  Then(
    'downstream receives a tombstone for the key {string=7}',
    {
      about: 'It is among the outputs of this turn. A step that lists the others may leave it out.',
      traits: (deletedKey: string) => ({ deletedKey }),
    },
    expectTombstone,
  ),
];
