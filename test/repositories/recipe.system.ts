// The guide's own files and commands, with local repositories in place of its host.
import assert from 'node:assert/strict';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { parse } from 'yaml';
import { textsIn } from '../docs/pages.ts';
import { CLI, needs, project, report, run, stagecheck } from '../support/cli.ts';
import { commit, git, repository } from './repository.ts';

const [mailer, careless, local, ofConsumer, workflow] = textsIn('docs/guides/repositories.md', 'yaml');
const checkout = careless.replace('[id]', '[id, email]');
const ofProducer = local.replace(
  '../../mailer',
  '"https://ci:${CONTRACTS_TOKEN}@git.example.com/shop/mailer.git"',
);
const TOKEN = 'k7Qw2xVb9Lm4';

test('the recipe lets a field go only once its consumer is deployed without it', needs('git'), async () => {
  const host = project();
  const env = {
    CONTRACTS_TOKEN: TOKEN,
    GIT_ALLOW_PROTOCOL: 'file',
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: `url.file://${host}/.insteadOf`,
    GIT_CONFIG_VALUE_0: `https://ci:${TOKEN}@git.example.com/shop/`,
  };
  const [producer, consumer] = [
    ['checkout', checkout, ofProducer],
    ['mailer', mailer, ofConsumer],
  ].map(([name, contract, pipeline]) => {
    const folder = repository({
      [`contracts/${name}.contract.yaml`]: contract,
      'contracts/can-deploy.pipeline.yaml': pipeline,
      deploy: '#!/bin/sh\necho Deployed\n',
    });
    chmodSync(join(folder, 'deploy'), 0o755);
    git(host, 'clone', '--bare', folder, `${name}.git`);
    git(folder, 'remote', 'add', 'origin', join(host, `${name}.git`));
    return folder;
  });
  const commands = parse(workflow)
    .jobs.deploy.steps.flatMap((step) => step.run ?? [])
    .slice(1);
  const script = commands.join('\n').replace('npx stagecheck', `'${process.execPath}' '${CLI}'`);
  const deploy = (cwd) => run('sh', ['-ec', script], { cwd, env });
  const deployed = (name) => git(join(host, `${name}.git`), 'rev-parse', 'production');

  const [first, withoutEmail] = [
    deployed('checkout'),
    commit(producer, { 'contracts/checkout.contract.yaml': checkout.replace('[id, email]', '[id]') }),
  ];
  const refused = await deploy(producer);
  assert.equal(refused.code, 1, refused.output);
  assert.match(refused.stdout, /"checkout" may give a message that the "mailer" consumer does not take/);
  assert.ok(
    refused.stdout.includes(
      `"production" of https://git.example.com/shop/mailer.git is commit ${deployed('mailer')}`,
    ),
  );
  assert.doesNotMatch(refused.output, new RegExp(`Deployed|${TOKEN}`));
  assert.equal(deployed('checkout'), first);

  const tolerant = commit(consumer, { 'contracts/mailer.contract.yaml': mailer.replace('[email]', '[id]') });
  for (const cwd of [consumer, producer]) {
    const { code, output } = await deploy(cwd);
    assert.equal(code, 0, output);
  }
  assert.deepEqual([deployed('mailer'), deployed('checkout')], [tolerant, withoutEmail]);

  const cwd = consumer;
  const page = async () => {
    assert.equal((await stagecheck(['docs'], { cwd, env })).code, 0);
    return readFileSync(join(cwd, 'reports/specs/pipelines/can-deploy.md'), 'utf8');
  };
  assert.match(await page(), /\[fits\].*stale/, 'it was checked against the producer as it was');

  project({ 'contracts/mailer.contract.yaml': mailer }, cwd);
  const { code, laws, revisions } = await report(['check'], { cwd, env });
  assert.deepEqual([code, laws.map(({ law, status }) => [law, status])], [1, [['fits', 'broken']]]);
  const repositoryShown = 'https://git.example.com/shop/checkout.git';
  assert.deepEqual(revisions, [{ repository: repositoryShown, ref: 'production', commit: withoutEmail }]);
  const shown = await page();
  assert.match(shown, /\[fits\].*broken/);
  assert.match(shown, /another repository: .*checkout\.git#production:contracts\/checkout\.contract\.yaml/);
  assert.doesNotMatch(shown, new RegExp(`${TOKEN}|${withoutEmail}|stagecheck-tree`));

  const url = `https://ci:${TOKEN}@git.example.com/shop/checkout.git`;
  const old = `${url}#${first.slice(0, 8)}:contracts/checkout.contract.yaml`;
  const diff = await stagecheck(['diff', old, 'contracts/can-deploy.pipeline.yaml#checkout'], { cwd, env });
  assert.equal(diff.code, 1, diff.output);
  assert.deepEqual(diff.stdout.split('\n').slice(0, 2), [
    `OLD  ${repositoryShown}#${first.slice(0, 8)}:contracts/checkout.contract.yaml  (commit ${first})`,
    `NEW  ${repositoryShown}#production:contracts/checkout.contract.yaml  (commit ${withoutEmail})`,
  ]);
});

test(
  'laws that need a run are unknown, and nothing of the other repository is run',
  needs('git'),
  async () => {
    const trace = join(project(), 'ran');
    const other = repository({
      'contracts/a.contract.yaml':
        'stage: a\ninput: { type: object }\npromises: [its-own]\nwaive: { fits: no need }',
      'stages/a/stage.yaml': `contract: a\nrun: touch ${trace}`,
      'plugins/law.mjs': `import { writeFileSync } from 'node:fs'; writeFileSync('${trace}', '');`,
    });
    const cwd = project({
      'contracts/b.contract.yaml': 'stage: b\ninput: { type: object }',
      'stages/b/stage.yaml': `contract: b\nrun: touch ${trace}\nneeds: [not-installed]`,
      'contracts/p.pipeline.json': {
        pipeline: 'p',
        stages: [{ git: other, ref: 'production', path: 'contracts/a.contract.yaml' }, 'b'],
      },
    });
    const { code, law, laws, errors } = await report(['check', 'p'], { cwd, env: { CI: 'true' } });
    assert.deepEqual([code, law('conforms').status, errors.length], [2, 'unknown', 1]);
    assert.deepEqual(
      laws.filter(({ status }) => status === 'held').map((each) => each.law),
      ['fits'],
    );
    assert.match(errors[0], /cannot be run, since "a" is in another repository\n.*--law fits/);
    assert.throws(() => readFileSync(trace), /ENOENT/);
  },
);
