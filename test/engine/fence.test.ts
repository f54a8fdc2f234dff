// What the search for a fence learns of a daemon's calls.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { subjectOf } from '../../src/contract/subject.ts';
import { Runner } from '../../src/engine/running/runner.ts';
import { profileOf } from '../../src/rig/ending/daemon-profile.ts';
import { project } from '../support/cli.ts';
import { CALL, nodeStage, oneStage } from '../support/stages.ts';

async function study(atStart) {
  const before = `${CALL} (await import('node:fs')).appendFileSync('starts', '.'); ${atStart}`;
  const cwd = project(
    oneStage({
      contract: { services: { api: { env: 'API' } } },
      stage: { stop: 'signal' },
      code: nodeStage('await call(m.id); out(line)', before),
    }),
  );
  const stage = new Project(cwd).stage('s');
  await new Runner(subjectOf(stage), 1).findFences();
  return { ...profileOf(stage), starts: readFileSync(join(cwd, 'stages/s/starts'), 'utf8').length };
}

describe('the search for a fence', { concurrency: 2 }, () => {
  test('learns its call in one start, and that there is none at start-up', async () => {
    const { fence, callsOnlyForMessages, starts } = await study('');
    assert.deepEqual([fence.requests.length, callsOnlyForMessages, starts], [1, true, 1]);
    assert.ok(fence.requests[0].includes(fence.token));
  });

  test('does not rule out a call at start-up where there is one', async () => {
    assert.equal((await study("await call('settings');")).callsOnlyForMessages, false);
  });
});
