import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { subjectOf } from '../../src/contract/subject.ts';
import { needs, report } from '../support/cli.ts';
import { addressesOf, assertHeld } from '../transports/wired.ts';
import { blame, verdicts, windowedProject } from './windowed.ts';

const SPEC = { size: 60_000, combine: 'sum', lateness: 10_000, stores: true };

function onRedis(spec, variant = 'sound') {
  const lists = { URL: '${input.url}', IN: '${input.name}', OUT: '${output.name}', DEAD: '${errors.name}' };
  return windowedProject(spec, variant, {
    stage: {
      run: 'exec node --import ./on-redis.mjs windower.mjs',
      input: 'redis-list',
      output: 'redis-list',
      errors: 'redis-list',
      timeout: '20s',
      env: { ...lists, SPEC: JSON.stringify(spec), VARIANT: variant },
    },
    more: { 'stages/s/on-redis.mjs': readFileSync(join(import.meta.dirname, 'stages', 'on-redis.mjs')) },
  });
}

describe('an aggregate that is a daemon', needs('redis-server'), () => {
  test('keeps every law, with no quiet period as evidence', async () => {
    const cwd = onRedis({ ...SPEC, delay: 5000 });
    const result = await report(['check', 's', '--seed', '1'], { cwd, env: await addressesOf('redis') });
    assertHeld(
      result,
      'conforms',
      'no-loss',
      'windows',
      'watermarks',
      'late-data',
      'error-store',
      'deterministic',
    );
    assert.match(result.law('batch-equals-stream').reason, /daemon has no end/);
    assert.match(result.law('no-duplicates').reason, /under "windows"/);
    assert.doesNotMatch(result.notes.join(), /quiet period/);
  });

  test('is caught when an event that came too late has a pane', async () => {
    const faults = blame(
      await verdicts(onRedis({ ...SPEC, stores: false }, 'never-drops'), 1, ['late-data']),
    );
    assert.match(faults[0].summary, /too late/);
  });
});

test('where a transport mixes up the order, the laws that need it are moot', () => {
  const mootOn = (spec, input, output) => {
    const cwd = windowedProject(spec, 'sound', { stage: { input, output } });
    return subjectOf(new Project(cwd).stage('s')).contract.inapplicable;
  };
  const partitioned = { transport: 'kafka', partitions: 3 };
  const plain = { size: 60_000, combine: 'sum' };
  for (const law of ['windows', 'late-data', 'message-order', 'deterministic', 'error-store'])
    assert.match(mootOn(plain, partitioned, 'kafka')[law], /several partitions.*which events were late/);
  assert.match(
    mootOn({ ...plain, early: 2 }, 'kafka', partitioned).windows,
    /which output of a window was first/,
  );
  assert.equal(mootOn(plain, 'kafka', partitioned).windows, undefined);
  assert.equal(mootOn({ combine: 'sum' }, partitioned, 'kafka').windows, undefined);
});
