import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { project, report, stagecheck } from '../support/cli.ts';

const ERRORS = { original: '/message', reason: '/error' };
const program = (name) => `node ${join(import.meta.dirname, 'stages', name)}`;

function check(files, contract, stage, ...laws) {
  const cwd = project({
    ...Object.fromEntries(
      Object.entries(files).flatMap(([name, text]) =>
        ['contracts', 'stages/it'].map((folder) => [`${folder}/${name}`, text]),
      ),
    ),
    'contracts/it.contract.yaml': { stage: 'it', id: '/id', errors: ERRORS, ...contract },
    'stages/it/stage.yaml': { contract: 'it', timeout: '30s', ...stage },
  });
  return laws.length > 0
    ? report(['check', 'it', '--seed', '1', ...laws.flatMap((law) => ['--law', law])], { cwd })
    : cwd;
}

function assertHeld({ code, laws }) {
  assert.deepEqual(
    laws.filter(({ status }) => status !== 'held'),
    [],
  );
  assert.equal(code, 0);
}

describe('Avro with a registry', () => {
  const fields = [
    { name: 'id', type: 'int' },
    { name: 'count', type: 'int', default: 1 },
    { name: 'weight', type: 'float', default: 0.5 },
    { name: 'size', type: { type: 'enum', name: 'Size', symbols: ['SMALL', 'LARGE'] } },
  ];
  const files = { 'parcel.avsc': { type: 'record', name: 'Parcel', fields } };
  const run = (FAULT, contract, ...laws) =>
    check(
      files,
      { input: 'parcel.avsc', ...contract },
      {
        run: program('avro.cjs'),
        format: 'avro',
        registry: true,
        env: { FAULT, SCHEMA: 'parcel.avsc', REGISTRY: '${registry.url}' },
      },
      ...laws,
    );
  const OWN = { output: 'parcel.avsc' };

  test('a stage with its own output schema may drop the field of a newer writer', async () => {
    assertHeld(await run('', OWN, 'conforms', 'no-loss', 'passthrough', 'error-store'));
  });

  test('a stage that only passes messages on must keep it', async () => {
    assert.match(
      JSON.stringify((await run('', {}, 'passthrough')).law('passthrough').counterexamples),
      /newer_field/,
    );
    assertHeld(await run('forwards', {}, 'passthrough'));
  });

  for (const [fault, law, evidence] of [
    ['ignores-id', 'no-loss', /newer_field/],
    ['or-default', 'passthrough', /count/],
    ['ignores-magic', 'error-store', /not Avro (did not reach the error store|led to an output)/],
    ['known-symbols', 'error-store', /NEWER_SYMBOL/],
  ])
    test(`${fault} breaks ${law}`, async () => {
      const found = await run(fault, OWN, law);
      assert.deepEqual(found.broken, [law]);
      assert.match(JSON.stringify(found.law(law)), evidence);
    });

  test('a table may leave defaults out, and a float is as it was written', async () => {
    const cwd = run('', OWN);
    const table = '| id | size | weight |\n| 7 | LARGE | 0.1 |';
    const feature = `Feature: f\nScenario: s\nGiven the "it" stage\nWhen upstream sends:\n${table}\nThen downstream receives:\n${table}\nAnd downstream receives messages with:\n| count |\n| 1 |\n`;
    project({ 'features/it.feature': feature }, cwd);
    const { code, output } = await stagecheck(['test'], { cwd });
    assert.equal(code, 0, output);
  });
});

describe('Protobuf in a delimited stream', () => {
  const files = {
    'parcel.proto': `syntax = "proto3";
      message Parcel { int32 id = 1; int32 count = 2; optional int32 discount = 3; Size size = 4; string band = 5; }
      message Banded { int32 id = 1; int32 count = 2; optional int32 discount = 3; Size size = 4; string band = 5; }
      enum Size { SMALL = 0; LARGE = 1; }`,
  };
  const contract = {
    input: 'parcel.proto#Parcel',
    writes: ['/band'],
    rules: { band: 'output.band == (input.count > 9 ? "many" : "few")' },
  };
  const run = (FAULT, more, ...laws) =>
    check(
      files,
      { ...contract, ...more },
      { run: program('protobuf.cjs'), format: 'protobuf', env: { FAULT } },
      ...laws,
    );
  const OTHER_TYPE = { output: 'parcel.proto#Banded' };

  test('a sound stage passes', async () => {
    assertHeld(await run('', {}, 'conforms', 'passthrough', 'rules', 'error-store'));
  });

  test('unknown fields must stay in a message of the same type, and need not in another', async () => {
    assert.match(
      JSON.stringify((await run('rebuilds', {}, 'passthrough')).law('passthrough').counterexamples),
      /#999/,
    );
    assertHeld(await run('rebuilds', OTHER_TYPE, 'passthrough'));
  });

  for (const [fault, place] of [
    ['known-values', /size/],
    ['zero-is-absent', /discount/],
  ])
    test(`${fault} breaks passthrough`, async () => {
      const found = await run(fault, OTHER_TYPE, 'passthrough');
      assert.deepEqual(found.broken, ['passthrough']);
      assert.match(JSON.stringify(found.law('passthrough')), place);
    });
});
