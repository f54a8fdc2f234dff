import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { globSync } from 'tinyglobby';
import { parse } from 'yaml';
import { contractSchema } from '../../scripts/reference/contract-schema.ts';
import { PAGES } from '../../scripts/reference/index.ts';
import { HAZARD_NAMES } from '../../src/contract/promises/names.ts';
import { COMMON_STEPS } from '../../steps/common.ts';
import { project, ROOT, report, stagecheck } from '../support/cli.ts';
import { MANUAL, proseOf, read, textsIn } from './pages.ts';

test('the generated pages are up to date (npm run reference)', () => {
  for (const [path, text] of Object.entries(PAGES)) assert.equal(read(path), text);
  assert.deepEqual(JSON.parse(read('schemas/contract.schema.json')), contractSchema());
});

/** As GitHub makes them. */
function anchorsOf(page) {
  const names = [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/\]\(.*?\)|[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
  return names.map((name, at) => {
    const earlier = names.slice(0, at).filter((each) => each === name).length;
    return earlier > 0 ? `${name}-${earlier}` : name;
  });
}

test('every relative link leads to a file, and to a heading if it names one', () => {
  const links = MANUAL.flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([link, path, anchor]) => ({
      where: `${page}: ${link}`,
      target: path ? join(dirname(page), path) : page,
      anchor,
    })),
  );
  assert.ok(links.filter(({ anchor }) => anchor).length > 10);
  assert.deepEqual(
    MANUAL.filter((page) => page !== 'README.md' && !links.some(({ target }) => target === page)),
    [],
    'no link leads to these pages',
  );
  const broken = links.filter(
    ({ target, anchor }) =>
      !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  assert.deepEqual(
    broken.map(({ where }) => where),
    [],
  );
});

test("the manual's scenarios for the example project pass", async () => {
  const isWanted = (text) => /^Scenario: .*\n +Given the "links" stage/.test(text);
  const scenarios = MANUAL.flatMap((page) => textsIn(page, 'gherkin')).filter(isWanted);
  const file = join(project({ 'a.feature': `Feature: The manual\n${scenarios.join('\n')}` }), 'a.feature');
  const result = await report(['test', file]);
  assert.deepEqual([result.code, result.scenarios.length], [0, 2]);
});

test('the manual names each hazard, and leads with about twenty steps', () => {
  for (const name of HAZARD_NAMES)
    assert.ok(read('docs/reference/messages.md').includes(`\`${name}\``), name);
  assert.equal(COMMON_STEPS.length, 22);
});

test("each page that the product's messages name exists", () => {
  const named = globSync(['{src,steps,bench}/**/*.ts'], { cwd: ROOT }).flatMap(
    (file) => read(file).match(/docs\/[\w/-]+\.md/g) ?? [],
  );
  assert.ok(named.length > 5);
  assert.deepEqual(
    named.filter((page) => !MANUAL.includes(page)),
    [],
  );
});

test("the workflow's commands pass, in its order", async () => {
  const cwd = project();
  await stagecheck(['init'], { cwd });
  const commands = Object.values(parse(textsIn('docs/guides/ci.md', 'yaml')[0]).jobs).flatMap(
    ({ steps, strategy }) =>
      (strategy?.matrix.shard ?? [0]).flatMap((shard) =>
        steps.flatMap(({ run = '' }) =>
          run.startsWith('npx') ? [run.replaceAll('${{ matrix.shard }}', shard)] : [],
        ),
      ),
  );
  assert.equal(commands.length, 3);
  for (const command of commands) {
    const { code, output } = await stagecheck(command.split(' ').slice(2), { cwd });
    assert.equal(code, 0, output);
  }
});
