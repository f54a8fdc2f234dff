import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { messageFromValue } from '../../src/core/message.ts';
import { profileOf } from '../../src/rig/ending/daemon-profile.ts';
import { EndDetector } from '../../src/rig/ending/end-detector.ts';
import { project } from '../support/cli.ts';
import { oneStage } from '../support/stages.ts';

/** A filter gets one message, answers so often, passes its fence, and then answers once more. */
async function wasHastyAfter(answers) {
  const files = oneStage({ contract: { kind: 'filter' }, stage: { stop: 'signal' } });
  const stage = new Project(project(files)).stage('s');
  const [message, fence] = [1, 738291640].map((id) => messageFromValue({ id }));
  profileOf(stage).fence = { message: fence, token: '738291640', outputs: 1, named: [], requests: [] };
  const echo = ([{ bytes }]) => void (endDetector.takes(bytes, true) || endDetector.pending.answers++);
  const endDetector = new EndDetector({
    stage,
    hasEnded: false,
    refusals: {},
    replicas: { groups: [] },
    send: echo,
  });
  endDetector.pending.gave(message);
  for (let count = 0; count < answers; count++) echo([message]);
  const waiter = { until: async (isMet) => isMet() };
  await endDetector.await({ waiter, patienceMs: 1, shortMs: 1, isRepeatable: true, isCallOpen: () => false });
  assert.equal(endDetector.wasHasty, false);
  echo([message]);
  return endDetector.wasHasty;
}

test('a run is made again for an answer that its fence overtook, and not for a repeat, which that could hide', async () => {
  assert.deepEqual([await wasHastyAfter(0), await wasHastyAfter(1)], [true, false]);
});
