import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { subjectOf } from '../../src/contract/subject.ts';
import { messageFromValue } from '../../src/core/message.ts';
import { emittedBy, messagesOf } from '../../src/core/script/history.ts';
import { Runner } from '../../src/engine/running/runner.ts';
import { contractFindings } from '../../src/tools/diff/contract-diff.ts';
import { report } from '../support/cli.ts';
import { feature } from '../support/stages.ts';
import { byName, factsOf, requiring, stagesProject } from './stages.ts';

const outputs = { audit: requiring('of', 'integer') };
const AUDITS = 'out(line); emit("audit", { of: m.id })';
const SEND = 'When upstream sends: >> {"id": 1} // {"id": 2}';

test('named outputs are recorded apart from the fence, validated and compared', async () => {
  const both = 'Then the "audit" output receives: // | of | // | 2 | // | 1 |';
  const given = (name) => `Given the "${name}" stage`;
  const scenarios = {
    piped: [given('piped'), SEND, both, 'And downstream receives 2 messages'],
    talk: [given('piped'), SEND, both, SEND, 'Then the "audit" output receives 4 messages'],
    filed: [given('filed'), SEND, both],
    daemon: [given('daemon'), SEND, both],
    wrong: [given('piped'), SEND, 'Then the "audit" output receives nothing'],
    late: [given('late'), SEND, 'Then the "audit" output receives nothing', SEND],
    misspelt: [given('piped'), SEND, 'Then the "audti" output receives nothing'],
    misfit: [given('misfit'), 'When upstream sends: >> {"id": 1}', 'Then downstream receives 1 message'],
    counting: [given('counting'), SEND, 'Then every order of the messages gives the same result'],
  };
  const cwd = stagesProject(
    {
      piped: [{ outputs }, AUDITS],
      late: [
        { outputs },
        'out(line); if (seen.add(line).size === 1) process.on("exit", () => emit("audit", { of: 1 }))',
      ],
      filed: [{ outputs }, AUDITS, { outputs: { audit: 'file' } }],
      daemon: [{ outputs }, AUDITS, { stop: 'signal' }],
      misfit: [{ outputs }, 'out(line); emit("audit", { of: "x" })'],
      counting: [{ outputs }, 'out(line); emit("audit", { of: seen.add(line).size + 10 * m.id })'],
    },
    { 'features/a.feature': feature(scenarios, '') },
  );
  const named = byName(await report(['test'], { cwd }));
  for (const name of ['piped', 'talk', 'filed', 'daemon'])
    assert.equal(named[name].status, 'passed', named[name].reason);
  assert.match(named.wrong.reason, /The "audit" output received 2 messages, not 0/);
  assert.match(named.late.reason, /More came later than an earlier step had said/);
  assert.match(named.misspelt.reason, /has no output "audti"/);
  assert.match(named.misfit.reason, /does not fit the schema of the "audit" output/);
  assert.equal(factsOf(named.counting).output, 'audit');
});

test('a stalled output leaves the others flowing, and loses nothing', async () => {
  const subject = subjectOf(new Project(stagesProject({ s: [{ outputs }, AUDITS] })).stage('s'));
  const rig = await new Runner(subject, 1).openRig();
  try {
    await rig.perform({ do: 'stall', output: 'audit' });
    await rig.perform({ do: 'send', messages: [1, 2, 3].map((id) => messageFromValue({ id })) });
    await rig.perform({ do: 'await', until: { of: 'received', count: 3 } });
    assert.deepEqual([messagesOf(rig.history, 'received').length, emittedBy(rig.history).length], [3, 0]);
    await rig.perform({ do: 'resume', output: 'audit' });
    await rig.perform({ do: 'close' });
    assert.equal(emittedBy(rig.history, 'audit').length, 3);
  } finally {
    await rig.stop();
  }
});

test('an output that is dropped, added or widened breaks a contract, and one that is narrowed does not', () => {
  const project = new Project(
    stagesProject({
      none: [],
      whole: [{ outputs }],
      any: [{ outputs: { audit: requiring('of', 'number') } }],
    }),
  );
  const weights = (...names) => {
    const [before, after] = names.map((name) => project.stage(name).contract);
    return contractFindings({ before, after, sides: { from: 'old', to: 'new' }, strict: false })
      .filter(({ part }) => part === 'outputs.audit')
      .map(({ weight }) => weight);
  };
  assert.deepEqual(
    [
      weights('whole', 'none'),
      weights('none', 'whole'),
      weights('whole', 'any'),
      weights('any', 'whole'),
      weights('any', 'any'),
    ],
    [['breaking'], ['breaking'], ['breaking'], ['added'], []],
  );
});

test('an output with a reserved name, or a wire for none, is refused', () => {
  const root = stagesProject({
    a: [{ outputs: { errors: true } }],
    b: [{ outputs }, '', { outputs: { audti: 'file' } }],
  });
  const load = (name) => () => new Project(root).stageAt(join(root, `stages/${name}/stage.json`));
  assert.throws(load('a'), /an output cannot be named "errors"/);
  assert.throws(load('b'), /the contract names no output "audti"/);
});
