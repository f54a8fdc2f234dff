// No schema and no pattern can hang a run: there is the right answer, or a refusal with the place.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadSchemaFile } from '../../src/contract/schema/load.ts';
import { LONGEST_TRUSTED, trustedLength } from '../../src/contract/schema/patterns/backtracking.ts';
import { withTimeLimit } from '../../src/contract/schema/patterns/matcher.ts';
import { accepts } from '../../src/contract/schema/validator.ts';
import { fits } from '../../src/generate/values/fits.ts';
import { inclusionOf } from '../../src/tools/diff/schemas/inclusion.ts';
import { inferSchema } from '../../src/tools/init/infer-schema.ts';
import { LineIndexer } from '../../src/tools/replay/indexed/line-indexer.ts';
import { fitsIndexed } from '../../src/tools/replay/indexed/schema-test.ts';
import { project, report } from '../support/cli.ts';
import { oneStage } from '../support/stages.ts';

const load = (schema, others) => loadSchemaFile('s.json', project({ 's.json': schema, ...others }));
const refused = (call, message) => assert.throws(call, { name: 'SetupError', message });
const nested = (depth, wrap, core) => Array.from({ length: depth }).reduce(wrap, core);
const SELF = { $ref: '#' };
const NEAR_MISS = `${'a'.repeat(200)}!`;

/** Definitions that each lead to the next. */
function chain(length, link, last = { type: 'string' }) {
  const links = Array.from({ length }, (_, at) => link({ $ref: `#/$defs/${at + 1}` }));
  return { $ref: '#/$defs/0', $defs: { ...[...links, last] } };
}

test('a schema that comes back to itself on the same value is refused', () => {
  const lists = ['allOf', 'anyOf', 'oneOf'].map((keyword) => ({ [keyword]: [SELF] }));
  const conditions = ['if', 'then', 'else'].map((keyword) => ({ if: true, [keyword]: SELF }));
  const others = [
    { not: SELF },
    { dependentSchemas: { a: SELF } },
    { $dynamicAnchor: 'a', $dynamicRef: '#a' },
  ];
  for (const schema of [SELF, ...lists, ...conditions, ...others, { $ref: 't.json' }])
    refused(
      () => load(schema, { 't.json': { not: { $ref: 's.json' } } }),
      /\.json:1: .* leads back to itself/,
    );
});

test('so is an AsyncAPI message that is one of itself', () => {
  const messages = { m: { oneOf: [{ $ref: '#/components/messages/m' }] } };
  const folder = project({ 'a.json': { asyncapi: '2.6.0', components: { messages } } });
  refused(
    () => loadSchemaFile('a.json#/components/messages/m', folder),
    /a\.json:\d+: .* leads back to itself/,
  );
});

test('a schema that is too deep, or that doubles at each step, is refused', () => {
  refused(() => load(chain(40, (next) => ({ allOf: [next, next] }))), /s\.json:\d+: .* schemas to one value/);
  refused(() => load(chain(3000, (next) => next)), /s\.json:\d+: .* chain of more than 200/);
  refused(() => load(nested(300, (not) => ({ not }), {})), /s\.json:\d+: .* limit of 200/);
  refused(() => load({ pattern: nested(200, (inner) => `(${inner})`, 'a') }), /s\.json:2: .* limit of 100/);
  refused(() => load('{"multipleOf": 1e999999999}'), /below 1e308/);
});

test('dynamic anchors that can be reached in any order are refused', () => {
  const names = [...'abcdefghijkl'];
  const properties = Object.fromEntries(names.map((name) => [name, { $ref: name }]));
  const $defs = Object.fromEntries(
    names.map((name) => [name, { $id: name, $dynamicAnchor: name, properties }]),
  );
  refused(() => load({ properties, $defs }), /s\.json:\d+: dynamic anchors/);
});

test('work that doubles with each level of a message is refused, and a deep message as such is not', () => {
  const once = { type: 'array', items: SELF };
  const deep = nested(999, (inner) => [inner], []);
  for (const judge of [accepts, fits]) {
    assert.equal(judge(load({ anyOf: [{ type: 'null' }, once] }), deep), true);
    const twice = load({ allOf: [once, once] });
    refused(
      () =>
        judge(
          twice,
          nested(60, (inner) => [inner], []),
        ),
      /s\.json:1: \$ref "#" is followed too often/,
    );
    assert.equal(judge(twice, [[[]]]), true);
  }
});

