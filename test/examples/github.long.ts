import assert from 'node:assert/strict';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { globSync } from 'tinyglobby';
import { project, ROOT, report, stagecheck } from '../support/cli.ts';

const read = (file) => readFileSync(join(ROOT, file), 'utf8');

test('every published payload is sent, and those that break the schemas are not held against the stage', async () => {
  const published = globSync('node_modules/@octokit/webhooks-examples/*/index.json', { cwd: ROOT })
    .flatMap((file) => JSON.parse(read(file)))
    .flatMap(({ examples }) => examples);
  const { code, output } = await stagecheck(['test', 'features/github']);
  assert.equal(code, 0, output);
  assert.match(
    output,
    new RegExp(`\\d+ of ${published.length} messages .* break the input schema of "summary"`),
  );
  assert.match(output, /The stage is not blamed/);
});

test('a twin that turns one nested [] into {} is caught on the same payloads', async () => {
  const files = globSync(['contracts/{summary,github}*', 'features/github', 'stages/summary'], { cwd: ROOT });
  const cwd = project({
    ...Object.fromEntries(files.map((file) => [file, read(file)])),
    'package.json': { type: 'module' },
    'stages/twin/stage.yaml': `contract: summary\nrun: node ../summary/summary.js | sed 's/"topics":\\[\\]/"topics":{}/'`,
  });
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  const { code, output } = await stagecheck(['test', '--stage', 'summary=twin'], { cwd });
  assert.equal(code, 1, output);
  assert.match(output, /at +\/.*topics\n +sent +\[\]\n +received +\{\}/);
});

test('the summary stage keeps every law', async () => {
  const { code, broken, law } = await report(['check', 'summary', '--seed', '1']);
  assert.deepEqual(broken, []);
  assert.equal(law('passthrough').status, 'held');
  assert.equal(code, 0);
});
