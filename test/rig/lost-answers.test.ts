// How long a daemon's run waits for answers that never come. The waiter only records what it is asked.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { messageFromValue } from '../../src/core/message.ts';
import { profileOf } from '../../src/rig/ending/daemon-profile.ts';
import { EndDetector } from '../../src/rig/ending/end-detector.ts';
import { project } from '../support/cli.ts';
import { oneStage } from '../support/stages.ts';

const [TIMEOUT_MS, BATCH_MS, SHORT_MS] = [60_000, 1_000_000, 30_000];
const TAKEN = { isSettled: true, facts: { waiting: 0 }, port: { traits: {} } };

/** The longest wait of a run of 100 messages. */
async function longestWait({ answers, inlet, known = {} }) {
  const stage = new Project(project(oneStage({ stage: { stop: 'signal' } }))).stage('s');
  Object.assign(profileOf(stage), known);
  const detector = new EndDetector({ stage, inlet, hasEnded: false, refusals: {}, replicas: { groups: [] } });
  for (let id = 0; id < 100; id++) detector.pending.gave(messageFromValue({ id }));
  for (; detector.pending.answers < answers; detector.pending.answers++)
    detector.takes(Buffer.from('{}'), true);
  let longest = 0;
  const until = async (isMet, ms) => {
    if (!isMet()) longest = Math.max(longest, ms);
    return isMet();
  };
  await detector.await({
    waiter: { until },
    patienceMs: TIMEOUT_MS + BATCH_MS,
    batchMs: BATCH_MS,
    shortMs: SHORT_MS,
    isRepeatable: true,
    isCallOpen: () => false,
  });
  return longest;
}

test('a lost answer costs one timeout, and only a stage that has written nothing gets the time of its batch', async () => {
  assert.equal(await longestWait({ answers: 99, inlet: TAKEN }), TIMEOUT_MS);
  assert.equal(await longestWait({ answers: 0, inlet: TAKEN }), BATCH_MS);
});

test('a stage that is known to lose answers is allowed no second start once the broker says its input is taken', async () => {
  const known = (outputLagMs) => ({ timedOut: new Set(['answers']), outputLagMs });
  assert.equal(await longestWait({ answers: 99, known: known(0) }), SHORT_MS);
  assert.equal(await longestWait({ answers: 99, inlet: TAKEN, known: known(0) }), 400);
  assert.equal(await longestWait({ answers: 99, inlet: TAKEN, known: known(2000) }), 6000);
});
