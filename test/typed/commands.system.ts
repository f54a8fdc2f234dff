import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import avsc from 'avsc';
import { project, report, stagecheck } from '../support/cli.ts';

const record = (name, ...fields) => ({ type: 'record', name, fields });
const ID = { name: 'id', type: 'int', doc: 'On the label.' };
const PARCEL = record(
  'Parcel',
  ID,
  { name: 'count', type: 'int', default: 1 },
  { name: 'day', type: ['null', { type: 'int', logicalType: 'date' }], default: null },
);
const encoder = new avsc.streams.BlockEncoder(record('Parcel', ID));
encoder.end({ id: 7 });

const cwd = project({
  'contracts/old.avro': await buffer(encoder),
  'contracts/more.ndjson': '{"id": 8, "day": 1}\n',
  'stages/label/parcel.avsc': PARCEL,
  'stages/label/label.avsc': record(
    'Label',
    { name: 'text', type: 'string' },
    { name: 'ink', type: 'string', default: 'black' },
  ),
  'contracts/label.contract.yaml': {
    stage: 'label',
    input: { $ref: '../stages/label/parcel.avsc', properties: { count: { minimum: 0 } } },
    outputs: { labels: '../stages/label/label.avsc' },
    examples: ['old.avro', 'more.ndjson'],
    id: '/id',
    rules: { counted: 'output.count >= 0' },
  },
  'stages/label/stage.yaml': {
    contract: 'label',
    run: `node ${join(import.meta.dirname, 'stages/container.cjs')}`,
    format: 'avro',
    timeout: '30s',
    env: { LABELS: '${outputs.labels.name}' },
  },
  'features/label.feature': `Feature: Labels
    Scenario: Defaults and other spellings
      Given the "label" stage
      When upstream sends:
        | id | day |
        | 7  | 1   |
      Then downstream receives messages with:
        | count | day |
        | 1     | 1   |
      And the "labels" output receives:
        | text    |
        | 1 for 7 |`,
});

test('a stage on container files passes, with a container file among its examples', async () => {
  const { code, laws } = await report(
    ['check', 'label', '--law', 'conforms', '--law', 'passthrough', '--law', 'rules'],
    { cwd },
  );
  assert.deepEqual([code, laws.map(({ status }) => status)], [0, ['held', 'held', 'held']]);
});

test('tables leave defaults out, and a named output has its own schema', async () => {
  const { code, output } = await stagecheck(['test', 'features'], { cwd });
  assert.equal(code, 0, output);
});

test('traffic may be a container file or JSON', async () => {
  for (const file of ['contracts/old.avro', 'contracts/more.ndjson']) {
    const { code, law } = await report(['replay', 'label', file], { cwd });
    assert.deepEqual([code, law('passthrough').cases], [0, 1]);
  }
});

test('the specification shows the fields', async () => {
  const { code, output } = await stagecheck(['docs'], { cwd });
  assert.equal(code, 0, output);
  assert.match(readFileSync(join(cwd, 'reports/specs/contracts/label.md'), 'utf8'), /On the label/);
});

test('fits goes by the rules of Avro', async () => {
  const pipeline = (consumer) =>
    report(['check', 'line', '--law', 'fits'], {
      cwd: project(
        {
          'contracts/line.pipeline.yaml': {
            pipeline: 'line',
            stages: ['label'],
            consumers: { audit: 'audit.avsc' },
          },
          'contracts/audit.avsc': consumer,
        },
        cwd,
      ),
    });
  assert.equal((await pipeline(record('Parcel', { name: 'ref', type: 'long', aliases: ['id'] }))).code, 0);
  const { law } = await pipeline(record('Parcel', ID, { name: 'note', type: 'string' }));
  assert.match(JSON.stringify(law('fits')), /audit needs this field/);
});
