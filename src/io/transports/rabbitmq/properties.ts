import type { MessageProperties, Options } from 'amqplib';
import { PROPERTY_NAMES } from '../../../contract/ports/properties.ts';

const NUMBERS = ['priority', 'timestamp'];

/** Each property's name in AMQP, and in amqplib. */
const SPELLINGS = PROPERTY_NAMES.map(
  (name) =>
    [name, name.replace(/_(.)/, (_, letter) => letter.toUpperCase()) as keyof MessageProperties] as const,
);

export function propertiesIn(all: MessageProperties): Record<string, unknown> {
  return Object.fromEntries(
    SPELLINGS.flatMap(([name, key]) => (all[key] === undefined ? [] : [[name, all[key]]])),
  );
}

export function amqpProperties(properties: Record<string, unknown> = {}): Options.Publish {
  const given = SPELLINGS.filter(([name]) => properties[name] !== undefined);
  return Object.fromEntries(
    given.map(([name, key]) => [key, NUMBERS.includes(name) ? Number(properties[name]) : properties[name]]),
  );
}
