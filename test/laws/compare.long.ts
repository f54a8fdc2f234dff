import assert from 'node:assert/strict';
import { test } from 'node:test';
import { project, report } from '../support/cli.ts';
import { CALL, ERRORS, MESSAGE, nodeStage } from '../support/stages.ts';

const LENGTH = 'out({ ...m, n: String(m.text ?? "").length })';
const calling = (attempts) => `
  for (let attempt = 1; ; attempt++) {
    const { ok, text } = await call(String(m.text).length % 3);
    if (ok) return out({ ...m, n: JSON.parse(text) });
    if (attempt === ${attempts}) throw new Error('gave up');
  }`;
const SERVICES = {
  errors: { ...ERRORS, attempts: 3 },
  services: { api: { env: 'API', response: { type: 'integer' } } },
};

async function compare(older, newer, { args = [], contract = {}, files = {} } = {}) {
  const before = contract.services ? CALL : '';
  const cwd = project({
    'c.json': { stage: 's', input: MESSAGE, id: '/id', writes: ['/n', '/at'], errors: ERRORS, ...contract },
    'old.mjs': nodeStage(older, before),
    'new.mjs': nodeStage(newer, before),
    ...files,
  });
  const result = await report(
    ['compare', 'c.json', '--seed', '1', '--old', 'node old.mjs', '--new', 'node new.mjs', ...args],
    { cwd },
  );
  return { ...result, differences: result.law('equivalence').counterexamples };
}

test('two spellings of one stage agree', async () => {
  const { code, law } = await compare(
    LENGTH,
    'out(JSON.stringify({ n: 0, ...m, n: String(m.text ?? "").split("").length }, null, 1).replace(/\\n */g, " "))',
  );
  assert.equal(code, 0);
  assert.ok(law('equivalence').cases > 500);
});

test('a difference that only a hazard shows is found, with the smallest message', async () => {
  const { code, differences } = await compare(LENGTH, 'out({ ...m, n: [...String(m.text ?? "")].length })');
  const [{ input, pointer }] = differences;
  assert.deepEqual([code, differences.length, pointer, input.length], [1, 1, '/n', 1]);
  assert.deepEqual(Object.keys(JSON.parse(input[0])).sort(), ['id', 'text']);
});

test('a difference that only recorded traffic shows is found', async () => {
  const newer = `if (m.text !== "open sesame") ${LENGTH}`;
  const { code, differences } = await compare(LENGTH, newer, {
    args: ['--traffic', 't.ndjson'],
    files: { 't.ndjson': '{"id":1,"text":"open sesame","x":1}' },
  });
  assert.deepEqual([code, differences[0].input], [1, ['{"id":1,"text":"open sesame"}']]);
});

const stamped = (value) => `out({ ...m, n: 1, at: ${value} })`;
const SECONDS = stamped('Math.floor(Date.now() / 1000)');

test("the old one's noise is left out and listed, even a timestamp in whole seconds", async () => {
  const { code, notes } = await compare(SECONDS, stamped('Math.random()'));
  assert.equal(code, 0);
  assert.match(notes.join(), /Two runs of the old one differ at \/at/);
});

test('noise does not excuse leaving the field out, and --ignore does', async () => {
  const results = await Promise.all(
    [[], ['--ignore', '/at']].map((args) => compare(SECONDS, stamped('undefined'), { args })),
  );
  assert.deepEqual(
    results.map(({ code }) => code),
    [1, 0],
  );
});

test('noise in the new one alone is a difference', async () => {
  assert.equal((await compare(stamped('1'), stamped('Math.random()'))).code, 1);
});

test('a message that only one of them stores is a difference', async () => {
  const { differences } = await compare('out(line)', 'if (m === null) throw new Error("null"); out(line)');
  assert.deepEqual(
    differences.map(({ input }) => input),
    [['null']],
  );
});

test('a message that stops both hides no difference after it', async () => {
  const stopping = 'if (m.text === "") process.exit(1);';
  const { differences } = await compare(
    `${stopping} ${LENGTH}`,
    `${stopping} out({ ...m, n: Math.min(1000, String(m.text ?? "").length) })`,
  );
  assert.equal(differences[0].pointer, '/n');
});

test('they get the same answers and the same outages', async () => {
  const [alike, unlike] = await Promise.all(
    [3, 2].map((attempts) => compare(calling(3), calling(attempts), { contract: SERVICES })),
  );
  assert.deepEqual([alike.code, unlike.code], [0, 1]);
  assert.match(unlike.differences[0].facts[0].join(), /fails each request twice/);
});

test('two stages that say nothing prove nothing', async () => {
  assert.equal((await compare('', '', { contract: { kind: 'filter' } })).code, 2);
});

test('noise in one item of an array hides no other item', async () => {
  assert.equal(
    (await compare(stamped('[Math.random(), 1]'), stamped('[Math.random(), 2]'))).differences[0].pointer,
    '/at/1',
  );
});
