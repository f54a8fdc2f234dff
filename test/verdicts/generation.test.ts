// Contracts for which no message was made, so that they got no verdict.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { accepts } from '../../src/contract/schema/validator.ts';
import { pipelineOf } from '../../src/contract/subject.ts';
import { corpusOf } from '../../src/generate/corpus/corpus.ts';
import { randomOf } from '../../src/generate/values/random.ts';
import { shapeOf } from '../../src/generate/values/shape.ts';
import { makeText } from '../../src/generate/values/text.ts';
import { stagesProject } from '../graphs/stages.ts';

const DAY = '\\d{4}-\\d{2}-\\d{2}';
const CLOCK = '\\d{2}:\\d{2}:\\d{2}';

test('text is made that fits both a format and a pattern', () => {
  for (const [format, pattern] of [
    ['date-time', `^${DAY}T${CLOCK}\\.\\d{3}Z$`],
    ['date-time', `^${DAY}T${CLOCK}\\.\\d{6}[+-]\\d{2}:\\d{2}$`],
    ['iso-date-time', `^${DAY} ${CLOCK}\\+09:30$`],
    ['date-time', `^${DAY}T00:00:00Z$`],
    ['date-time', '^203\\d-'],
    ['date-time', '\\+05:45$'],
    ['date', '^19\\d\\d-\\d\\d-01$'],
    ['time', `^${CLOCK}\\.\\d+Z$`],
    ['uuid', '^[0-9A-F-]+$'],
  ]) {
    const schema = { type: ['string'], format, pattern };
    const random = randomOf(1);
    const texts = Array.from({ length: 10 }, () => makeText(shapeOf(schema), random));
    for (const text of texts) assert.ok(accepts(schema, text), `${pattern}: ${JSON.stringify(text)}`);
    assert.ok(new Set(texts).size > 5, pattern);
  }
});

test('a later stage that trusts only examples pins what it reads, and leaves the rest to the schema', () => {
  const text = { type: 'string' };
  const input = {
    type: 'object',
    required: ['id', 'unit', 'size'],
    properties: { id: { type: 'integer' }, unit: text, size: text, label: text, note: text },
  };
  const strict = { generate: 'examples', examples: ['b.ndjson'], reads: ['/unit', '/size', '/label'] };
  const cwd = stagesProject(
    { a: [{ input, writes: ['/label'] }], b: [{ input, ...strict }] },
    { 'contracts/b.ndjson': '{"id":1,"unit":"kg","size":"2"}\n{"id":2,"unit":"m","size":"3","label":"x"}\n' },
  );
  const stages = ['a', 'b'].map((name) => new Project(cwd).stage(name));
  const { contract } = pipelineOf({ name: 'p', file: 'p.pipeline.yaml', order: 'fixed' }, stages);
  const values = corpusOf(contract, 1).messages.map(({ value }) => value);
  assert.deepEqual(new Set(values.map(({ unit, size }) => size + unit)), new Set(['2kg', '3m']));
  for (const free of ['id', 'label', 'note'])
    assert.ok(new Set(values.map((each) => each[free])).size > 10, free);
});
