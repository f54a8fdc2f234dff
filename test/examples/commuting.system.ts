// The steps on pairs of stages, on shell stages that start at once.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { describePairs } from '../../src/laws/pipelines/commute-table.ts';
import { project, report } from '../support/cli.ts';
import { feature, MESSAGE } from '../support/stages.ts';

const STAGES = {
  ab: 'sed s/a/b/g',
  bc: 'sed s/b/c/g',
  copy: 'cat',
  drop: 'sed d',
  stamp: `sed "s/}/,\\"pid\\":$$}/"`,
  // Each start lets through another line.
  fickle: 'echo >> starts; sed -n "$(($(wc -l < starts) % 3 + 1))p"',
  // Only the second message that it sees is changed.
  second: 'sed 2s/a/z/',
};
const SEND =
  'When upstream sends: >> {"id": 1, "text": "q"} // {"id": 2, "text": "a"} // {"id": 3, "text": "r"}';

/** The stages, the claim, its status, and what the reason must say. */
const CASES = [
  ['ab, copy', '"ab" and "copy" commute', 'passed'],
  ['ab, bc', '"ab" and "bc" commute', 'failed', /different outputs/],
  ['bc, copy, ab', '"ab" and "bc" do not commute', 'passed'],
  ['ab, second', '"ab" and "second" do not commute', 'passed'],
  ['ab, copy', '"ab" and "copy" do not commute', 'failed', /same outputs, on 3 messages/],
  ['stamp, copy', '"stamp" and "copy" do not commute', 'failed', /same outputs/],
  ['drop, copy', '"drop" and "copy" commute', 'error', /nothing comes out/],
  ['fickle, copy', '"fickle" and "copy" commute', 'error', /come and go/],
  ['fickle, copy', '"fickle" and "copy" do not commute', 'error', /come and go/],
  ['ab, copy', '"ab" and "cpoy" commute', 'error', /no stage "cpoy"/],
  ['ab, copy', '"ab" and "ab" commute', 'error', /one stage twice/],
];

test('a claim about a pair passes only on evidence', async () => {
  const files = Object.entries(STAGES).flatMap(([name, run]) => [
    [
      `contracts/${name}.contract.json`,
      { stage: name, kind: 'filter', input: MESSAGE, id: '/id', writes: ['/text', '/pid'] },
    ],
    [`stages/${name}/stage.json`, { contract: name, run }],
  ]);
  const steps = CASES.map(([stages, claim], at) => [
    at,
    [`Given the stages "${stages}"`, SEND, `Then ${claim}`],
  ]);
  const cwd = project({
    ...Object.fromEntries(files),
    'features/a.feature': feature(Object.fromEntries(steps), ''),
  });
  const { scenarios, notes } = await report(['test'], { cwd });
  for (const [at, [, claim, status, reason = /^$/]] of CASES.entries()) {
    assert.equal(scenarios[at].status, status, `${claim}: ${scenarios[at].reason}`);
    assert.match(scenarios[at].reason ?? '', reason);
  }
  const witnesses = notes
    .flatMap((note) => note.split('Sent:').slice(1))
    .map((sent) => sent.trim().split(/\s+/));
  assert.deepEqual(witnesses, [['{"id":2,"text":"a"}'], ['{"id":1,"text":"q"}', '{"id":2,"text":"a"}']]);
  assert.match(notes.join(), /differ at \/pid/);
});

test('a pair that could not be judged is not said to commute', () => {
  const subject = { name: 'p', stages: [{ name: 'a' }, { name: 'b' }] };
  assert.match(
    describePairs(subject, [{ stages: [1, 0], agreement: 'unknown' }], 1),
    /a {2}could not be judged with b\n/,
  );
});
