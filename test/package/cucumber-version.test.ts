import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import manifest from '../../package.json' with { type: 'json' };
import { refuseUnfitCucumber } from '../../src/cli/cucumber-version.ts';
import { CLI, project, ROOT, run } from '../support/cli.ts';

const [oldest] = /[\d.]+/.exec(manifest.peerDependencies['@cucumber/cucumber']);

test('a Cucumber that cannot run is refused, with the command that fixes it', () => {
  refuseUnfitCucumber(oldest, '20.19.0');
  refuseUnfitCucumber('12.10.0', '20.19.0');
  refuseUnfitCucumber('13.0.0', '22.0.0');
  assert.throws(() => refuseUnfitCucumber('13.0.0', '20.20.2'), /needs Node 22.*npm install.*cucumber@12/s);
  assert.throws(
    () => refuseUnfitCucumber('9.5.0', '24.0.0'),
    new RegExp(`needs Cucumber ${oldest} or later`),
  );
});

test('where peers were not installed, as by Yarn, the command says what to install', async () => {
  const cwd = project({ 'package.json': manifest, 'node_modules/.keep': '' });
  for (const part of ['dist/bundle.js', 'dist/src/launch', relative(ROOT, CLI)])
    cpSync(join(ROOT, part), join(cwd, part), { recursive: true });
  const { code, stderr } = await run(process.execPath, [relative(ROOT, CLI), 'test'], { cwd });
  assert.equal(code, 2);
  assert.match(stderr, /^Cucumber is not installed\n.*npm install/);
});
