// The stock frameworks of examples/frameworks, each with a faulty twin.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { exampleFiles } from '../docs/pages.ts';
import { needs, project, report } from '../support/cli.ts';
import { addressesOf } from '../transports/wired.ts';

async function check(stage, brokers, options, [sound, faulty] = ['', '']) {
  const files = Object.entries(exampleFiles('frameworks')).map(([path, text]) => [
    path,
    text.replace('run: python3', 'run: frameworks-python').replace(sound, faulty),
  ]);
  const cwd = project(Object.fromEntries(files));
  return report(['check', stage, '--seed', '1', ...options], { cwd, env: await addressesOf(...brokers) });
}

for (const [stage, brokers, law, fault] of [
  ['price', ['rabbitmq'], 'rules', ['"total": cents * quantity', '"total": cents * quantity // 100 * 100']],
  ['ship', [], 'passthrough', [', "subject": event["subject"]', '']],
]) {
  const programs = needs('frameworks-python', ...brokers.map((name) => `${name}-server`));
  test(`${stage} keeps its contract, and its faulty twin breaks ${law}`, programs, async () => {
    const sound = await check(stage, brokers, []);
    assert.equal(sound.code, 0, JSON.stringify(sound.laws.filter(({ status }) => status !== 'held')));
    assert.deepEqual((await check(stage, brokers, ['--law', law], fault)).broken, [law]);
  });
}
