import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { checkInMemory } from '../../src/api/testing.ts';
import { loadContract } from '../../src/contract/load-contract.ts';
import { messageFromValue } from '../../src/core/message.ts';
import { mostUnlike } from '../../src/engine/most-unlike.ts';
import { ambiguousLines } from '../../src/generate/corpus/ambiguous-lines.ts';
import { project } from '../support/cli.ts';
import { MESSAGE } from '../support/stages.ts';

const CODES = ['ABQ', 'BOS', '120', 'DEN', 'ERI', '340', 'FAR', '0E8', 'GEG', 'HOU'];
const EXAMPLES = CODES.map((text, at) => ({ id: at + 1, text }));
const contractOf = (keys = {}) =>
  join(
    project({
      'c.contract.json': {
        stage: 'c',
        input: MESSAGE,
        id: '/id',
        writes: ['/out'],
        examples: ['e.json'],
        generate: 'examples',
        ...keys,
      },
      'e.json': EXAMPLES,
    }),
    'c.contract.json',
  );
const judge = async (law, start, keys) =>
  (await checkInMemory({ contract: contractOf(keys), laws: [law], start }))[law];

test('a lone surrogate may be taken or refused, and must not stop the stage', async () => {
  const encode = (m) => [{ ...m, out: typeof m?.text === 'string' && encodeURIComponent(m.text) }];
  const { faults } = await judge('error-store', () => encode);
  assert.deepEqual(
    faults.map(({ kind }) => kind),
    ['stops-on-ambiguous'],
  );
  assert.match(faults[0].input[0], /\\ud83d|\\ude00/);

  const refuse = (m) => (/\p{Surrogate}/u.test(m?.text) ? [] : encode(m));
  assert.equal((await judge('error-store', () => refuse)).status, 'held');
  assert.equal((await judge('error-store', () => (m) => [{ ...m, out: 1 }])).status, 'held');
  assert.equal(
    (await judge('error-store', () => encode, { waive: { 'lone-surrogate': 'never sent' } })).status,
    'held',
  );
});

test('ambiguous lines fit the input schema, and keep their ids', () => {
  const lines = ambiguousLines(
    loadContract(contractOf()),
    EXAMPLES.map((each) => messageFromValue(each)),
  );
  assert.deepEqual(
    [...lines.values()].map(({ bytes }) => String(bytes)),
    ['{"id":1,"text":"ABQ\\ud83d"}', '{"id":2,"text":"BOS","id":2}', '{"id":3,"text":"\\ude00120"}'],
  );
});

test('the examples that are most unlike the others come first', () => {
  const chosen = mostUnlike(
    EXAMPLES.map((each) => messageFromValue(each)),
    3,
  );
  assert.deepEqual(
    chosen.map(({ value }) => value.text),
    ['0E8', '120', 'ABQ'],
  );
});

test('an example that is read in another way alone breaks message-order', async () => {
  const guessing = () => {
    let hasSeenText = false;
    return (m) => {
      hasSeenText ||= m.text !== '0E8';
      return [{ ...m, out: hasSeenText ? m.text : Number(m.text) }];
    };
  };
  const { faults } = await judge('message-order', guessing);
  assert.equal(faults[0].summary, 'A message yields one thing alone, and another in a batch.');
  assert.equal((await judge('message-order', () => (m) => [{ ...m, out: m.text }])).status, 'held');
});
