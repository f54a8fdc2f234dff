// A scenario that lacks a message says where the message went.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CALL, ERRORS, nodeStage, oneStage, runScenarios } from '../support/stages.ts';

const triesOnce = (contract = {}) =>
  oneStage({
    contract: { services: { api: { env: 'API' } }, errors: { ...ERRORS, attempts: 3 }, ...contract },
    code: nodeStage('if (!(await call(m.id)).ok) throw new Error("gave up"); out(line)', CALL),
  });
const OUTAGE = ['And the "api" service fails 1 time', 'When upstream sends: >> {"id": 7, "text": "Zebedee"}'];
const factsOf = ({ counterexamples: [{ facts }] }) => facts.map((fact) => fact.join(' ')).join('\n');

test('a missing message comes with its error record and the call that failed', async () => {
  const { named } = await runScenarios(triesOnce(), {
    listed: [...OUTAGE, 'Then downstream receives: >> {"id": 7}'],
    counted: [...OUTAGE, 'Then downstream receives 1 message'],
  });
  for (const facts of [named.listed, named.counted].map(factsOf)) {
    assert.match(facts, /stored .*gave up/);
    assert.match(facts, /call "api" failed GET \/7 with status 503/);
  }
});

test('the error record shows no redacted value', async () => {
  const { named } = await runScenarios(triesOnce({ redact: ['/text'] }), {
    counted: [...OUTAGE, 'Then downstream receives 1 message'],
  });
  assert.match(factsOf(named.counted), /stored .*gave up/);
  assert.doesNotMatch(factsOf(named.counted), /Zebedee/);
});
