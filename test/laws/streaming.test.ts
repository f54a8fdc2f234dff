import assert from 'node:assert/strict';
import { test } from 'node:test';
import { statusOf } from '../../src/checks/verdict.ts';
import { Project } from '../../src/contract/project.ts';
import { subjectOf } from '../../src/contract/subject.ts';
import { judgeOn } from '../../src/engine/judge-law.ts';
import { messageFromValue } from '../../src/json/message.ts';
import { Lab } from '../../src/laws/lab.ts';
import { streaming } from '../../src/laws/streaming.ts';
import { Runner } from '../../src/rig/runner.ts';
import { flowProject } from '../flow/prove.ts';

function judged(stage) {
  const contract = { input: { type: 'object' }, kind: 'filter', stateful: true, promises: ['streaming'] };
  const runner = new Runner(subjectOf(new Project(flowProject({ contract, stage })).stage('s')), 1);
  const valid = [1, 2, 3, 4].map((id) => messageFromValue({ id }));
  return judgeOn(new Lab(runner), streaming, { valid, invalid: [] });
}

test('a stage that remembers may answer only from its second message on', async () => {
  const verdict = await judged({ run: 'read -r first; cat' });
  assert.deepEqual([statusOf(verdict), verdict.cases], ['held', 3]);
});
