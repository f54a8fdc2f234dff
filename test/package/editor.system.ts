// The real language service of Cucumber's editor extensions. It is no devDependency, since its optional native parsers
// would be fetched and built on every install from a git URL. Its WebAssembly ones need none of that.
import assert from 'node:assert/strict';
import { readFileSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { globSync } from 'tinyglobby';
import { VOCABULARY } from '../../steps/vocabulary.ts';
import { ROOT, stagecheck } from '../support/cli.ts';
import { install } from './install.ts';
import { usersProject } from './users-project.ts';

const holding = await install('--omit=optional', '--ignore-scripts', '@cucumber/language-service@1.7.0');
const cwd = holding({ 'steps/send.ts': usersProject('module')['steps/send.ts'] });
symlinkSync(ROOT, join(cwd, 'node_modules/stagecheck'));
await stagecheck(['init'], { cwd });

const read = (path) => readFileSync(join(cwd, path), 'utf8');
const require = createRequire(join(cwd, 'package.json'));
const service = require('@cucumber/language-service');
const { WasmParserAdapter } = require('@cucumber/language-service/wasm');
const parsers = new WasmParserAdapter(join(cwd, 'node_modules/@cucumber/language-service/dist'));
await parsers.init();

const sources = globSync(JSON.parse(read('.vscode/settings.json'))['cucumber.glue'], { cwd }).map((uri) => ({
  uri,
  languageName: uri.endsWith('.ts') ? 'tsx' : 'javascript',
  content: read(uri),
}));
const { expressionLinks, registry, errors } = new service.ExpressionBuilder(parsers).build(sources, []);
const expressions = expressionLinks.map(({ expression }) => expression);
const steps = Object.values(VOCABULARY).flat();
const scenario = (...lines) => ['Feature: a', 'Scenario: b', ...lines].join('\n');

test("with the settings that init writes, it finds each of our steps, and the user's", () => {
  assert.deepEqual(errors, []);
  assert.deepEqual(
    expressions.map(({ source }) => source).sort(),
    [...steps.map(({ expression }) => expression), 'we send one message for each number of copies'].sort(),
  );
});

test('it underlines a misspelt step, and none of ours', () => {
  const examples = steps.map(({ keyword, example }) => `${keyword} ${example}`);
  const marks = service.getGherkinDiagnostics(
    scenario(...examples, 'Then downstream recieves nothing'),
    expressions,
  );
  assert.deepEqual(
    marks.map(({ message }) => message),
    ['Undefined step: downstream recieves nothing'],
  );
});

test('it completes a step that no feature has used yet', () => {
  const index = service.jsSearchIndex(service.buildSuggestions(registry, [], expressions));
  const typed = 'Given the service always';
  const items = service.getGherkinCompletionItems(
    scenario(typed),
    { line: 2, character: typed.length },
    index,
  );
  assert.ok(items.some(({ label }) => label === 'the {string} service always fails'));
});
