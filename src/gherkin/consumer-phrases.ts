// How a scenario says what a consumer needs. Both the steps and the specs read it.
import type { Phrase } from './sentences.ts';

export const CONSUMER_NEEDS = 'the {string=search} consumer needs:';
export const CONSUMER_NEEDS_FILE =
  'the {string=search} consumer needs what is in {string=search.schema.json}';
export const PACT_EXPECTS =
  'downstream receives {messages} the pact {string=pacts/search-links.json} expects';

export const PACT_MESSAGES: Phrase<string | undefined> = [
  ['all that', () => undefined, 'Some output matches each message of a Pact file.'],
  ['{string=a resolved post} as', (description) => description, 'The same, for one of its messages.'],
];
