import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { loadOperands } from '../../src/tools/diff/operands.ts';
import { compareOperands } from '../../src/tools/diff/schemas/comparison.ts';
import { checkVersion } from '../../src/tools/diff/version.ts';
import { project } from '../support/cli.ts';

const post = (more = {}, required = ['id']) => ({
  type: 'object',
  required,
  properties: { id: { type: 'string' }, lang: { enum: ['en', 'de'] }, score: { type: 'integer' }, ...more },
});
const shortener = { env: 'URL', response: { type: 'string' } };
const BASE = {
  stage: 'score',
  version: '1.2.0',
  kind: 'filter',
  input: post(),
  output: post(),
  id: '/id',
  when: { required: ['lang'] },
  keeps: { properties: { lang: { const: 'en' } } },
  reads: ['/lang'],
  writes: ['/score'],
  promises: ['ordered'],
  errors: { original: '/message', attempts: 3 },
  services: { shortener },
};

function diff(change, { mode = 'backward', strict = false } = {}) {
  const folder = project({ 'old.contract.json': BASE, 'new.contract.json': { ...BASE, ...change } });
  return compareOperands(
    loadOperands(join(folder, 'old.contract.json'), join(folder, 'new.contract.json')),
    mode,
    strict,
  );
}

const BREAKING = [
  ['input', { input: post({}, ['id', 'lang']) }, '{"id":"a"}'],
  ['output', { output: post({ score: { type: 'number' } }) }, '{"id":"a","score":0.5}'],
  ['when', { when: { required: ['lang', 'score'] } }, '{"id":"a","lang":"en"}'],
  ['when', { when: undefined }, '{"id":"a"}'],
  ['keeps', { keeps: {} }, '{"id":"a","lang":"de"}'],
  ['keeps', { keeps: undefined }],
  ['writes', { writes: ['/score', '/lang'] }],
  ['writes', { writes: ['/score', '/undescribed'] }],
  ['writes', { writes: [] }],
  ['reads', { reads: undefined }],
  ['volatile', { volatile: ['/score'] }],
  ['kind', { kind: 'expand', keeps: undefined }],
  ['id', { id: '/lang' }],
  ['promises', { promises: [] }],
  ['stateful', { stateful: true }],
  ['maxBytes', { maxBytes: 1000 }],
  ['waive', { waive: { int64: 'no reason' } }],
  ['errors', { errors: { original: '/raw', attempts: 3 } }],
  ['errors', { errors: { ...BASE.errors, invalid: 'drop' } }],
  ['errors.attempts', { errors: { ...BASE.errors, attempts: 2 } }],
  ['services', { services: { shortener, directory: { env: 'OTHER' } } }],
  ['services.shortener.env', { services: { shortener: { ...shortener, env: 'OTHER' } } }],
  [
    'services.shortener.response',
    { services: { shortener: { ...shortener, response: { type: 'null' } } } },
    '"a"',
  ],
];

test('a change to what is redacted is noted, and breaks nothing', () => {
  const { verdict, findings } = diff({ redact: ['/lang'] });
  assert.deepEqual(
    [verdict, findings.map(({ weight, part, pointer }) => [weight, part, pointer])],
    ['compatible', [['noted', 'redact', '/lang']]],
  );
});

for (const [part, change, witness] of BREAKING) {
  test(`${part} breaks with ${JSON.stringify(change, (_, value) => value ?? null).slice(0, 70)}`, () => {
    const { verdict, findings, version } = diff(change);
    const found = findings.find((each) => each.weight === 'breaking' && each.part === part);
    assert.deepEqual([verdict, found?.part, found?.witness], ['breaking', part, witness]);
    assert.deepEqual([version.enough, version.least], [false, '2.0.0']);
  });
}

test('promising more, or needing less, is compatible, asks for a minor version, and breaks the other way', () => {
  const changes = [
    { input: post({}, []) },
    { output: post({}, ['id', 'score']) },
    { reads: [] },
    { promises: ['ordered', 'streaming'] },
    { carries: { '/score': '/id' } },
    { services: undefined },
  ];
  for (const change of changes) {
    const { verdict, version } = diff({ ...change, version: '1.3.0' });
    assert.deepEqual([verdict, version.needed, version.enough], ['compatible', 'minor', true]);
    assert.equal(diff(change, { mode: 'forward' }).verdict, 'breaking');
  }
});

test('writing a field that is new to the output rests on the assumption', () => {
  const change = { output: post({ rank: { type: 'integer' } }), writes: ['/score', '/rank'] };
  const { verdict, findings } = diff(change);
  assert.deepEqual(
    [verdict, findings.find(({ weight }) => weight === 'assumed').pointer],
    ['compatible', '/rank'],
  );
  assert.equal(diff(change, { strict: true }).verdict, 'breaking');
});

test('a new description is no change', () => {
  const { verdict, findings, version } = diff({ description: 'Scores posts.' }, { mode: 'full' });
  assert.deepEqual([verdict, findings, version.enough], ['compatible', [], true]);
});

test('versions follow semver, below 1.0.0 too', () => {
  const cases = [
    ['1.2.3', '1.10.0', 'breaking', false],
    ['1.2.3', '2.0.0-rc.1', 'breaking', true],
    ['2.0.0-rc.1', '2.0.0', 'breaking', true],
    ['0.2.3', '0.3.0', 'breaking', true],
    ['0.2.3', '0.2.4', 'breaking', false],
    ['0.2.3', '0.2.4', 'added', true],
    ['0.0.3', '0.0.4', 'breaking', true],
    ['1.2.3', '1.2.4', 'added', false],
    ['1.2.3', '1.2.2', 'noted', false],
    ['1.2.3', '1.3.0', 'unknown', undefined],
    ['1.2.3', 'spring', 'added', undefined],
    [undefined, '1.0.0', 'added', undefined],
  ];
  for (const [old, next, weight, enough] of cases)
    assert.equal(
      checkVersion(old, next, [{ weight, words: '' }]).enough,
      enough,
      `${old} to ${next}, ${weight}`,
    );
});

test('a field that OLD shows to be in use is not assumed to be absent', () => {
  const input = { type: 'object', properties: { lang: { type: 'string' } } };
  const broken = (use) => {
    const old = { stage: 'a', input: { type: 'object' }, ...use };
    const folder = project({
      'e.ndjson': '{"lang":5}\n',
      'old.contract.json': old,
      'new.contract.json': { ...old, input, volatile: ['/lang'] },
    });
    const operands = loadOperands(join(folder, 'old.contract.json'), join(folder, 'new.contract.json'));
    return compareOperands(operands, 'backward', false)
      .findings.filter(({ weight }) => weight === 'breaking')
      .map(({ part, pointer }) => `${part} ${pointer}`);
  };
  for (const use of [
    { examples: ['e.ndjson'] },
    { input: { type: 'object', examples: [{ lang: 5 }] } },
    { id: '/lang' },
    { reads: ['/lang/code'] },
    { when: { required: ['lang'] } },
    { kind: 'filter', keeps: { properties: { lang: { const: 5 } } } },
    { carries: { '/copy': '/lang' } },
  ])
    assert.deepEqual(broken(use), ['input /lang', 'volatile /lang'], JSON.stringify(use));
  assert.deepEqual(broken({ id: '/other' }), []);
});