test('thousands of linked definitions are validated and compared', () => {
  const link = (next) => ({ type: 'object', properties: { a: next } });
  const [one, other] = [load(chain(2000, link)), load(chain(2000, link, { type: 'null' }))];
  assert.deepEqual([accepts(one, { a: { a: {} } }), accepts(one, { a: { a: 1 } })], [true, false]);
  assert.equal(inclusionOf(one, load(chain(2000, link))).verdict, 'compatible');
  assert.equal(inclusionOf(one, other).verdict, 'unknown');
});

test('init drafts a schema that loads, however deep the traffic is', () => {
  const message = nested(999, (a) => ({ a }), 1);
  assert.equal(accepts(load(inferSchema([message])), message), true);
});

test('everyday patterns are left to V8, and catastrophic ones are not', () => {
  const everyday = [/^[a-z]+(-[a-z]+)*$/, /^\d{4}-\d\d$/, /\S/, /^(GET|POST|PUT)$/, /^https?:\/\/.+$/];
  for (const pattern of everyday) assert.ok(trustedLength(pattern) >= LONGEST_TRUSTED, pattern.source);
  for (const pattern of [/^(a+)+$/, /^(a|a)*$/, /^(\w+\s?)*$/, /^(?=(a*)*$)/, /^(a?){40}a{40}$/])
    assert.ok(trustedLength(pattern) < 24, pattern.source);
});

test('a catastrophic pattern gives the right answer', () => {
  for (const pattern of ['^(a+)+$', '^(\\p{L}+\\s?)*$', '^(a|[\\w-.])*$', '^a*a*a*a*a*a*a*a*$']) {
    const [text, keys] = [load({ pattern }), load({ patternProperties: { [pattern]: false } })];
    for (const judge of [accepts, fits]) {
      assert.deepEqual([judge(text, NEAR_MISS), judge(text, 'a'.repeat(200))], [false, true]);
      assert.deepEqual([judge(keys, { [NEAR_MISS]: 1 }), judge(keys, { aa: 1 })], [true, false]);
    }
  }
});

test('so it does in a pact, and in the lines that replay has indexed', () => {
  const matchingRules = { body: { '$.s': { matchers: [{ match: 'regex', regex: '(a+)+' }] } } };
  const messages = [{ contents: { s: 'a' }, matchingRules }];
  assert.equal(
    accepts(load({ consumer: { name: 'c' }, provider: { name: 'p' }, messages }), { s: NEAR_MISS }),
    false,
  );
  const [schema, indexer] = [load({ pattern: '^(a+)+$' }), new LineIndexer()];
  assert.deepEqual(
    ['aa', NEAR_MISS].map((text) => fitsIndexed(schema, indexer.read(Buffer.from(`"${text}"`)))),
    [true, false],
  );
});

test('a file of 12 MB fits its format', () => {
  const file = 'QUJD'.repeat(3_000_000);
  assert.equal(accepts({ format: 'byte' }, file), true);
  assert.equal(accepts({ format: 'uri' }, `data:image/png;base64,${file}`), true);
});

test('once a pattern has been given up, it is not tried again', () => {
  let tries = 0;
  const slow = (text) => ++tries > 0 && /^(a+)+$/.test(text);
  const run = withTimeLimit(slow, (text) => assert.fail(text), 50);
  assert.throws(() => run(NEAR_MISS), { message: NEAR_MISS });
  tries = 0;
  assert.throws(() => run('a'), { message: NEAR_MISS });
  assert.equal(tries, 0);
});

test('an output on which a pattern cannot be decided gives its place, and no verdict', async () => {
  const output = { properties: { text: { pattern: '^(?=a)(a+)+$' } } };
  const stage = { run: `sed 's/}$/,"text":"${NEAR_MISS}"}/'` };
  const files = oneStage({ contract: { output, writes: ['/text'] }, stage });
  const cwd = project({ ...files, 't.ndjson': '{"id":1}\n' });
  const { code, broken, errors } = await report(['replay', 's', 't.ndjson'], { cwd });
  assert.deepEqual([code, broken], [2, []]);
  assert.match(errors[0], /s\.contract\.json:\d+: the pattern .* takes too long/);
});
