import assert from 'node:assert/strict';
import { test } from 'node:test';
import avsc from 'avsc';
import { keyCodecOf } from '../../src/contract/ports/key-codec.ts';
import { Project } from '../../src/contract/project.ts';
import { messageFromValue } from '../../src/core/message.ts';
import { withId } from '../../src/io/formats/registry/framing.ts';
import { registerForWire, registerText } from '../../src/io/formats/registry/schemas.ts';
import { kafka } from '../../src/io/transports/kafka/index.ts';
import { envelopeOf } from '../../src/io/transports/wire-message.ts';
import { checkOutputEnvelope } from '../../src/judge/checks/envelopes.ts';
import { Subjects } from '../../src/rig/registry/subjects.ts';
import { Keys } from '../../src/rig/wires/keys.ts';
import { project } from '../support/cli.ts';

const record = (fields) => ({
  type: 'record',
  name: 'Key',
  fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
});
const ID = record({ id: 'long' });
const PAIR = record({ shop: 'string', id: 'int' });

function stageWith(schema, { file = 'key.avsc', transport = 'kafka', registry = true, ...contract } = {}) {
  const root = project({
    'contracts/it.contract.yaml': { stage: 'it', input: { type: 'object' }, ...contract },
    'stages/it/stage.yaml': {
      ...{ contract: 'it', run: 'cat', registry },
      ...{ input: { transport, keySchema: file }, output: 'kafka', errors: 'kafka' },
    },
    [`stages/it/${file}`]: schema,
  });
  const stage = new Project(root).stage('it');
  return { ...stage, keyCodec: keyCodecOf(stage.wiring.input.keySchema) };
}

for (const [schema, text, value] of [
  [ID, '7', { id: 7 }],
  [record({ id: 'string' }), '7', { id: '7' }],
  ['"long"', '-3', -3],
  ['"string"', 'a "b"', 'a "b"'],
  [PAIR, '{"shop":"north","id":7}', { shop: 'north', id: 7 }],
])
  test(`the key ${text} is written as ${JSON.stringify(value)} in Avro, after its schema's id`, () => {
    const { keyCodec } = stageWith(schema);
    const type = avsc.Type.forSchema(typeof schema === 'string' ? JSON.parse(schema) : schema);
    const bytes = withId(registerForWire('avro', keyCodec.schema), type.toBuffer(value));
    assert.deepEqual(keyCodec.write(text), bytes);
    assert.deepEqual(keyCodec.read(bytes), { key: text });
  });

test('keys may be in Protobuf or JSON, and need no registry', () => {
  const proto = 'syntax = "proto3"; message Key { int64 id = 1; }';
  const json = { type: 'object', properties: { id: { type: 'integer' } } };
  const written = (schema, file) => stageWith(schema, { file, registry: false }).keyCodec.write('7');
  assert.deepEqual(written(proto, 'key.proto'), Buffer.of(8, 7));
  assert.equal(String(written(json, 'key.json')), '{"id":7}');
});

test('a long keeps every digit in a key', () => {
  const { keyCodec } = stageWith(ID);
  assert.deepEqual(keyCodec.read(keyCodec.write('9007199254740993')), { key: '9007199254740993' });
});

test('a key that does not fit is refused, and so is a schema for a wire with no keys', () => {
  assert.throws(() => stageWith(ID).keyCodec.write('abc'), /stage\.yaml:\d+.*the key "abc" does not fit/s);
  assert.throws(() => stageWith(ID, { transport: 'nats' }), /stage\.yaml:\d+.*nats has no keys/s);
});

test("a made-up key gives way to one that fits, and a scenario's or a field's own does not", () => {
  const sentAs = (key, contract, chosen) => {
    const stage = stageWith(PAIR, contract);
    const keys = new Keys({ traits: kafka, keyCodec: stage.keyCodec }, stage.contract);
    const sent = keys.envelopeOf(messageFromValue({}), { key }, chosen).key;
    return stage.keyCodec.respelt(sent) ? 'fitting' : sent;
  };
  assert.deepEqual(
    [sentAs('0123456789abcdef'), sentAs('3'), sentAs('3', {}, '3'), sentAs('3', { key: '/id' })],
    ['fitting', 'fitting', '3', '3'],
  );
});

test("dead letters have the input's keys", () => {
  const { wiring } = stageWith(ID);
  assert.equal(wiring.errors.keySchema, wiring.input.keySchema);
});

test('an output with a plain key breaks conforms where keys have a schema, and the reverse names the cause', () => {
  const { keyCodec, contract } = stageWith(ID, { outputKey: '/id' });
  const findings = (key, codec) => {
    const output = messageFromValue({ id: 7 });
    return checkOutputEnvelope(
      { ...output, envelope: envelopeOf({ ...output, key }, kafka, codec) },
      contract,
    );
  };
  assert.deepEqual(findings(keyCodec.write('7'), keyCodec), []);
  assert.match(findings(keyCodec.write('8'), keyCodec)[0].summary, /not keyed by its \/id/);
  assert.match(findings(Buffer.from('7'), keyCodec)[0].summary, /cannot be read.*magic byte/);
  assert.match(findings(keyCodec.write('7'))[0].cause, /"keySchema"/);
});

test("a client's own spelling of a key's schema gets the id that our keys have", () => {
  const ours = registerForWire('avro', stageWith(ID).keyCodec.schema);
  const theirs = registerText('AVRO', JSON.stringify({ 'connect.name': 'Key', ...ID }), []);
  const subjects = new Subjects();
  subjects.add('orders-key', ours);
  assert.equal(subjects.register('app-repartition-key', theirs).schema.id, ours.id);
  assert.notEqual(subjects.register('orders-value', theirs).schema.id, ours.id);
});
