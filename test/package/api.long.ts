// A project that has the package installed, and calls it from the test runners that people use.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { filesIn, read } from '../docs/pages.ts';
import { install, succeed, tarball } from './install.ts';

const holding = await install(await tarball(), 'jest@29', 'vitest@3');
const EXAMPLE = filesIn(read('docs/guides/extending.md'));
const BODY = `test('price', async () => {
  const { verdict, laws } = await check({ target: 'price', laws: ['adds-up'], seed: 1 });
  expect([verdict, laws[0].status]).toEqual(['pass', 'held']);
}, 60000);`;

for (const [command, files, summary] of [
  ['node --test test/price.test.mjs', {}, /pass 2/],
  [
    'npx jest own.test.js',
    { 'own.test.js': `const { check } = require('stagecheck');\n${BODY}` },
    /Tests: +1 passed/,
  ],
  [
    'NO_COLOR=1 npx vitest run own.test.ts',
    { 'own.test.ts': `import { check } from 'stagecheck';\nimport { expect, test } from 'vitest';\n${BODY}` },
    /Tests +1 passed/,
  ],
]) {
  test(`the example of docs/guides/extending.md is checked by: ${command}`, async () => {
    assert.match(await succeed(command, holding({ ...EXAMPLE, ...files, 'package.json': {} })), summary);
  });
}
