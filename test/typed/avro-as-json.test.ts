// The quick ways through Avro are held to `readAvro`.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import avsc from 'avsc';
import fc from 'fast-check';
import { parseAvro } from '../../src/contract/schema/avro/parse.ts';
import { parseJson } from '../../src/core/json/parse.ts';
import { stringifyJson } from '../../src/core/json/stringify.ts';
import { avroAsJson } from '../../src/io/formats/avro/as-json.ts';
import { Cursor } from '../../src/io/formats/avro/binary.ts';
import { readAvro } from '../../src/io/formats/avro/read.ts';
import { skipAvro } from '../../src/io/formats/avro/skip.ts';
import { FormatError } from '../../src/io/formats/format-error.ts';
import { seeded, unlessRefused } from '../support/fuzz.ts';

const typeOf = (value) =>
  parseAvro({ file: 'r.avsc', value, locate: () => ({ file: 'r.avsc' }) }, [], new Map());
const record = (fields, ...more) => ({
  type: 'record',
  name: 'R',
  fields: [...Object.entries(fields).map(([name, type]) => ({ name, type })), ...more],
});

const FIELDS = {
  text: 'string',
  count: 'int',
  id: ['null', 'long', 'string'],
  sizes: { type: 'array', items: ['double', 'boolean'] },
  tags: { type: 'map', values: 'float' },
  state: { type: 'enum', name: 'State', symbols: ['A', 'B'] },
  token: { type: 'fixed', name: 'Token', size: 2 },
  at: { type: 'long', logicalType: 'timestamp-millis' },
  next: ['null', 'R'],
};
const { tags: _, ...FEWER } = FIELDS;
const READERS = [
  record(FIELDS),
  record(
    { ...FIELDS, count: ['null', 'double'], at: 'long' },
    { name: 'note', type: 'string', default: 'é' },
  ),
  record({ ...FIELDS, state: { ...FIELDS.state, symbols: ['A'], default: 'A' }, text: 'bytes' }),
  record(FEWER),
].map(typeOf);

const text = fc.string({ unit: fc.constantFrom(...'ab "\\\n\u0001é😀') });
const { message } = fc.letrec((tie) => ({
  message: fc.record({
    text,
    count: fc.oneof(fc.integer(), fc.nat(1000)),
    id: fc.oneof(fc.constant(null), fc.integer({ min: -(2 ** 51), max: 2 ** 51 }), text),
    sizes: fc.array(fc.oneof(fc.double(), fc.boolean()), { maxLength: 3 }),
    tags: fc.dictionary(text, fc.float(), { maxKeys: 2 }),
    state: fc.constantFrom('A', 'B'),
    token: fc.constant(Buffer.of(0, 255)),
    at: fc.nat(2 ** 42),
    next: fc.option(tie('message'), { freq: 2, maxDepth: 2 }),
  }),
}));

test('Avro turned straight into JSON is what is read, and a message is skipped to its end', () => {
  const [theirs, writer] = [avsc.Type.forSchema(record(FIELDS)), typeOf(record(FIELDS))];
  const damage = fc.option(fc.tuple(fc.nat(), fc.nat(255)), { freq: 2 });
  const property = (value, reader, drops, spoil) => {
    const bytes = theirs.toBuffer(value);
    if (spoil) bytes[spoil[0] % bytes.length] = spoil[1];
    const [read, skipped] = [new Cursor(bytes), new Cursor(bytes)];
    const expected = unlessRefused(FormatError, () => readAvro(read, writer, reader, drops));
    const json = avroAsJson(new Cursor(bytes), writer, reader, drops);
    if (expected === undefined || read.left > 0) return assert.equal(json, undefined);
    assert.equal(stringifyJson(parseJson(json.toString())), stringifyJson(expected));
    skipAvro(skipped, writer);
    assert.equal(skipped.left, 0);
  };
  fc.assert(fc.property(message, fc.constantFrom(...READERS), fc.boolean(), damage, property), seeded(1500));
});
