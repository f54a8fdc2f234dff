// The files in pacts/ were written by pact-js 16, and verdicts.json holds what its verifier said of each message.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { loadSchemaFile } from '../../src/contract/schema/load.ts';
import { accepts } from '../../src/contract/schema/validator.ts';
import { fits } from '../../src/generate/values/fits.ts';
import { inclusionOf } from '../../src/tools/diff/schemas/inclusion.ts';
import { project } from '../support/cli.ts';
import { oneStage, runScenarios } from '../support/stages.ts';

const folder = join(import.meta.dirname, 'pacts');
const { base, verdicts } = JSON.parse(readFileSync(join(folder, 'verdicts.json'), 'utf8'));

for (const file of ['search-v3.json', 'search-v4.json']) {
  test(`${file} accepts just what Pact's own verifier does`, () => {
    const schema = loadSchemaFile(file, folder);
    assert.deepEqual(
      verdicts.filter(([change, verdict]) => accepts(schema, { ...base, ...change }) !== verdict),
      [],
    );
  });
}

function pactOf(example, matcher) {
  const messages = [
    { contents: { v: example }, matchingRules: { body: { '$.v': { matchers: [matcher] } } } },
  ];
  const pact = { consumer: { name: 'c' }, provider: { name: 'p' }, messages };
  return loadSchemaFile('p.json', project({ 'p.json': pact }));
}

test('a matcher of text judges a number, a boolean and null too', () => {
  const regex = (source) => ({ match: 'regex', regex: source });
  for (const [example, matcher, right, wrong] of [
    [200, regex('^\\d{3}$'), [404], [7, 1000, 200.5]],
    [1.5, regex('\\d+\\.\\d'), [2.5, 3], [2.25, -1.5]],
    [true, regex('true'), [true], [false]],
    [null, regex('null|\\A[a-z]\\z'), [null, 'a'], [true, 'ab']],
    [105, { match: 'include', value: '0' }, [20], [7]],
    [20240301, { match: 'date', format: 'yyyyMMdd' }, [20251231], [20251301]],
    [1, { match: 'semver' }, ['1.2.3-rc.1'], [1, '01.2.3']],
    [null, { match: 'notEmpty' }, ['a'], [null, '', []]],
  ]) {
    const schema = pactOf(example, matcher);
    for (const judge of [accepts, fits])
      assert.deepEqual(
        [...right, ...wrong].filter((v) => judge(schema, { v })),
        right,
      );
  }
});

test('diff knows the regex on a number', () => {
  const pact = pactOf(200, { match: 'regex', regex: '\\d{3}' });
  const verdict = (v) => inclusionOf({ type: ['object'], required: ['v'], properties: { v } }, pact).verdict;
  assert.deepEqual([{ enum: [200, 404] }, { type: ['integer'] }].map(verdict), ['compatible', 'breaking']);
});

test('a pact serves as what downstream expects, and as what a consumer needs', async () => {
  const send = (...changes) =>
    `When upstream sends: >> ${changes.map((change) => JSON.stringify({ ...base, ...change })).join(' ')}`;
  const { scenarios } = await runScenarios(
    { ...oneStage(), 'pact.json': readFileSync(join(folder, 'search-v4.json')) },
    {
      some: [send({ lang: 'x' }, {}), 'Then downstream receives all that the pact "pact.json" expects'],
      none: [send({ lang: 'x' }), 'Then downstream receives "a post" as the pact "pact.json" expects'],
      every: ['And the "search" consumer needs what is in "pact.json"', send({}, { id: 2 })],
      notEvery: ['And the "search" consumer needs what is in "pact.json"', send({}, { lang: 'x' })],
      misnamed: [send({}), 'Then downstream receives "a psot" as the pact "pact.json" expects'],
    },
  );
  assert.deepEqual(
    scenarios.map(({ status }) => status),
    ['passed', 'failed', 'passed', 'failed', 'error'],
  );
  assert.match(scenarios[1].reason, /"a post" in the pact: \/lang must match/);
});
