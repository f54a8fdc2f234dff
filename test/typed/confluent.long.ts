import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { needs, project, report, run } from '../support/cli.ts';

const LAWS = ['conforms', 'no-loss', 'passthrough', 'error-store'];
const CONTRACTS = {
  avro: { input: 'order.avsc', output: 'order.avsc' },
  protobuf: { input: 'order.proto#shop.Order', writes: ['/band'] },
  json: { input: 'order.schema.json' },
};
const KNOWN_TYPES = `
from google.protobuf import descriptor_pb2, timestamp_pb2, wrappers_pb2
known = descriptor_pb2.FileDescriptorSet()
for module in (timestamp_pb2, wrappers_pb2): module.DESCRIPTOR.CopyToProto(known.file.add())
open("known.desc", "wb").write(known.SerializeToString())`;

async function check(format, { FAULT = '', serializer = {} }, laws = LAWS) {
  const env = {
    BROKERS: '${input.host}:${input.port}',
    GROUP: '${input.group}',
    IN: '${input.name}',
    OUT: '${output.name}',
  };
  const cwd = project({
    'order.schema.json': {
      title: 'Order',
      type: 'object',
      required: ['id'],
      properties: { id: { type: 'integer' } },
    },
    'it.contract.yaml': {
      stage: 'it',
      id: '/id',
      errors: { original: '/message', reason: '/error' },
      ...CONTRACTS[format],
    },
    'stage.yaml': {
      contract: 'it.contract.yaml',
      run: `frameworks-python ${join(import.meta.dirname, 'stages/confluent.py')}`,
      ...{ format, registry: true, input: 'kafka', output: 'kafka', timeout: '30s' },
      env: {
        ...env,
        FAULT,
        FORMAT: format,
        REGISTRY: '${registry.url}',
        SERIALIZER: JSON.stringify(serializer),
      },
    },
  });
  cpSync(join(import.meta.dirname, 'schemas'), cwd, { recursive: true });
  if (format === 'protobuf') {
    await run('frameworks-python', ['-c', KNOWN_TYPES], { cwd });
    await run(
      'protoc',
      ['--descriptor_set_in=known.desc', '-I.', '-oorder.desc', 'common/address.proto', 'order.proto'],
      { cwd },
    );
  }
  return report(['check', 'stage.yaml', '--seed', '1', ...laws.flatMap((law) => ['--law', law])], { cwd });
}

const LOOKS_UP = { 'auto.register.schemas': false };

describe(
  "Confluent's Python serializers on Kafka",
  needs('frameworks-python', 'kafka-server-start', 'protoc'),
  () => {
    for (const format of Object.keys(CONTRACTS))
      for (const [how, serializer, laws] of [
        ['registers its schema', {}, LAWS],
        ['looks its schema up', LOOKS_UP, ['conforms']],
        ['uses the latest schema', { ...LOOKS_UP, 'use.latest.version': true }, ['conforms']],
      ])
        test(`a sound stage in ${format} that ${how} passes`, async () => {
          const found = await check(format, { serializer }, laws);
          assert.deepEqual(
            found.laws.filter(({ status }) => status !== 'held'),
            [],
          );
        });

    for (const [format, FAULT, law] of [
      ['avro', 'or-default', 'passthrough'],
      ['protobuf', 'discards', 'passthrough'],
      ['json', 'trusting', 'error-store'],
    ])
      test(`${FAULT} in ${format} breaks ${law}`, async () => {
        assert.deepEqual((await check(format, { FAULT }, [law])).broken, [law]);
      });
  },
);
