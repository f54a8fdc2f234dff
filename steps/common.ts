import { VOCABULARY } from './vocabulary.ts';

/** The first line of each example, in the order of a scenario. */
const MOST_NEEDED = [
  'the "links" stage',
  'the "social" pipeline',
  'the stage runs with "LANGUAGES" set to "en,fr"',
  'the "search" consumer needs:',
  'the "shortener" service answers:',
  'the "shortener" service always fails',
  'the "shortener" service fails 2 times',
  'upstream sends:',
  'upstream sends the messages in "posts.ndjson"',
  'upstream sends the raw line:',
  'upstream closes',
  'downstream receives:',
  'downstream receives messages with:',
  'downstream receives the messages unchanged',
  'downstream receives nothing',
  'downstream receives 2 messages',
  'the error store is empty',
  'the error store holds the message',
  'the reason mentions "503"',
  'the "shortener" service was called 3 times',
  'the table "ledger" holds:',
  'it keeps the "passthrough" law',
];

const rankOf = ({ example }: { example: string }): number =>
  MOST_NEEDED.indexOf(example.split('\n')[0] ?? '');

export const COMMON_STEPS = Object.values(VOCABULARY)
  .flat()
  .filter((step) => rankOf(step) >= 0)
  .sort((one, other) => rankOf(one) - rankOf(other));

/** The vocabulary as people read it: the common steps first, and then every step by subject. */
export const LISTED_STEPS = { 'The steps that most features need': COMMON_STEPS, ...VOCABULARY };
