import assert from 'node:assert/strict';
import { once } from 'node:events';
import { chmodSync, existsSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { stringify } from 'yaml';
import { Project } from '../../src/contract/project.ts';
import { accepts } from '../../src/contract/schema/validator.ts';
import { Runner } from '../../src/engine/running/runner.ts';
import { loadOperands } from '../../src/tools/diff/operands.ts';
import { envelopeMisfitsOf, fitOf } from '../../src/tools/diff/pipeline-fit.ts';
import { needs, project, stagecheck } from '../support/cli.ts';
import { commit, git, repository } from './repository.ts';

const outside = project({ 'private.json': { const: 'private' } });
const contract = (more) => ({ stage: 'a', input: true, ...more });

function theirs() {
  const folder = project();
  symlinkSync(outside, join(folder, 'out'));
  symlinkSync('types', join(folder, 'in'));
  const files = {
    'contracts/a.contract.json': contract({ input: 'a.json', examples: '../samples/*.log' }),
    'contracts/a.json': { $ref: '../in/lang.json' },
    'types/lang.json': { enum: ['en'] },
    'samples/a.log': '"en"\n',
    'meta.json': { $ref: 'http://json-schema.org/draft-07/schema' },
    'keyed.contract.json': contract({ key: '/id' }),
    'avro/post.avsc': { type: 'record', name: 'Post', fields: [{ name: 'lang', type: 'Lang' }] },
    'avro/lang.avsc': { type: 'enum', name: 'Lang', symbols: ['en'] },
    'proto/posts/post.proto': 'syntax = "proto3"; import "lang.proto"; message Post { Lang lang = 1; }',
    'proto/lang.proto': 'syntax = "proto3"; enum Lang { en = 0; }',
    'import.contract.json': contract({ input: 'import.proto' }),
    'import.proto': `syntax = "proto3"; import "${'../'.repeat(20)}${outside.slice(1)}/private.json"; message A {}`,
    'giver.contract.json': contract({ output: { enum: ['en'] } }),
    'join.contract.json': contract({ inputs: { langs: 'types/lang.json' } }),
    'package.json': { name: 'a' },
    'typo.contract.json': contract({ writs: [] }),
    'absolute.contract.json': contract({ input: join(outside, 'private.json') }),
    'ref.contract.json': contract({ input: { $ref: `${'../'.repeat(20)}${outside.slice(1)}/private.json` } }),
    'mapped.contract.json': contract({
      input: { $ref: 'https://a.example/private.json' },
      schemas: { 'https://a.example/': outside },
    }),
    'glob.contract.json': contract({ examples: `${outside}/*.json` }),
    'link.contract.json': contract({ input: 'out/private.json' }),
  };
  repository(files, folder);
  commit(folder, {
    'types/lang.json': { enum: ['en', 'de'] },
    'avro/lang.avsc': { type: 'enum', name: 'Lang', symbols: ['en', 'de'] },
    'proto/lang.proto': 'syntax = "proto3"; enum Lang { en = 0; de = 1; }',
  });
  return folder;
}

const other = needs('git').skip ? '' : theirs();
const at = (path, ref = 'production') => ({ git: other, ref, path });
const filesOf = (pipeline) => ({
  'contracts/mine.contract.json': { stage: 'mine', input: { enum: ['en'] } },
  'contracts/p.pipeline.yaml': stringify({ pipeline: 'p', stages: ['mine'], ...pipeline }),
});
const load = (pipeline) => new Project(project(filesOf(pipeline))).pipeline('p');

test('references, links and examples are read at the revision', needs('git'), () => {
  git(other, 'tag', '--annotate', '--message=Release', '1.10', 'production');
  const [old, next] = ['production', 'main'].map((ref) => git(other, 'rev-parse', ref));
  for (const [ref, commit, verdict] of [
    ['1.10', old, 'compatible'],
    [old, old, 'compatible'],
    ['main', next, 'breaking'],
  ]) {
    const subject = load({ stages: [at('contracts/a.contract.json', ref), 'mine'] });
    assert.equal(fitOf(subject).verdict, verdict);
    assert.deepEqual(subject.pipeline.revisions, [{ repository: other, ref, commit }]);
    assert.deepEqual(
      subject.contract.examples().map(({ value }) => value),
      ['en'],
    );
  }
});

test('a consumer or a sink is a schema or a contract, here or there', needs('git'), () => {
  const { pipeline } = load({
    stages: ['mine', { ...at('contracts/a.contract.json'), name: 'theirs' }],
    edges: [
      { from: 'upstream', to: 'mine' },
      { from: 'mine', to: 'theirs' },
      { from: 'theirs', to: ['downstream', 'store'] },
    ],
    sinks: { store: at('types/lang.json') },
    consumers: { there: at('contracts/a.contract.json'), here: 'mine.contract.json', meta: at('meta.json') },
  });
  const { there, here, meta } = Object.fromEntries(pipeline.consumers);
  for (const schema of [there, here, pipeline.graph.edges.at(-1).needs])
    assert.deepEqual([accepts(schema, 'en'), accepts(schema, 'de')], [true, false]);
  assert.equal(accepts(meta, { type: 7 }), false);
});

test("a consumer's contract may need a key, and a pointer picks one of its schemas", needs('git'), () => {
  const subject = load({
    consumers: { keyed: at('keyed.contract.json'), part: at('contracts/a.contract.json#/input') },
  });
  const consumers = [...subject.pipeline.consumers].map(([name, needs]) => ({ name, needs }));
  assert.deepEqual(
    envelopeMisfitsOf(subject, consumers).map(({ to, what }) => [to, what]),
    [['keyed', 'the key /id']],
  );
  assert.deepEqual(
    ['en', 'de'].map((each) => accepts(consumers[1].needs, each)),
    [true, false],
  );
});

test('Avro and Protobuf files find their types at the revision', needs('git'), () => {
  for (const path of ['avro/post.avsc', 'proto/posts/post.proto#Post']) {
    const { consumers } = load({ consumers: { old: at(path), next: at(path, 'main') } }).pipeline;
    assert.deepEqual(
      [...consumers.values()].map((schema) => accepts(schema, { lang: 'de' })),
      [false, true],
      path,
    );
  }
});

test("a source sends its contract's output, here to a named input of their stage", needs('git'), () => {
  const subject = load({
    stages: [at('join.contract.json')],
    sources: { giver: at('giver.contract.json', 'main') },
    edges: [
      { from: 'upstream', to: 'a' },
      { from: 'giver', to: 'a.langs' },
      { from: 'a', to: 'downstream' },
    ],
  });
  assert.deepEqual(
    fitOf(subject).edges.map(({ way, verdict }) => [way.name, verdict]),
    [['giver -> a.langs', 'compatible']],
  );
  assert.deepEqual(
    subject.pipeline.revisions.map(({ ref }) => ref),
    ['production', 'main'],
  );
});

test('a bare revision in diff is one of the repository that NEW is in', needs('git'), () => {
  const { old, next } = loadOperands('production', `${other}#main:contracts/a.json`);
  assert.deepEqual([accepts(old, 'de'), accepts(next, 'de')], [false, true]);
});

test('a contract with no stage file cannot be run', async () => {
  await assert.rejects(new Runner(load({}), 1).run([]), /cannot be run, since "mine" has no stage file/);
});

const trace = join(outside, 'ran');
const OUTSIDE = /yaml:5: .*#production:\w+\.contract\.json:\d+: a path leads outside the repository/;
for (const [what, stage, expected] of [
  ['no repository', { ...at('a'), git: 'gone' }, /yaml:3: cannot fetch gone: .*\n.*relative to the file/],
  ['no revision', at('a', 'staging'), /yaml:4: .* has no tag, branch or commit "staging"\n.*pushed/],
  ['no commit', at('a', 'abc1234'), /yaml:4: .* has no tag, branch or commit "abc1234"/],
  [
    'no file',
    at('a.contract.json'),
    /yaml:5: .* has no file a.contract.json .*\n.*"contracts\/a.contract.json"/,
  ],
  ['no ref', { git: other, path: 'a' }, /yaml:3: "ref" is missing/],
  ['a misspelt key', { git: other, tag: 'production' }, /yaml:4: unknown key "tag"\n.*ref: TAG/],
  ['a bare URL', 'https://git.example.com/a.git', /yaml:3: a URL alone is not fetched/],
  [
    'no variable',
    at('a', '${STAGECHECK_UNSET}'),
    /yaml:4: the environment variable STAGECHECK_UNSET has no value/,
  ],
  [
    'an option as the URL',
    { ...at('a'), git: `--upload-pack=touch ${trace}` },
    /yaml:3: this is not the address/,
  ],
  ['a program as the URL', { ...at('a'), git: `ext::touch ${trace}` }, /yaml:3: this is not the address/],
  ['an option as the ref', at('a', '--all'), /yaml:4: "--all" is not the name of a tag/],
  ['a refspec as the ref', at('a', 'main:other'), /yaml:4: "main:other" is not the name of a tag/],
  [
    'a fault in their contract',
    at('typo.contract.json'),
    /yaml:5: .*#production:typo.contract.json:4: unknown key/,
  ],
  ['a path that leaves', at(`..${outside}/private.json`), /yaml:5: .* has no file/],
  ['a schema file outside', at('absolute.contract.json'), OUTSIDE],
  ['a $ref that leaves', at('ref.contract.json'), OUTSIDE],
  ['a mapped folder outside', at('mapped.contract.json'), OUTSIDE],
  ['examples outside', at('glob.contract.json'), OUTSIDE],
  ['an import that leaves', at('import.contract.json'), /yaml:5: .*import.proto:1: a path leads outside/],
  ['a link that leaves', at('link.contract.json'), /yaml:5: .*out\/private.json: there is no such file/],
])
  test(`${what} is refused at the pipeline's line`, needs('git'), () => {
    assert.throws(() => load({ stages: [stage] }), expected);
    assert.equal(existsSync(trace), false);
  });

test('a consumer that would accept everything by mistake is refused', needs('git'), () => {
  assert.throws(
    () => load({ consumers: { a: { repo: other, ref: 'production' } } }),
    /yaml:6: "repo" is no keyword/,
  );
  assert.throws(
    () => load({ consumers: { a: at('package.json') } }),
    /yaml:8: .*does not look like a schema/,
  );
});

test('a refused login neither prompts nor shows the credentials', needs('git'), async (context) => {
  const server = createServer((_, response) =>
    response.writeHead(401, { 'www-authenticate': 'Basic' }).end(),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  context.after(() => server.close());
  const host = `127.0.0.1:${server.address().port}`;
  const askpass = join(project({ ask: `#!/bin/sh\ntouch ${trace}\n` }), 'ask');
  chmodSync(askpass, 0o755);
  for (const git of [`http://k7Qw2xVb9Lm4@${host}/a.git`, '${THEIRS}']) {
    const cwd = project(filesOf({ stages: [{ git, ref: 'production', path: 'a' }] }));
    const env = {
      THEIRS: `http://ci:k7Qw2xVb9Lm4@${host}/a.git`,
      GIT_ASKPASS: askpass,
      no_proxy: '127.0.0.1',
    };
    const { code, output } = await stagecheck(['check', 'p', '--json'], { cwd, env });
    assert.equal(code, 2);
    assert.match(output, /p\.pipeline\.yaml:3: cannot fetch .*(prompts disabled|Authentication failed)/);
    assert.doesNotMatch(output, /k7Qw/);
  }
  assert.equal(existsSync(trace), false);
});
