import assert from 'node:assert/strict';
import { test } from 'node:test';
import { judgeRun } from '../../src/judge/checks/judge-run.ts';
import { pair } from '../../src/judge/pairing/pair.ts';
import { contractOf, historyOf, subjectFor } from './written.ts';

function written(clauses, sent, received) {
  const [contract, history] = [contractOf(clauses), historyOf(sent, received)];
  const { outcomes, strays } = pair(history, contract);
  const texts = (messages) => messages.map(({ bytes }) => String(bytes));
  return {
    outputs: outcomes.map(({ outputs }) => texts(outputs)),
    strays: texts(strays),
    findings: [...new Set(judgeRun(history, subjectFor(contract)).map(({ law, kind }) => `${law} ${kind}`))],
  };
}

test('by id, in any order', () => {
  const { outputs, findings } = written(
    { id: '/id', writes: ['/w'] },
    ['{"id":1}', '{"id":2}'],
    ['{"id":2,"w":1}', '{"id":1,"w":2}'],
  );
  assert.deepEqual([outputs, findings], [[['{"id":1,"w":2}'], ['{"id":2,"w":1}']], []]);
});

test('by content outside writes, where ids are absent or repeated', () => {
  const sent = ['{"id":1,"a":1}', '{"id":1,"a":2}', '{"a":3,"w":0}'];
  const { outputs } = written({ id: '/id', writes: ['/w'] }, sent, [
    '{"a":3,"w":3}',
    '{"id":1,"a":2,"w":2}',
    '{"id":1,"a":1,"w":1}',
  ]);
  assert.deepEqual(
    outputs.flat().map((line) => JSON.parse(line).w),
    [1, 2, 3],
  );
});

test('the id follows carries', () => {
  const { findings } = written(
    { id: '/m/id', carries: { '/key': '/m/id', '/v': '/m/v' } },
    ['{"m":{"id":1,"v":"a"}}', '{"m":{"id":2,"v":"b"}}'],
    ['{"key":2,"v":"b"}', '{"key":1,"v":"b"}'],
  );
  assert.deepEqual(findings, ['passthrough text']);
});

test('a rounded id is a passthrough fault, and not a loss', () => {
  const sent = [
    '{"id":9007199254740993,"a":1}',
    '{"id":1874919424000000001,"a":2}',
    '{"id":1874919424000000002,"a":3}',
  ];
  for (const clauses of [{ id: '/id' }, {}]) {
    assert.deepEqual(
      written(
        clauses,
        sent,
        sent.map((line) => JSON.stringify(JSON.parse(line))),
      ).findings,
      ['passthrough rounded'],
    );
  }
});

test('what could belong to either of two messages is not guessed', () => {
  const { outputs, strays } = written({}, ['{"a":1,"x":1}', '{"a":1,"x":2}'], ['{"a":1}', '{"a":1}']);
  assert.deepEqual([outputs, strays.length], [[[], []], 2]);
});

test('an id that the stage may write is not trusted by chance', () => {
  const { findings } = written(
    { id: '/id', writes: ['/id'] },
    ['{"id":1,"a":1}', '{"id":2,"a":2}'],
    ['{"id":2,"a":1}', '{"id":3,"a":2}'],
  );
  assert.deepEqual(findings, []);
});

for (const [clauses, received, expected] of [
  [{}, ['{"a":1}', '{"a":1}', '{"b":1}'], []],
  [{}, ['{"a":1}', '{"b":1}'], ['no-loss lost']],
  [{}, ['{"a":1}', '{"b":1}', '{"b":1}'], ['no-loss lost', 'no-duplicates repeated']],
  [{}, ['{"a":1}', '{"a":1}', '{"b":1}', '{"c":1}'], ['no-duplicates invented']],
  [{}, ['starting', '{"a":1}', '{"a":1}', '{"b":1}'], ['conforms not-json']],
  [{ kind: 'filter' }, [], []],
  [{ kind: 'filter', keeps: { required: ['a'] } }, ['{"a":1}', '{"a":1}', '{"b":1}'], ['no-loss kept']],
  [{ kind: 'filter', when: { required: ['a'] } }, [], ['no-loss dropped-outside-when']],
  [
    { writes: ['/w'], when: { required: ['a'] } },
    ['{"a":1,"w":1}', '{"a":1}', '{"b":1,"w":1}'],
    ['passthrough outside-when'],
  ],
  [{ kind: 'expand', writes: ['/w'] }, ['{"b":1,"w":1}', '{"b":1,"w":2}'], []],
  [{ waive: { 'passthrough /t': 'known' } }, ['{"a":1,"t":1}', '{"a":1}', '{"b":1}'], []],
]) {
  test(`${JSON.stringify(clauses)} with ${received.join(' ') || 'nothing'} gives [${expected}]`, () => {
    assert.deepEqual(written(clauses, ['{"a":1}', '{"a":1}', '{"b":1}'], received).findings, expected);
  });
}
