import { suggest } from '../files/suggest.ts';

/** Not the user id, which the server holds to that of the connection, nor the delivery mode, since ours are persistent. */
export const PROPERTY_NAMES = [
  'content_type',
  'content_encoding',
  'priority',
  'correlation_id',
  'reply_to',
  'expiration',
  'message_id',
  'timestamp',
  'type',
  'app_id',
];

const LONGEST_BYTES = 255;
const LARGEST = new Map([
  ['priority', 255],
  ['timestamp', Number.MAX_SAFE_INTEGER],
  ['expiration', 2 ** 32 - 1],
]);

/** A remedy, if no property has this name. */
export function propertyRemedy(name: string): string | undefined {
  return PROPERTY_NAMES.includes(name) ? undefined : suggest(name, PROPERTY_NAMES);
}

/** Why a property cannot have this value. It reads on from the property's name. */
export function whyNotProperty(name: string, text: string): string | undefined {
  const largest = LARGEST.get(name);
  if (largest !== undefined)
    return /^\d+$/.test(text) && Number(text) <= largest
      ? undefined
      : `is a whole number from 0 to ${largest}`;
  return Buffer.byteLength(text) <= LONGEST_BYTES && !/\p{Surrogate}/u.test(text)
    ? undefined
    : `is text of at most ${LONGEST_BYTES} bytes`;
}
