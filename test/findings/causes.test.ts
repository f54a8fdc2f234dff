import assert from 'node:assert/strict';
import { test } from 'node:test';
import { logTail } from '../../src/core/script/log.ts';
import { causeFor } from '../../src/report/languages.ts';
import { Terminal } from '../../src/report/terminal.ts';

test('a usual cause names a language only where the stage is in it', () => {
  const fault = { cause: 'Why.', causeIn: { php: 'PHP.', go: 'Go.' }, facts: [] };
  const causeOf = (shell, build) => causeFor(fault, [{ command: { shell }, build }]);
  assert.equal(causeOf('/usr/bin/php8.2 stage'), 'Why. PHP.');
  assert.equal(causeOf('./stage', 'go build .'), 'Why. Go.');
  assert.equal(causeOf('node php/go.js'), 'Why.');
  assert.equal(causeOf("jq 'if .a then go else php end'"), 'Why.');
});

test('a log loses its colour codes', () => {
  assert.deepEqual(logTail(['\u001b[31mERROR\u001b[39m: no', '\u001b[0m']), ['ERROR: no']);
});

test('a stack trace that is indented with tabs is shown with spaces', () => {
  assert.deepEqual(logTail(['Error', '\tfrom a.rb:3']), ['Error', '  from a.rb:3']);
});

test('a note on the run is printed once, and not for a broken law', () => {
  let text = '';
  const stream = { write: (chunk) => (text += chunk), cork() {}, uncork() {} };
  const part = (status, notes, note) => ({ law: { status, note, cases: 1 }, faults: [], notes });
  const parts = [
    part('held', ['Few ids.']),
    part('held', ['Few ids. A timed wait.']),
    part('broken', ['Unreached.', 'The pairs.'], 'The pairs.'),
  ];
  new Terminal(stream).finish(parts, { verdict: 'fail', errors: [] }, 1, new Map());
  assert.deepEqual(text.match(/Note: .*/g), ['Note: Few ids. A timed wait.', 'Note: The pairs.']);
});
