import type { Options } from 'amqplib';
import { SetupError } from '../../../contract/files/setup-error.ts';
import { suggest } from '../../../contract/files/suggest.ts';

const CHOICES = {
  durable: ['true', 'false'],
  type: ['classic', 'quorum'],
  exchange: ['direct', 'fanout', 'topic'],
};

/** RabbitMQ refuses a second declaration that differs from the first, so nothing is set that was not asked for. */
export function declarationOf(options: Record<string, string>): Options.AssertQueue {
  for (const [option, choices] of Object.entries(CHOICES)) {
    const value = options[option];
    if (value !== undefined && !choices.includes(value))
      throw new SetupError(
        `the "${option}" of a RabbitMQ queue cannot be "${value}"`,
        suggest(value, choices),
      );
  }
  const { durable, type, deadLetterQueue, deadLetterExchange } = options;
  return {
    durable: durable !== 'false',
    deadLetterExchange: deadLetterExchange ?? (deadLetterQueue && ''),
    deadLetterRoutingKey: deadLetterQueue,
    arguments: { ...(type && { 'x-queue-type': type }), ...argumentsIn(options.arguments ?? '{}') },
  };
}

function argumentsIn(text: string): object {
  try {
    if (text.trimStart().startsWith('{')) return JSON.parse(text) as object;
  } catch {
    // Invalid JSON gets the same error as JSON that is not an object.
  }
  throw new SetupError(
    'the "arguments" of a RabbitMQ queue are not the text of a JSON object',
    `Put them in quotes, as in '{"x-max-priority": 10}'.`,
  );
}
