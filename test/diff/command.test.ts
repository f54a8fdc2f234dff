import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { needs, project, run, stagecheck } from '../support/cli.ts';

const FILES = {
  'wide.json': { enum: ['a', '\u001b[2J\u202e'] },
  'narrow.yaml': 'enum: [a]',
  'text.json': { type: 'string' },
  'encoded.json': { type: 'string', contentEncoding: 'base64' },
  'api.yaml': 'asyncapi: 3.0.0\ncomponents: { schemas: { Id: { const: a } } }',
  'package.json': { name: 'shop' },
  'a.contract.yaml': 'stage: a\ninput: text.json',
};
const cwd = project(FILES);

async function diff(words, options = { cwd }) {
  const { code, stdout } = await stagecheck(['diff', '--json', ...words], options);
  return { code, ...JSON.parse(stdout) };
}

test('each verdict has its exit code, in the direction asked for', async () => {
  const cases = [
    [['narrow.yaml', 'wide.json'], 0, 'compatible'],
    [['narrow.yaml', 'wide.json', '--forward'], 1, 'breaking'],
    [['narrow.yaml', 'api.yaml#/components/schemas/Id', '--full'], 0, 'compatible'],
    [['text.json', 'encoded.json'], 2, 'unknown'],
  ];
  for (const [words, code, verdict] of cases) {
    const result = await diff(words);
    assert.deepEqual([result.code, result.verdict], [code, verdict]);
    assert.equal(result.witness, code === 1 ? JSON.stringify(FILES['wide.json'].enum[1]) : undefined);
  }
});

test("a schema's text cannot drive the terminal", async () => {
  const { stdout } = await stagecheck(['diff', 'wide.json', 'narrow.yaml'], { cwd });
  assert.ok(stdout.includes('Witness: "\\u001b[2J\\u202e"'), stdout);
  assert.ok(!stdout.includes('\u001b') && !stdout.includes('\u202e'));
});

test('what is not two schemas or two contracts gets no verdict', async () => {
  const cases = [
    [['text.json', 'package.json'], /does not look like a schema/],
    [['text.json', 'a.contract.yaml'], /a.contract.yaml is a contract, and text.json is a schema/],
    [['missing.json', 'text.json'], /no such file, and no such git revision/],
  ];
  for (const [words, message] of cases) {
    const { code, verdict, errors } = await diff(words);
    assert.deepEqual([code, verdict], [2, 'error']);
    assert.match(errors[0], message);
  }
});

test('a revision is read whole, with the files that it refers to', needs('git'), async () => {
  const root = project({
    'contracts/a.contract.yaml': 'stage: a\nversion: 1.0.0\ninput: post.json\nexamples: [posts.ndjson]',
    'contracts/post.json': { properties: { lang: { $ref: '../shared types/lang.json' } } },
    'contracts/posts.ndjson': '{}\n',
    'contracts/broken.json': { $ref: 'gone.json' },
    'shared types/lang.json': { enum: ['en', 'de'] },
  });
  const identity = [
    '-c',
    'user.name=Test',
    '-c',
    'user.email=test@example.com',
    '-c',
    'commit.gpgsign=false',
  ];
  for (const words of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'First']])
    assert.equal((await run('git', words, { cwd: root })).code, 0);
  project({ 'shared types/lang.json': { enum: ['en'] }, 'contracts/later.json': {} }, root);
  const inside = { cwd: join(root, 'contracts') };

  for (const old of ['HEAD', 'HEAD:contracts/a.contract.yaml', 'HEAD:./a.contract.yaml']) {
    const { code, witness, version } = await diff([old, 'a.contract.yaml'], inside);
    assert.deepEqual([code, witness, version.least], [1, '{"lang":"de"}', '2.0.0']);
  }
  assert.equal((await diff(['HEAD', 'post.json#/properties/lang'], inside)).witness, '"de"');
  assert.match(
    (await diff(['HEAD', 'later.json'], inside)).errors[0],
    /HEAD has no file contracts\/later.json/,
  );
  assert.match(
    (await diff(['HEAD:./broken.json', 'post.json'], inside)).errors[0],
    /^HEAD:contracts\/broken.json:2:/,
  );
});
