import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import manifest from '../../package.json' with { type: 'json' };
import { CLI, project, ROOT, run } from '../support/cli.ts';

function installed(files = {}) {
  const cwd = project({ 'package.json': manifest, ...files });
  for (const part of ['dist/bundle.js', 'dist/src/launch', relative(ROOT, CLI)])
    cpSync(join(ROOT, part), join(cwd, part), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  const steps = async () => {
    const { code, output } = await run(process.execPath, [relative(ROOT, CLI), 'steps'], { cwd });
    assert.equal(code, 0, output);
    return output;
  };
  return { bundle: join(cwd, 'dist/bundle.js'), folder: join(cwd, 'dist/bytecode'), steps };
}

test('the first run saves bytecode that the next accepts, and a changed bundle is compiled afresh', async () => {
  const { bundle, folder, steps } = installed();
  const saved = () => readdirSync(folder).map((name) => statSync(join(folder, name)).mtimeMs);
  const first = await steps();
  const before = saved();
  assert.equal(before.length, 1);
  assert.equal(await steps(), first);
  assert.deepEqual(saved(), before);

  writeFileSync(bundle, readFileSync(bundle, 'utf8').replaceAll('upstream sends', 'UPSTREAM SENDS'));
  assert.match(await steps(), /UPSTREAM SENDS/);
});

test('damaged bytecode is replaced', async () => {
  const { folder, steps } = installed();
  const first = await steps();
  const file = join(folder, readdirSync(folder)[0]);
  const damaged = readFileSync(file).fill(0, 40_000, 400_000);
  writeFileSync(file, damaged);
  assert.equal(await steps(), first);
  assert.ok(!readFileSync(file).equals(damaged));
});

test('an installation in which no bytecode can be saved works all the same', async () => {
  const { steps } = installed({ 'dist/bytecode': 'a file in the way' });
  assert.match(await steps(), /upstream sends/);
});
