// The files in pacts/ were written by pact-js 16, and verdicts.json holds what its verifier said of each message.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { loadSchemaFile } from '../../src/schema/load.ts';
import { accepts } from '../../src/schema/validator.ts';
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
