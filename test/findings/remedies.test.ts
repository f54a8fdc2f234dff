import assert from 'node:assert/strict';
import { test } from 'node:test';
import { remedyFor } from '../../src/report/remedy.ts';
import { crashIf, judge, ORDER, subjectFor } from './in-memory.ts';

const subject = subjectFor();

/** The contract's keys after following the remedy to the letter. */
function pasted({ action, where, lines }) {
  const added = JSON.parse(`{${lines.join(',')}}`);
  if (action === 'waive') return { waive: added };
  const input = structuredClone(ORDER);
  Object.assign(input.properties[/at \/(\w+)$/.exec(where)?.[1]] ?? input, added);
  return { input };
}

for (const [line, stage, law = 'no-loss'] of [
  ['"maximum": 1234', crashIf(({ cents }) => cents > 1234)],
  ['"maxLength": 20', crashIf(({ name = '' }) => [...name].length > 20)],
  ['"pattern": "^[^&]*$"', crashIf(({ name }) => name?.includes('&'))],
  ['"not": {"type":"string","pattern":"\\r\\n"}', crashIf(({ name }) => name?.includes('\r\n'))],
  ['"required": ["name"]', crashIf(({ name }) => name === undefined)],
  ['"zero": "say why"', crashIf(({ cents }) => cents === 0)],
  ['"passthrough /city": "say why"', ({ city: _, ...rest }) => [rest], 'passthrough'],
]) {
  test(`pasting ${line} makes its finding go`, async () => {
    const { faults, judgements } = await judge(subject, stage, { laws: [law] });
    const remedy = remedyFor(faults[0], judgements[0].law, judgements[0].parts[0].part, subject);
    assert.deepEqual(remedy.lines, [line]);
    assert.deepEqual((await judge(subjectFor(pasted(remedy)), stage, { laws: [law] })).statuses, ['held']);
  });
}
