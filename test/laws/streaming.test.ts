import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { subjectOf } from '../../src/contract/subject.ts';
import { messageFromValue } from '../../src/core/message.ts';
import { statusOf } from '../../src/core/verdict.ts';
import { judgeOn } from '../../src/engine/judge-law.ts';
import { Runner } from '../../src/engine/running/runner.ts';
import { Session } from '../../src/engine/session.ts';
import { streaming } from '../../src/laws/messages/streaming.ts';
import { flowProject } from '../flow/prove.ts';

function judged(stage) {
  const contract = { input: { type: 'object' }, kind: 'filter', stateful: true, promises: ['streaming'] };
  const runner = new Runner(subjectOf(new Project(flowProject({ contract, stage })).stage('s')), 1);
  const valid = [1, 2, 3, 4].map((id) => messageFromValue({ id }));
  return judgeOn(new Session(runner), streaming, { valid, invalid: [] });
}

test('a stage that remembers may answer only from its second message on', async () => {
  const verdict = await judged({ run: 'read -r first; cat' });
  assert.deepEqual([statusOf(verdict), verdict.cases], ['held', 3]);
});
