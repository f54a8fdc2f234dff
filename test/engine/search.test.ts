import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { checkInMemory } from '../../src/api/testing.ts';
import { loadContract } from '../../src/contract/load-contract.ts';
import { stageForCommand } from '../../src/contract/stage.ts';
import { subjectOf } from '../../src/contract/subject.ts';
import { checkLaws } from '../../src/engine/check-laws.ts';
import { MemoryRunner } from '../../src/engine/running/memory-runner.ts';
import { Keeper } from '../../src/engine/search/keeper.ts';
import { search } from '../../src/engine/search/search.ts';
import { Session } from '../../src/engine/session.ts';
import { foundMessages } from '../../src/generate/corpus/found.ts';
import { lawNamed } from '../../src/laws/catalogue.ts';
import { project, report } from '../support/cli.ts';
import { nodeStage, oneStage } from '../support/stages.ts';

const LOCK = {
  stage: 'lock',
  input: {
    type: 'object',
    required: ['code'],
    properties: { id: { type: 'integer' }, code: { type: 'string', pattern: '^[0-9]{8}$' } },
  },
  output: { properties: { right: { maximum: 7 } } },
  id: '/id',
  writes: ['/right'],
};
/** One code in a hundred million breaks the contract, and the output tells how near each other code is. */
const start = () => (m) => [
  { ...m, right: [...m.code].filter((digit, at) => digit === '47195863'[at]).length },
];
const lockIn = (files = {}, keys = {}) => {
  const folder = project({ 'lock.contract.json': { ...LOCK, ...keys }, ...files });
  return { contract: join(folder, 'lock.contract.json'), found: join(folder, 'lock.found.ndjson') };
};

test('new shapes of output lead to a fault, which later default runs send', async () => {
  const own = '{"id": 1, "code": "00000000"}';
  const { contract, found } = lockIn({ 'lock.found.ndjson': own });
  const byDefault = async () =>
    (await checkInMemory({ contract, start, laws: ['conforms'] })).conforms.status;
  assert.equal(await byDefault(), 'held');

  const subject = subjectOf(stageForCommand(loadContract(contract), { shell: 'a function' }, '.'));
  const news = [];
  const { judgements } = await search({
    seed: 1,
    deadline: performance.now() + 120_000,
    sessionFor: (seed, mutants) =>
      Object.assign(new Session(new MemoryRunner(subject, seed, start)), { mutants }),
    judge: (session) => checkLaws(session, [lawNamed('conforms')]),
    tell: (line) => news.push(line),
  });
  assert.match(judgements[0].verdict.faults[0].input[0], /"47195863"/);
  assert.match(
    news.join('\n'),
    /new shape of output to .*lock\.found\.ndjson.*Added 1 message that broke conforms/s,
  );
  assert.equal(readFileSync(found, 'utf8').split('\n')[0], own);
  assert.equal(await byDefault(), 'broken');
});

test('a found message is not sent once the schema or a waiver rules it out', () => {
  const lines = ['{"code":"1"}', '{"code":"12345678","x":null}', '{"code":"12345678"}'];
  const { contract } = lockIn({ 'lock.found.ndjson': lines.join('\n') }, { waive: { null: 'never sent' } });
  assert.deepEqual(
    foundMessages(loadContract(contract)).map(({ bytes }) => String(bytes)),
    [lines[2]],
  );
});

test('personal data is not kept', () => {
  const { contract, found } = lockIn({}, { redact: ['/code'] });
  new Keeper(loadContract(contract), assert.fail).keepCounterexample({
    law: 'conforms',
    input: ['{"code":"73011452"}'],
  });
  assert.equal(existsSync(found), false);
});

test('check --for passes a sound stage, and stops at the fault of another', async () => {
  const run = (body, duration) =>
    report(['check', 's', '--law', 'no-loss', '--for', duration], {
      cwd: project(oneStage({ code: nodeStage(body) })),
    });
  const sound = await run('out(line)', '1ms');
  assert.deepEqual(
    [sound.code, sound.stderr.replace(/^\[\d+ s\].*\n/gm, '')],
    [0, 'Searched s for 1 round. Nothing new was kept.\n'],
  );
  const faulty = await run(`if (m.text !== '') out(line)`, '1h');
  assert.deepEqual(faulty.broken, ['no-loss']);
  assert.match(faulty.stderr, /Added 1 message that broke no-loss to contracts\/s\.found\.ndjson/);
});
