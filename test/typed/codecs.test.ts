import assert from 'node:assert/strict';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import avsc from 'avsc';
import { loadContract } from '../../src/contract/load-contract.ts';
import { Project } from '../../src/contract/project.ts';
import { loadSchemaFile } from '../../src/contract/schema/load.ts';
import { accepts } from '../../src/contract/schema/validator.ts';
import { subjectOf } from '../../src/contract/subject.ts';
import { trafficIn } from '../../src/contract/traffic.ts';
import { splitAll } from '../../src/core/json/delimiter.ts';
import { parseJson } from '../../src/core/json/parse.ts';
import { stringifyJson } from '../../src/core/json/stringify.ts';
import { unsnappy } from '../../src/io/formats/avro/snappy.ts';
import { codecOf } from '../../src/io/formats/codec.ts';
import { damageDone } from '../../src/judge/checks/passthrough.ts';
import { project } from '../support/cli.ts';

const SCHEMAS = join(import.meta.dirname, 'schemas');
const schemaIn = (name, content, fragment = '') =>
  loadSchemaFile(name + fragment, project({ [name]: content }));
const whole = (name, schema, hasRegistry = false) =>
  codecOf({ name, hasRegistry }, [schema], { isStream: false });
const trip = (codec, text) => stringifyJson(codec.read(codec.write(parseJson(text))));
const record = (fields, name = 'R') => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([key, type]) => ({ name: key, type })),
});

test('Avro keeps longs, decimals, times and bytes exact, and fills in defaults', () => {
  const schema = loadSchemaFile('order.avsc', SCHEMAS);
  const sent =
    '{"id":9223372036854775807,"status":"PAID","price":-12345678901234567890.1234,"weight":0.1,"placed":"1970-01-01T00:59:59.999999+01:00","due":1,"tags":{"a":"7","b":7}}';
  const back = trip(whole('avro', schema), sent);
  assert.equal(
    back,
    '{"id":9223372036854775807,"status":"PAID","price":-12345678901234567890.1234,"quantity":1,"weight":0.1,"placed":"1969-12-31T23:59:59.999999Z","due":"1970-01-02","token":"/wA=","photo":null,"address":null,"tags":{"a":"7","b":7},"rates":[]}',
  );
  assert.ok(accepts(schema, parseJson(back)));
  assert.throws(
    () => trip(whole('avro', schema), sent.replace('.1234', '.12345')),
    /at \/price: its type is decimal\(24, 4\)/,
  );
});

test('Avro is written as avsc writes it, and records that look alike go under their names', () => {
  const declared = record({
    event: [record({ n: 'int' }, 'Made'), record({ n: 'int' }, 'Gone')],
    next: ['null', 'R'],
    text: 'string',
  });
  const codec = whole('avro', schemaIn('r.avsc', declared));
  const value = {
    event: { Gone: { n: -300 } },
    next: { event: { Made: { n: 1 } }, next: null, text: '' },
    text: 'é☃',
  };
  const bytes = avsc.Type.forSchema(declared).toBuffer(value);
  assert.deepEqual(codec.write(value), bytes);
  assert.deepEqual(codec.read(bytes), value);
  assert.throws(() => codec.read(bytes.subarray(0, -1)), /cut short/);
});

test("a container file is read by its own schema, and resolved to the contract's", async () => {
  const encoder = new avsc.streams.BlockEncoder(record({ old: 'int', gone: 'string' }), { codec: 'deflate' });
  encoder.write({ old: 1, gone: 'a' });
  encoder.end({ old: 2, gone: 'b' });
  const fields = [
    { name: 'id', type: 'long', aliases: ['old'] },
    { name: 'note', type: 'string', default: 'none' },
  ];
  const [file, schema] = [await buffer(encoder), schemaIn('r.avsc', { type: 'record', name: 'R', fields })];
  assert.deepEqual(
    trafficIn(file, 'a.avro', schema).map(({ value }) => value),
    [
      { id: 1, note: 'none' },
      { id: 2, note: 'none' },
    ],
  );
  assert.throws(() => trafficIn(file.subarray(0, -3), 'a.avro', schema), /message 1 is not Avro/);
  // The literal "ab", then a copy of six bytes from two back.
  assert.equal(unsnappy(Buffer.of(8, 4, 0x61, 0x62, 0x09, 2), 100).toString(), 'abababab');
});

test('an output whose own schema the contract cannot read is refused', () => {
  const [writer, reader] = ['long', 'int'].map((type) =>
    whole('avro', schemaIn('r.avsc', record({ n: type })), true),
  );
  assert.throws(
    () => reader.read(writer.write({ n: 1 })),
    /\/n was written as long, which cannot be read as int/,
  );
  assert.deepEqual(writer.read(reader.write({ n: 1 })), { n: 1 });
});

test('Protobuf tells a default from absence, and keeps unknown fields and enum values', () => {
  const codec = whole('protobuf', loadSchemaFile('order.proto#shop.Order', SCHEMAS), true);
  assert.equal(
    trip(
      codec,
      '{"id":"-9223372036854775808","status":7,"unitCount":-1,"discount":0,"weight":0.1,"serial":18446744073709551615,"placed":"2024-02-29T23:59:59.999999999Z","lines":{"-1":{}},"cash":false,"#99":"x"}',
    ),
    '{"id":-9223372036854775808,"status":7,"unit_count":-1,"discount":0,"weight":0.1,"placed":"2024-02-29T23:59:59.999999999Z","serial":18446744073709551615,"photo":"","lines":{"-1":{"sku":""}},"rates":[],"cash":false,"band":"","#99":"x"}',
  );
  // One index, which is 1, and then field 1.
  assert.deepEqual([...codec.write({ id: 1 }).subarray(5)], [2, 2, 8, 1]);
  assert.throws(() => codec.write({ card: 'a', cash: true }), /in one oneof/);
});

