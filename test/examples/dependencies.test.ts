import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { globSync } from 'tinyglobby';
import { ROOT } from '../support/cli.ts';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');

test("each of the package's dependencies is loaded by the product, and not just by an example", () => {
  const source = globSync(['src/**/*.ts', 'steps/**/*.ts'], { cwd: ROOT }).map(read).join('\n');
  const loads = source.matchAll(/(?:from |import\(|folderOf\(|meta\.url\)\(\s*)'((?:@[\w.-]+\/)?[\w.-]+)/g);
  const loaded = new Set([...loads].map(([, name]) => name));
  const { dependencies } = JSON.parse(read('package.json'));
  assert.deepEqual(
    Object.keys(dependencies).filter((name) => !loaded.has(name)),
    [],
  );
});

test('the lockfile names no registry', () => {
  assert.doesNotMatch(read('package-lock.json'), /"resolved":/);
});
