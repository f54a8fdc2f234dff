import assert from 'node:assert/strict';
import { test } from 'node:test';
import { standsFor } from '../../src/engine/accepting/accepted.ts';
import { ACCEPTED_FILE, readAccepted, writeAccepted } from '../../src/engine/accepting/accepted-file.ts';
import { project } from '../support/cli.ts';
import { crashIf, judge, ORDER, subjectFor } from './in-memory.ts';

const subject = subjectFor();
const record = async (stage, laws) => (await judge(subject, stage, { laws, isRecording: true })).accepted;
const without =
  (...keys) =>
  (message) => [Object.fromEntries(Object.entries(message).filter(([key]) => !keys.includes(key)))];

test('an accepted crash stays accepted on another seed, and hides no other crash', async () => {
  const isKnown = ({ cents }) => cents < 0;
  const accepted = await record(crashIf(isKnown));
  assert.deepEqual(
    accepted.map(({ kind, when }) => [kind, when]),
    [['crash', { is: '< 0', at: '/cents' }]],
  );
  assert.deepEqual((await judge(subject, crashIf(isKnown), { accepted, seed: 2 })).statuses, ['held']);

  const worse = crashIf((message) => isKnown(message) || message.name === '');
  const { faults } = await judge(subject, worse, { accepted, seed: 2 });
  assert.deepEqual(
    faults.map(({ trigger }) => trigger),
    [{ is: 'empty-string', at: '/name' }],
  );
});

test('an accepted fault is accepted too where another law repeats it', async () => {
  const stage = crashIf(({ cents }) => cents < 0);
  const [[entry], { faults }] = [await record(stage), await judge(subject, stage)];
  const isAccepted = (keys) =>
    standsFor(
      entry,
      { law: 'message-order', fault: { ...faults[0], law: 'message-order', ...keys } },
      subject.contract,
    );
  assert.deepEqual([isAccepted({ sameAs: 'no-loss' }), isAccepted({})], [true, false]);
});

test('the laws that an accepted crash cut short are judged on the other messages', async () => {
  const laws = ['no-loss', 'passthrough'];
  const known = crashIf(({ city }) => city !== undefined);
  const accepted = await record(known, ['no-loss']);
  const { judgements } = await judge(subject, known, { laws, accepted });
  const unaided = await judge(subject, known, { laws });
  assert.ok(judgements[1].verdict.cases > 2 * unaided.judgements[1].verdict.cases);
});

test('an accepted field hides no other, and is not seen once it is fixed', async () => {
  const laws = ['passthrough'];
  const accepted = await record(without('name'), laws);
  assert.deepEqual(
    accepted.map(({ at, when }) => [at, when]),
    [['/name', undefined]],
  );
  const { faults } = await judge(subject, without('name', 'city'), { laws, accepted });
  assert.deepEqual(
    faults.map(({ place }) => place),
    [['city']],
  );
  const fixed = await judge(subject, without(), { laws, accepted });
  assert.deepEqual([fixed.statuses, fixed.seen.size], [['held'], 0]);
});

test('no law holds behind an accepted fault that every message shows', async () => {
  const laws = ['no-loss', 'passthrough'];
  const dead = crashIf(() => true);
  const { statuses, judgements, accepted } = await judge(subject, dead, { laws, isRecording: true });
  assert.deepEqual(statuses, ['skipped', 'skipped']);
  assert.match(judgements[1].verdict.skipped, /until the accepted fault under no-loss/);
  const other = crashIf(({ cents }) => cents < 0);
  assert.deepEqual((await judge(subject, other, { accepted })).statuses, ['broken']);
});

test('one odd key is accepted by its name, and not as any unknown field', async () => {
  const open = subjectFor({ input: { ...ORDER, additionalProperties: true } });
  const { accepted } = await judge(
    open,
    crashIf((message) => '' in message),
    { isRecording: true },
  );
  assert.deepEqual(
    accepted.map(({ when }) => when),
    [{ is: 'key ""' }],
  );
});

test('the file gives back what was written, and a mistake in it is refused with its line', () => {
  const root = project();
  const entry = { law: 'no-loss', kind: 'crash', when: { is: '= "a: b"', at: '/name' }, summary: 'It died.' };
  writeAccepted(root, new Map([['s', [entry]]]));
  assert.deepEqual(JSON.parse(JSON.stringify(readAccepted(root).get('s'))), [entry]);
  const faulty = project({ [ACCEPTED_FILE]: 's:\n  - law: no-loss\n    kind: crash\n    when: odd\n' });
  assert.throws(() => readAccepted(faulty), /:2: "when" cannot be "odd"/);
});
