// An early run of a trial counts only if it reached the moment that the trial aims at.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { subjectOf } from '../../src/contract/subject.ts';
import { messageFromValue } from '../../src/core/message.ts';
import { send } from '../../src/core/script/script.ts';
import { Runner } from '../../src/engine/running/runner.ts';
import { forBusyMachine, hadWorkLeft, reachedEveryMilestone } from '../../src/laws/flow/early-trials.ts';
import { project } from '../support/cli.ts';
import { oneStage } from '../support/stages.ts';

const messages = [messageFromValue({ id: 1 })];
const [SPINS, SILENT] = ['while :; do :; done', 'exec cat >/dev/null'];

/** A stage that is expected to miss its milestone gets a short timeout. */
async function reaches(run, timeoutMs, scriptFor) {
  const stage = new Project(project(oneStage({ stage: { run, timeout: `${timeoutMs}ms` } }))).stage('s');
  const runner = new Runner(subjectOf(stage), 1);
  const script = forBusyMachine(scriptFor(timeoutMs), stage);
  return reachedEveryMilestone(await runner.perform(await runner.openRig(), script));
}

describe('an early run does not count', { concurrency: 3 }, () => {
  for (const [when, failing, scriptFor] of [
    [
      'if the output that it waited for did not come',
      SILENT,
      (atMostMs) => [send(messages), { do: 'await', until: { of: 'received', count: 1 }, atMostMs }],
    ],
    ['if the stage was still busy when a pause began', SPINS, () => [{ do: 'pause', ms: 1 }]],
    ['if the watch for an acknowledgement gave up', SILENT, () => [{ do: 'watch', messages, outputs: [1] }]],
  ])
    test(when, async () => {
      assert.equal(await reaches(failing, 200, scriptFor), false);
      assert.equal(await reaches('exec cat', 20_000, scriptFor), true);
    });
});

test('an output just after a kill does not show that the stage had work left', () => {
  const outputAt = (at) => ({
    events: [
      { type: 'signalled', at: 100 },
      { type: 'received', at },
    ],
  });
  assert.deepEqual(
    [90, 120, 400].map((at) => hadWorkLeft(outputAt(at), 50)),
    [false, false, true],
  );
});
