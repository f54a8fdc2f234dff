// A slip of the user's must not leak or lose anything, and caution must not garble what is ordinary.
import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { KeptFiles } from '../../src/cli/kept-files.ts';
import { loadContract } from '../../src/contract/load-contract.ts';
import { Project } from '../../src/contract/project.ts';
import { subjectOf } from '../../src/contract/subject.ts';
import { keepSecret, keepSecretsAmong, withoutSecrets } from '../../src/io/transports/secrets.ts';
import { refuseForeignFiles, STAMP, writeFolder } from '../../src/tools/specs/output-folder.ts';
import { project, report } from '../support/cli.ts';
import { feature, oneStage } from '../support/stages.ts';

const PEOPLE = {
  properties: {
    id: true,
    user: { anyOf: [{ type: 'null' }, { properties: { email: { type: 'string' } } }] },
    cards: { type: 'array', items: { properties: { number: true } } },
    notes: { additionalProperties: { type: 'string' } },
  },
};
const EXAMPLES = { input: true, examples: 'e.ndjson' };

function redacting(pointer, more) {
  const contract = { stage: 'a', input: PEOPLE, redact: [pointer], ...more };
  const cwd = project({ 'a.contract.json': contract, 'e.ndjson': '{"id":1}\n{"who":{"phone":"1"}}\n' });
  return loadContract(join(cwd, 'a.contract.json'));
}

test('a redact pointer is refused where a schema or the examples show it to be mistyped', () => {
  for (const [pointer, message, more] of [
    ['/user/emial', /contract\.json:\d+: .*hide nothing\n.*mean \/user\/email\?/],
    ['/User/email', /mean \/user\/email\?/],
    ['/email', /mean \/user\/email\?/],
    ['/cards/*/numbr', /mean \/cards\/\*\/number\?/],
    ['/cards/number', /hide nothing/],
    ['/ssn', /hide nothing/, { input: { ...PEOPLE, additionalProperties: false } }],
    ['/ssn', /hide nothing/, EXAMPLES],
    ['/who/phones', /mean \/who\/phone\?/, { ...EXAMPLES, writes: [''] }],
  ])
    assert.throws(() => redacting(pointer, more), { name: 'SetupError', message }, pointer);

  const contract = { input: true, examples: '../e.xml', redact: ['/emial'] };
  const cwd = project({
    ...oneStage({ contract, stage: { format: 'xml:m' } }),
    'e.xml': '<m><email>a</email></m>\n',
  });
  assert.throws(() => subjectOf(new Project(cwd).stage('s')), /mean \/email\?/);
});

test('a redact pointer that may be right is taken', () => {
  for (const [pointer, more] of [
    ...['', '/user/email', '/*/email', '/cards/0/number', '/notes/any', '/ip', '/user/phone'].map((each) => [
      each,
    ]),
    ['/who/phone', EXAMPLES],
    ['/geo/city', { ...EXAMPLES, writes: ['/geo'] }],
    ['/geo', { ...EXAMPLES, writes: ['/geo/city'] }],
    ['/ssn', { ...EXAMPLES, output: { required: ['ssn'] } }],
  ])
    assert.equal(redacting(pointer, more).redact.length, 1);
});

test('what a pipeline borrows from the examples of a later stage is redacted', async () => {
  const cwd = project({
    ...oneStage({ contract: { errors: undefined }, stage: { run: 'cat' } }),
    'contracts/b.contract.json': {
      stage: 'b',
      input: { type: 'object' },
      examples: 'e.ndjson',
      generate: 'examples',
      reads: ['/email'],
      redact: ['/email'],
    },
    'contracts/e.ndjson': '{"id":1,"email":"jerboa@axolotl.example"}\n',
    'contracts/p.pipeline.json': { pipeline: 'p', stages: ['s', 'b'] },
    'stages/b/stage.json': { contract: 'b', run: 'sed /axol/d' },
  });
  const result = JSON.stringify(await report(['check', 'p', '--law', 'no-loss', '--seed', '1'], { cwd }));
  assert.match(result, /xxxx/);
  assert.doesNotMatch(result, /jerboa|axol/);
});

test('docs neither overwrites nor removes a page that was edited, and line ends are no edit', () => {
  const folder = project();
  const [file, pages] = [join(folder, 'a.md'), (name, text) => new Map([[name, `${STAMP}\n${text}\n`]])];
  writeFolder(folder, pages('a.md', 'old'));
  writeFileSync(file, `\ufeff${readFileSync(file, 'utf8').replaceAll('\n', '\r\n')}`);
  refuseForeignFiles(folder, pages('a.md', 'new'));
  appendFileSync(file, 'mine\n');
  for (const name of ['a.md', 'b.md'])
    assert.throws(() => refuseForeignFiles(folder, pages(name, 'new')), /a\.md changed after/);
  refuseForeignFiles(folder, pages('a.md', 'old\nmine'));
});

test('a rerun replaces a kept feature, unless it was edited', () => {
  const root = project();
  const rerun = (keep) =>
    new KeptFiles(root, () => '').update([
      { name: 'b', tags: [], subject: { name: 'a' }, faults: [{ keep }] },
    ]);
  const read = (name) => readFileSync(join(root, 'reports/runs/a', name), 'utf8');
  rerun('first\n');
  rerun('second\n');
  appendFileSync(join(root, 'reports/runs/a/b.feature'), 'mine\n');
  rerun('third\n');
  assert.match(read('b.feature'), /second\nmine\n$/);
  assert.match(read('b-2.feature'), /third\n$/);
});

test('settings and stock passwords blot out no ordinary text', () => {
  keepSecretsAmong({
    TOKEN_COUNT: '1',
    KEY: 'id',
    JOIN_KEY: 'customer_id',
    POSTGRES_PASSWORD: 'password',
    API_KEY: 'sandgrouse',
    STRIPE_KEY: 'sk_test_4eC39',
  });
  for (const password of ['guest', 'app']) keepSecret(password);
  const ordinary = '{"id":1,"customer_id":"guest","note":"happy apples, no password"}';
  assert.equal(withoutSecrets(`${ordinary} app sandgrouse sk_test_4eC39`), `${ordinary} *** *** ***`);
});

test('no feature is kept with a credential blotted out, and an output past a limit is not called bad JSON', async () => {
  const cwd = project({
    ...oneStage({
      stage: { run: `sed '/dunlin7302/d; /deep/s/.*/${'['.repeat(1100)}${']'.repeat(1100)}/'` },
    }),
    'features/a.feature': feature({
      secret: ['When upstream sends: >> {"id":1,"text":"dunlin7302"}', 'Then no message is lost'],
      deep: ['When upstream sends: >> {"id":1,"text":"deep"}', 'Then every output fits the contract'],
    }),
  });
  const { scenarios } = await report(['test'], { cwd, env: { A_TOKEN: 'dunlin7302' } });
  const [secret, deep] = scenarios.map(({ counterexamples: [first] }) => first);
  assert.match(secret.input[0], /\*\*\*/);
  assert.deepEqual([secret.keep, typeof deep.keep], [undefined, 'string']);
  assert.match(scenarios[1].reason, /may be JSON, and is past a limit of stagecheck: nested deeper/);
});
