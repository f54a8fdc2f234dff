import assert from 'node:assert/strict';
import { test } from 'node:test';
import { stageForCommand } from '../../src/contract/stage.ts';
import { pipelineOf } from '../../src/contract/subject.ts';
import { corpusOf } from '../../src/generate/corpus/corpus.ts';
import { contractOf } from './contracts.ts';

const [text, whole] = [{ type: 'string' }, { type: 'integer', minimum: 0 }];
const properties = {
  cents: whole,
  count: whole,
  rate: { type: 'number' },
  country: text,
  tier: { enum: ['basic', 'silver', 'gold'] },
  gift: { type: 'boolean' },
  at: { type: 'string', format: 'date-time' },
  tags: { type: 'array', items: text },
};
const contractWith = (condition: string, keys: object = {}) =>
  contractOf({
    input: { type: 'object', required: Object.keys(properties), properties },
    rules: { it: `output.flag == (${condition})` },
    ...keys,
  });
const aimedIn = (contract) =>
  corpusOf(contract, 1).messages.flatMap(({ isAimedAtRule, value }) => (isAimedAtRule ? [value] : []));

for (const [condition, read, wanted] of [
  ['input.cents >= 7351', (m) => m.cents, [7350, 7351, 7352]],
  ['input.rate < -2.5', (m) => m.rate, [-2.5, -2.5000000000000004, -2.4999999999999996, -2.51]],
  ['input.cents * 1.609 > 5000', (m) => m.cents, [3107, 3108]],
  ['size(input.country) > 17', (m) => m.country.length, [16, 17, 18]],
  ['size(input["tags"]) > 17', (m) => m.tags.length, [16, 17, 18]],
  ['input.country in ["Peru"]', (m) => m.country, ['Peru', 'PERU', 'Per', 'Perux']],
  ['input.tags.exists(t, t == "vip")', (m) => m.tags.indexOf('vip'), [0, 1]],
  ['timestamp(input.at) < timestamp("2031-01-01T00:00:00Z")', (m) => m.at, ['2030-12-31T23:59:59.999Z']],
  ['input.cents > input.count', (m) => m.cents - m.count, [-1, 0, 1]],
  ['input.cents - input.count > 77', (m) => m.cents - m.count, [76, 77, 78]],
  ['input.cents * input.count > 7351', (m) => m.cents * m.count, [7351, 7352]],
  [
    'input.tier == "gold" && !input.gift && input.country == "Peru" && input.cents > 7351',
    (m) => m.tier === 'gold' && !m.gift && m.country === 'Peru' && m.cents,
    [7351, 7352],
  ],
])
  test(`messages aim at ${condition}`, () => {
    const sent = aimedIn(contractWith(condition)).map(read);
    assert.deepEqual(
      wanted.filter((value) => !sent.includes(value)),
      [],
    );
  });

test('a waiver keeps the next doubles out, and a near miss names no new host', () => {
  const sent = aimedIn(
    contractWith('input.rate > 2.5 && input.country == "a.example"', { waive: { float17: 'x' } }),
  );
  assert.ok(sent.some(({ rate }) => rate === 2.51) && sent.every(({ rate }) => String(rate).length < 9));
  const hosts = sent.map(({ country }) => country.trim().toLowerCase()).filter((each) => each.includes('.'));
  assert.deepEqual(new Set(hosts), new Set(['a.example']));
});

test("a pipeline aims at a later stage's rules", () => {
  const stages = ['input.cents > 1', 'input.cents > 7351'].map((condition) =>
    stageForCommand(contractWith(condition), { shell: 'cat' }, '.'),
  );
  const { contract } = pipelineOf({ name: 'both', file: 'both.pipeline.yaml', order: 'fixed' }, stages);
  assert.ok(aimedIn(contract).some(({ cents }) => cents === 7351));
});
