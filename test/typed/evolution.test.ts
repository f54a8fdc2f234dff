import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import avsc from 'avsc';
import { accepts } from '../../src/contract/schema/validator.ts';
import { parseJson } from '../../src/core/json/parse.ts';
import { codecOf } from '../../src/io/formats/codec.ts';
import { loadOperands } from '../../src/tools/diff/operands.ts';
import { compareOperands } from '../../src/tools/diff/schemas/comparison.ts';
import { project } from '../support/cli.ts';

function compare(extension, old, next, { mode = 'backward', strict = false } = {}) {
  const folder = project({ [`old.${extension}`]: old, [`new.${extension}`]: next });
  const operands = loadOperands(join(folder, `old.${extension}`), join(folder, `new.${extension}`));
  return { ...compareOperands(operands, mode, strict), operands };
}

const holding = (type, more = {}) => ({ type: 'record', name: 'R', fields: [{ name: 'f', type, ...more }] });
const suit = (symbols, more = {}) => ({ type: 'enum', name: 'Suit', symbols, ...more });
const inner = (name, fields, more = {}) => ({ type: 'record', name, fields, ...more });
const A = { name: 'a', type: 'int' };

test("Avro's verdicts are those of avsc's resolver, for every pair of types", () => {
  const types = [
    ...['int', 'long', 'float', 'double', 'string', 'bytes', ['null', 'int'], ['null', 'long', 'string']],
    ...[suit(['A']), suit(['A', 'B']), suit(['A'], { default: 'A' })],
    ...['int', 'long'].map((items) => ({ type: 'array', items })),
    ...[2, 3].map((size) => ({ type: 'fixed', name: 'F', size })),
    inner('In', [A]),
    inner('In', [A, { name: 'b', type: 'int' }]),
    inner('In', [
      { name: 'c', type: 'long', aliases: ['a'] },
      { name: 'b', type: 'int', default: 0 },
    ]),
    inner('Other', [A], { aliases: ['In'] }),
  ].map((type) => holding(type));
  const parsed = types.map((type) => avsc.Type.forSchema(type));
  for (const [w, writer] of types.entries())
    for (const [r, reader] of types.entries()) {
      let isReadable = true;
      try {
        parsed[r].createResolver(parsed[w]);
      } catch {
        isReadable = false;
      }
      const { verdict, witness, operands } = compare('avsc', writer, reader);
      assert.equal(verdict, isReadable ? 'compatible' : 'breaking', JSON.stringify([writer, reader]));
      if (witness) assert.ok(accepts(operands.old, parseJson(witness)), witness);
    }
});

test('a change of unit or scale is breaking, though the bytes can be read', () => {
  const time = (unit) => holding({ type: 'long', logicalType: `timestamp-${unit}` });
  const money = (precision, scale) => holding({ type: 'bytes', logicalType: 'decimal', precision, scale });
  assert.equal(compare('avsc', time('millis'), time('micros')).verdict, 'breaking');
  assert.equal(compare('avsc', money(5, 2), money(5, 3)).witness, '{"f":999.99}');
  assert.equal(compare('avsc', money(5, 2), money(6, 2)).verdict, 'compatible');
});

const proto = (body, syntax = 'proto3') => `syntax = "${syntax}"; message M { ${body} }`;

for (const [old, next, witness, syntax] of [
  ['int32 a = 1;', 'int64 renamed = 1; string b = 2;'],
  ['string a = 1;', 'repeated bytes a = 1;'],
  ['int32 a = 1;', 'reserved 1;'],
  ['map<string, int32> a = 1;', 'message E { string k = 1; int64 v = 2; } repeated E a = 1;'],
  ['enum E { X = 0; Y = 1; } E a = 1;', 'enum E { X = 0; reserved 1; } E a = 1;'],
  ['int64 a = 1;', 'int32 a = 1;', '{"a":2147483648}'],
  ['int32 a = 1;', 'sint32 a = 1;', '{"a":1}'],
  ['int32 a = 1;', 'int32 a = 2;', '{"a":1}'],
  ['bytes a = 1;', 'string a = 1;', '{"a":"/w=="}'],
  ['repeated string a = 1;', 'string a = 1;', '{"a":["a","a"]}'],
  ['int32 a = 1; bool b = 2;', 'oneof o { int32 a = 1; bool b = 2; }', '{"a":1,"b":true}'],
  [
    'message I { float x = 1; } repeated I a = 1;',
    'message J { double x = 1; } repeated J a = 1;',
    '{"a":[{"x":1.5}]}',
  ],
  ['reserved 2 to 4;', 'int32 a = 4;', '{"a":1}'],
  ['optional int32 a = 1;', 'required int32 a = 1;', '{}', 'proto2'],
  [
    'enum E { X = 0; Y = 1; } optional E a = 1;',
    'enum E { X = 0; } optional E a = 1;',
    '{"a":"Y"}',
    'proto2',
  ],
])
  test(`Protobuf: ${old} to ${next}`, () => {
    const found = compare('proto', proto(old, syntax), proto(next, syntax));
    assert.deepEqual([found.verdict, found.witness], [witness ? 'breaking' : 'compatible', witness]);
  });

test('a witness is misread on the wire', () => {
  const { witness, operands } = compare('proto', proto('int32 a = 1;'), proto('sint32 a = 1;'));
  const [writer, reader] = [operands.old, operands.next].map((schema) =>
    codecOf({ name: 'protobuf' }, [schema]),
  );
  assert.deepEqual(reader.read(writer.write(parseJson(witness))), { a: -1 });
});

test('a field that is removed should have its number reserved', () => {
  const [old, careless, careful] = ['int32 a = 1;', '', 'reserved 1;'].map((body) => proto(body));
  assert.deepEqual(
    compare('proto', old, careless).findings.map(({ weight }) => weight),
    ['assumed'],
  );
  assert.equal(compare('proto', old, careless, { strict: true }).verdict, 'breaking');
  assert.deepEqual(compare('proto', old, careful, { mode: 'full', strict: true }).findings, []);
});
