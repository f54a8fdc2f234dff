import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MemoryRunner } from '../../src/engine/running/memory-runner.ts';
import { Session } from '../../src/engine/session.ts';
import { identityOf } from '../../src/judge/pairing/identity.ts';
import { judge, subjectFor } from '../findings/in-memory.ts';

const input = {
  type: 'object',
  required: ['source', 'id'],
  additionalProperties: false,
  properties: { source: { enum: ['web', 'app'] }, id: { type: 'integer', minimum: 1, maximum: 99999 } },
};
const id = ['/source', '/id'];

test('a message has an id in several parts only if it has them all, and each part follows "carries"', () => {
  const { contract } = subjectFor({ input, id, carries: { '/from': '/source', '/ref': '/id' } });
  const sides = identityOf(contract);
  assert.deepEqual(sides.input.id({ source: 'web', id: 7 }), ['web', 7]);
  assert.deepEqual(sides.output.id({ from: 'web', ref: 7 }), ['web', 7]);
  assert.equal(sides.input.id({ source: 'web' }), undefined);
  assert.equal(identityOf(subjectFor({ input, id, writes: ['/source'] }).contract).isIdFixed, false);
});

test('a stage that drops repeats must go by every part of the id', async () => {
  const subject = subjectFor({ input, id, promises: ['deduplicates'] });
  const statusBy = async (keyOf) => {
    const laws = ['no-loss'];
    const start = () => {
      const seen = new Set();
      return (message) => (seen.size === seen.add(keyOf(message)).size ? [] : [message]);
    };
    const sessionFor = (each) => new Session(new MemoryRunner(each, 1, start));
    return (await judge(subject, undefined, { laws, sessionFor })).statuses[0];
  };
  assert.equal(await statusBy((message) => `${message.source} ${message.id}`), 'held');
  assert.equal(await statusBy((message) => message.id), 'broken');
  assert.equal(await statusBy((message) => message.source), 'broken');
});

test('an id that is an empty list, or has a part that is no pointer, is refused', () => {
  assert.throws(() => subjectFor({ id: [] }), /"id" must/);
  assert.throws(() => subjectFor({ id: ['/source', 'id'] }), /"id.1" is not a JSON Pointer/);
});
