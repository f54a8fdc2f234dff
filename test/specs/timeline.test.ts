import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseXml } from '@rgrove/parse-xml';
import { messageFromBytes } from '../../src/core/message.ts';
import { isTimeline } from '../../src/core/timeline.ts';
import { timelineOf } from '../../src/engine/timeline-of.ts';
import { timelineSvg } from '../../src/report/timeline-svg.ts';

const message = (text) => messageFromBytes(Buffer.from(text));
const run = (events, stages = ['s']) => ({ events, stages, log: [], caveats: [] });
const call = { type: 'requested', service: 'crm', method: 'GET', target: '/a' };

test('each event has its lane, and a call lasts until its answer or the end', () => {
  const { ms, lanes } = timelineOf(
    run([
      { at: 10, type: 'sent', stage: 0, message: message('1') },
      { at: 20, ...call, call: 1, failed: true },
      { at: 25, type: 'answered', service: 'crm', call: 1, status: 503 },
      { at: 30, ...call, call: 2, failed: false },
      { at: 40, type: 'stored', stage: 0, record: message('2') },
      { at: 45, type: 'received', stage: 0, message: message('3') },
      { at: 46, type: 'repeated', answer: { type: 'received', stage: 0, message: message('3') } },
      { at: 50, type: 'signalled', stage: 0, copy: 2, signal: 'SIGKILL' },
      { at: 55, type: 'novelty', depth: 3, payload: {} },
      { at: 56, type: 'acted', act: 'stall', output: 'graph' },
      { at: 57, type: 'emitted', stage: 0, output: 'graph', message: message('4') },
      { at: 60, type: 'exited', stage: 0, copy: 1, code: 1 },
    ]),
  );
  const told = ({ kind, at, until, label }) => `${kind} ${at}${until ? `-${until}` : ''} ${label}`;
  assert.equal(ms, 50);
  assert.deepEqual(
    lanes.map(({ name, marks }) => [name, ...marks.map(told)]),
    [
      ['upstream', 'message 0 1'],
      ['s', 'sign 45 novelty, depth: 3'],
      ['s, copy 1', 'trouble 50 exited with status 1'],
      ['s, copy 2', 'sign 40 SIGKILL'],
      ['crm', 'trouble 10-15 503 GET /a', 'call 20-50 open GET /a'],
      ['downstream', 'message 35 3', 'sign 36 again: 3'],
      ['graph', 'sign 46 stalls', 'message 47 4'],
      ['error store', 'trouble 30 2'],
    ],
  );
  assert.equal(timelineOf(run([{ type: 'sent', stage: 0, message: message('1') }])), undefined);
});

test('a long run stays small, keeps what went wrong, and says what it left out', () => {
  const events = Array.from({ length: 20_000 }, (_, at) => ({
    ...call,
    at,
    call: at,
    service: `service ${at % 40}`,
    target: `/${'x'.repeat(500)}`,
    failed: at === 12_345,
  }));
  const timeline = timelineOf(run(events));
  const json = JSON.stringify(timeline);
  assert.ok(json.length < 60_000 && isTimeline(JSON.parse(json)));
  assert.match(json, /"trouble"[^}]*"at":12345/);
  assert.match(timelineSvg(timeline), /30 of 500 shown.*and 26 more lanes/);
});

test("users' text stays text in a picture that is well-formed XML", () => {
  const nasty = '</text><script>"&\'';
  const bytes = Buffer.concat([Buffer.from(`${nasty}\0\uffff`), Buffer.of(0xff)]);
  const events = [
    { at: 0, type: 'sent', stage: 0, message: messageFromBytes(bytes) },
    { at: 0, ...call, service: nasty, call: 1 },
  ];
  const { root } = parseXml(timelineSvg(timelineOf(run(events))));
  assert.ok(root.text.includes(`${nasty}\\u0000\\uffff\ufffd`));
  assert.ok(root.attributes['aria-label'].endsWith(nasty));
  assert.doesNotMatch(JSON.stringify(root), /"name":"script"/);
});
