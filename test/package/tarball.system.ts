import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { filesIn } from '../docs/pages.ts';
import { project, ROOT } from '../support/cli.ts';
import { install, succeed, tarball } from './install.ts';
import { assertStagesAreChecked, assertSuitePasses, usersProject } from './users-project.ts';

const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const { peerDependencies, devDependencies } = JSON.parse(read('package.json'));
const oldest = /\d+\.\d+\.\d+/.exec(peerDependencies['@cucumber/cucumber'])[0];

// Every other test file runs on the Cucumber of the lock file, so this one takes the oldest that we allow.
const holding = await install(
  await tarball(),
  `@cucumber/cucumber@${oldest}`,
  `@types/node@${devDependencies['@types/node']}`,
);

for (const type of ['module', 'commonjs']) {
  test(`a ${type} project runs its own steps and module stages, in parallel too`, async () => {
    const cwd = holding(usersProject(type));
    await assertSuitePasses('npx stagecheck test', cwd);
    await assertSuitePasses('npx stagecheck test --parallel 2 --format junit:report.xml', cwd);
    assert.match(readFileSync(join(cwd, 'report.xml'), 'utf8'), /<testcase .*A function/);
    await assertStagesAreChecked(cwd);
  });

  test(`a ${type} project with no node_modules is run by a stagecheck installed elsewhere`, async () => {
    const bin = join(holding({}), 'node_modules/.bin/stagecheck');
    await assertSuitePasses(`'${bin}' test`, project(usersProject(type)));
  });

  test(`the published types compile in a ${type} project`, async () => {
    const compilerOptions = {
      module: 'nodenext',
      target: 'es2022',
      strict: true,
      noEmit: true,
      types: ['node'],
    };
    const cwd = holding({
      ...usersProject(type),
      'tsconfig.json': { compilerOptions },
      'steps/types.ts': `import 'stagecheck/steps';
        import { stage } from 'stagecheck';
        // @ts-expect-error: with types that had decayed to any, this would compile.
        stage({}).use(7);`,
    });
    assert.equal(await succeed(`'${join(ROOT, 'node_modules/.bin/tsc')}'`, cwd), '');
  });
}

test('the schemas and the steps that init shows to an editor are in the package', async () => {
  const cwd = holding({});
  await succeed('npx stagecheck init', cwd);
  const written = (path) => readFileSync(join(cwd, path), 'utf8');
  for (const file of ['contracts/shout.contract.yaml', 'stages/shout/stage.yaml']) {
    const [, schema] = /\$schema=(.+)/.exec(written(file));
    assert.match(written(join(file, '..', schema)), /"title": "stagecheck /);
  }
  assert.match(written(JSON.parse(written('.vscode/settings.json'))['cucumber.glue'][0]), /^Given\(/m);
});

test('under plain cucumber-js, a team keeps its World and its other scenarios', async () => {
  const cwd = holding({
    ...usersProject('commonjs'),
    'stages/relay-cat/stage.yaml': 'contract: relay\nrun: cat',
    'stages/relay/stage.yaml': 'contract: relay\nrun: "false"',
    'features/stages.feature': `Feature: Ours and theirs
      Scenario: Unrelated
        Then the basket is empty
      Scenario: Mixed
        Given the "relay" stage
        When upstream sends the contract's examples
        Then downstream receives 3 messages
        And the basket is empty`,
    'features/support/world.js': `const { setWorldConstructor, Then } = require('@cucumber/cucumber');
      setWorldConstructor(class {
        basket = [];
        constructor({ parameters }) { this.parameters = parameters; }
      });
      Then('the basket is empty', function () { require('node:assert').deepEqual(this.basket, []); });`,
    'features/support/stagecheck.mjs': "import 'stagecheck/steps';",
    'cucumber.json': { default: { worldParameters: { stagecheck: { stages: { relay: 'relay-cat' } } } } },
  });
  assert.match(await succeed('npx cucumber-js', cwd), /2 scenarios \(2 passed\)/);
});

test("the guide's own steps run under stagecheck and under plain cucumber-js", async () => {
  for (const type of ['module', 'commonjs']) {
    const cwd = holding({
      ...filesIn(read('docs/guides/extending.md')),
      'support/stagecheck.mjs': "import 'stagecheck/steps';",
      'cucumber.mjs': "export default { import: ['support/*.mjs', 'steps/*.ts'] };",
      'package.json': { type },
    });
    for (const command of ['npx stagecheck test', "NODE_OPTIONS='--import tsx' npx cucumber-js"])
      assert.match(await succeed(command, cwd), /1 scenario\W+1 passed/);
  }
});
