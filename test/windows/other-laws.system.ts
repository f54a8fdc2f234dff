import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { subjectOf } from '../../src/contract/subject.ts';
import { judgeOn } from '../../src/engine/judge-law.ts';
import { Runner } from '../../src/engine/running/runner.ts';
import { Session } from '../../src/engine/session.ts';
import { badLines } from '../../src/generate/corpus/bad-lines.ts';
import { someMessages } from '../../src/generate/corpus/corpus.ts';
import { onTimeline } from '../../src/generate/events/timeline.ts';
import { ledgerOf } from '../../src/judge/windows/ledger.ts';
import { conforms } from '../../src/laws/messages/conforms.ts';
import { deterministic } from '../../src/laws/messages/deterministic.ts';
import { errorStore } from '../../src/laws/messages/error-store.ts';
import { framing } from '../../src/laws/messages/framing.ts';
import { windowedProject } from './windowed.ts';

const WINDOWER = readFileSync(join(import.meta.dirname, 'stages', 'windower.mjs'), 'utf8');
const STORING = { size: 60_000, combine: 'sum', lateness: 10_000, stores: true };
const crlf = { ...framing, parts: framing.parts.filter(({ name }) => name === 'crlf') };

/** `edit` is a piece of the stage's source, and what to put in its place. */
function setUp(spec, { variant = 'sound', edit = ['', ''], contract } = {}) {
  assert.ok(WINDOWER.includes(edit[0]));
  const more = {
    'stages/s/windower.mjs': WINDOWER.replace(...edit),
    'contracts/later.ndjson': JSON.stringify({ key: 'a', at: Date.UTC(2030, 0), value: 1, item: 'x' }),
  };
  const stage = new Project(windowedProject(spec, variant, { contract, more })).stage('s');
  const session = new Session(new Runner(subjectOf(stage), 1));
  const generated = onTimeline(session.contract, 1, someMessages(session.contract, 1, 40));
  const valid = [...session.contract.examples(), ...generated];
  return {
    session,
    valid,
    judge: (law) => judgeOn(session, law, { valid, invalid: badLines(session.contract, 1) }),
  };
}

async function assertKeeps({ judge }, ...laws) {
  for (const law of laws) {
    const { faults, unknown, cases } = await judge(law);
    assert.deepEqual([faults.map(({ summary, facts }) => [summary, facts]), unknown], [[], undefined]);
    assert.ok(cases > 0);
  }
}

describe('the laws that every stage gets, of an aggregate', { concurrency: 3 }, () => {
  const AT_RANDOM = ["(is('fires-in-bundles') ? 2 : 0)", 'Math.floor(Math.random() * 3)'];
  for (const spec of [
    { ...STORING, early: 1, delay: 0 },
    { gap: 30_000, combine: 'list', early: 1, discards: true, isUnstated: true },
    { combine: 'count', early: 1 },
  ])
    test(`panes that are bundled at random blame no one: ${JSON.stringify(spec)}`, () =>
      assertKeeps(setUp(spec, { edit: AT_RANDOM }), crlf, errorStore, deterministic));

  test('a result that is random is still caught among early panes', async () => {
    const edit = ['COMBINES[spec.combine](events)', 'Math.random()'];
    const { faults } = await setUp({ ...STORING, early: 2, isUnstated: true }, { edit }).judge(deterministic);
    assert.match(faults[0].cause, /volatile: \[\/result\]/);
  });

  test('a stage that never flushes, and says so, is shown a last watermark', async () => {
    const contract = { waive: { 'batch-equals-stream': 'it runs for ever' } };
    await assertKeeps(setUp(STORING, { variant: 'never-flushes', contract }), conforms, errorStore);
  });

  test('generated events follow the examples in time', () => {
    const examples = ['later.ndjson'];
    const { session, valid } = setUp({ ...STORING, delay: 0 }, { contract: { examples } });
    assert.equal(valid.length, 41);
    assert.equal(ledgerOf(session.contract, valid).events.filter(({ isLate }) => isLate).length, 0);
  });

  const BAD_LINE = 'if (line.trim() && spec.stores)';
  for (const [fault, edit, telling] of [
    ['stores nothing', [BAD_LINE, 'if (false)'], /did not reach the error store/],
    ['loses its watermark', [' && Number.isFinite(event.at)', ''], /breaks "input" cost a valid message/],
  ])
    test(`error-store catches one that ${fault} on a bad line`, async () => {
      const { faults } = await setUp({ ...STORING, delay: 0 }, { edit }).judge(errorStore);
      assert.match(faults[0].summary, telling);
    });
});