test('proto2 and editions have their own presence, packing and groups', () => {
  const older = schemaIn(
    'a.proto',
    'syntax = "proto2"; message A { required int32 a = 1; optional int32 b = 2 [default = 5]; repeated int32 c = 3; optional group G = 4 { optional bool d = 1; } }',
  );
  assert.equal(
    whole('protobuf', older)
      .write({ a: 0, c: [1, 2], g: { d: true } })
      .toString('hex'),
    '08001801180223080124',
  );
  const newer = schemaIn(
    'a.proto',
    'edition = "2023"; message A { int32 a = 1; int32 b = 2 [features.field_presence = IMPLICIT]; }',
  );
  assert.equal(trip(whole('protobuf', newer), '{}'), '{"b":0}');
});

test('MessagePack values follow one another, wherever the stream is cut', () => {
  const codec = codecOf({ name: 'msgpack' }, [{ properties: { raw: { format: 'byte' } } }]);
  const texts = [
    '{"n":[18446744073709551615,-5000000000,1.5,200,-200,null,true],"raw":"/wA="}',
    `"${'é'.repeat(200)}"`,
    JSON.stringify(Array(20).fill({})),
  ];
  const stream = codec.delimiter.join(texts.map((text) => codec.write(parseJson(text))));
  assert.ok(stream.includes(Buffer.of(0xc4, 2, 0xff, 0)));
  const splitter = codec.delimiter.splitter();
  assert.deepEqual(
    [...stream]
      .flatMap((byte) => splitter.push(Buffer.of(byte)))
      .map((each) => stringifyJson(codec.read(each))),
    texts,
  );
  assert.throws(() => codec.read(splitAll(codec.delimiter, stream.subarray(0, 9))[0]), /not a whole frame/);
});

for (const [name, text, expected] of [
  [
    'a.avsc',
    '{"type": "record", "name": "A", "fields": [\n{"name": "a",\n"type": "strng"}]}',
    /a\.avsc:3: there is no type "strng"\n.*Did you mean "string"/,
  ],
  [
    'a.avsc',
    '{"type": "record", "name": "A", "fields": [\n{"name": "a", "type": "int", "default": null}]}',
    /a\.avsc:2: the default of "a".*\n.*union with "null"/,
  ],
  ['a.proto', 'syntax = "proto3";\nmessage A {\n  int32 a = 1\n}', /a\.proto:4: this is not valid Protobuf/],
  [
    'a.proto',
    'syntax = "proto3";\nmessage A {\n  int32 a = 1;\n  int32 b = 1;\n}\n\n',
    /a\.proto:4: .*duplicate id 1/,
  ],
  [
    'a.proto',
    'syntax = "proto3";\n// Money a = 1\nmessage A {\n  Money a = 1;\n}',
    /a\.proto:4: there is no type "Money"/,
  ],
  ['a.proto', 'syntax = "proto3";\nimport "money.proto";', /a\.proto:2: there is no file "money.proto"/],
])
  test(`a schema that does not compile gets its line: ${expected.source.slice(0, 50)}`, () => {
    assert.throws(() => schemaIn(name, text), expected);
  });

test('a payload of an AsyncAPI file may be in Avro', () => {
  const message = {
    schemaFormat: 'application/vnd.apache.avro;version=1.9.0',
    headers: { required: ['a'] },
    payload: record({ n: 'long' }),
  };
  const schema = schemaIn(
    'a.yaml',
    { asyncapi: '2.6.0', components: { messages: { message } } },
    '#/components/messages/message',
  );
  assert.deepEqual(whole('avro', schema).write({ n: -1 }), Buffer.of(1));
});

test('the event time of an aggregate may be a timestamp of Avro, in the unit that it has on the wire', () => {
  const folder = project({
    'sale.avsc': record({ at: { type: 'long', logicalType: 'timestamp-millis' } }),
    'total.avsc': record({ from: 'long' }),
    'a.contract.yaml': {
      ...{ stage: 'a', kind: 'aggregate', input: 'sale.avsc', output: 'total.avsc' },
      aggregate: { time: '/at', unit: 'ms', window: { tumbling: '1h' }, pane: { start: '/from' } },
    },
  });
  const { time, pane } = loadContract(join(folder, 'a.contract.yaml')).aggregation;
  assert.deepEqual([time.unit, pane.unit], ['date-time', 'ms']);
});

test('a float that comes out as a double, and a decimal that comes out as text, are not damage', () => {
  const money = { type: 'bytes', logicalType: 'decimal', precision: 22, scale: 2 };
  const folder = project({
    'a.avsc': `// Comments are allowed.\n${JSON.stringify(record({ f: 'float', d: money }))}`,
    'contracts/a.contract.yaml': { stage: 'a', input: '../a.avsc', output: { type: 'object' } },
    'stages/a/stage.yaml': { contract: 'a', run: 'cat', format: { input: 'avro' } },
  });
  const { contract } = subjectOf(new Project(folder).stage('a'));
  const damage = (text) =>
    damageDone(contract, parseJson('{"f":0.1,"d":12345678901234567.89}'), parseJson(text)).map(({ path }) =>
      String(path),
    );
  assert.deepEqual(damage('{"f":0.10000000149011612,"d":"12345678901234567.890"}'), []);
  assert.deepEqual(damage('{"f":0.1000001,"d":1.2345678901234568e16}'), ['f', 'd']);
});
