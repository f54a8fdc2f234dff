import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { loadContract } from '../../src/contract/load-contract.ts';
import { contractFields } from '../../src/tools/specs/contract-fields.ts';
import { chooseExample, jsonLines } from '../../src/tools/specs/example.ts';
import { MOST_FIELDS } from '../../src/tools/specs/schema-fields.ts';
import { project, ROOT } from '../support/cli.ts';

function contractWith(settings) {
  return loadContract(join(project({ 'a.contract.json': { stage: 'a', ...settings } }), 'a.contract.json'));
}

function fieldsOf(settings) {
  return Object.fromEntries(
    contractFields(contractWith(settings)).fields.map((field) => [field.pointer, field]),
  );
}

test('allOf joins types and constraints, while branches only offer them', () => {
  const fields = fieldsOf({
    input: {
      allOf: [
        { required: ['n'], properties: { n: { type: 'number', minimum: 1 } } },
        { properties: { n: { type: 'integer' } } },
      ],
      oneOf: [
        { required: ['op'], properties: { op: { const: 'add' } } },
        { properties: { op: { const: null } } },
      ],
    },
  });
  assert.deepEqual(
    [fields['/n'].type, fields['/n'].constraints],
    ['integer', [['required'], ['at least', '1']]],
  );
  const { type, constraints, variants } = fields['/op'];
  assert.deepEqual([type, constraints, variants], ['string or null', [], [['one of', '"add", null']]]);
});

test('a recursive schema is listed once', () => {
  const node = { properties: { name: { type: 'string' }, kids: { items: { $ref: '#/$defs/node' } } } };
  const fields = fieldsOf({ input: { properties: { tree: { $ref: '#/$defs/node' } }, $defs: { node } } });
  assert.deepEqual(Object.keys(fields), ['/tree', '/tree/name', '/tree/kids', '/tree/kids/*']);
  assert.deepEqual(fields['/tree/kids/*'].constraints, [['has the fields of', '/tree']]);
});

test('use follows wildcards, parents, when and places that no schema has', () => {
  const fields = fieldsOf({
    input: { properties: { items: { items: { properties: { price: {}, name: {} } } } } },
    reads: [],
    when: { required: ['paid'] },
    writes: ['/items/*/price'],
  });
  assert.deepEqual(
    Object.values(fields).map(({ pointer, read, written, passes }) => [pointer, read, written, passes]),
    [
      ['/items', 'none', 'part', false],
      ['/items/*', 'none', 'part', false],
      ['/items/*/price', 'none', 'all', false],
      ['/items/*/name', 'none', 'none', true],
      ['/paid', 'all', 'none', true],
    ],
  );
});

test('a change of shape shows what is carried where', () => {
  const fields = fieldsOf({
    input: { properties: { a: {} } },
    output: { properties: { b: {} } },
    carries: { '/b': '/a' },
  });
  assert.deepEqual(
    [fields['/a'].only, fields['/a'].carriedTo, fields['/a'].passes],
    ['input', ['/b'], false],
  );
  assert.deepEqual([fields['/b'].only, fields['/b'].carriedFrom], ['output', ['/a']]);
});

test("GitHub's webhook schema is cut short, but keeps what the contract names", () => {
  const input = join(ROOT, 'node_modules/@octokit/webhooks-schemas/schema.json');
  const { fields, isCut } = contractFields(
    contractWith({ input, reads: ['/pull_request/head/repo/owner/login'] }),
  );
  assert.ok(isCut && fields.length <= MOST_FIELDS + 5);
  assert.equal(
    fields.find(({ pointer }) => pointer === '/pull_request/head/repo/owner/login').type,
    'string',
  );
});

test('an example is steady only if nothing in it comes from the seed or the clock', () => {
  const contract = contractWith({
    input: {},
    writes: ['/url', '/at'],
    volatile: ['/at'],
    services: { s: { env: 'S' } },
  });
  const choose = (text) => {
    const result = {
      status: 'passed',
      example: { input: '{"id":1}', output: '{"id":1,"url":"abc","at":1700}' },
    };
    const scenario = { steps: [{ text, argument: [] }], standings: new Map([['a', { result }]]) };
    return chooseExample({ lineUps: [{ label: 'a' }], laws: [], scenarios: [scenario] }, [contract]);
  };
  assert.equal(choose('the service answers "abc"').isRepeatable, true);
  assert.equal(choose('upstream sends').isRepeatable, false);
  assert.equal(choose('upstream sends').output.at, '(varies)');
});

test('a long example keeps the lines that changed', () => {
  const before = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`k${index}`, index]));
  const lines = jsonLines({ ...before, k150: 'new' }, before);
  assert.ok(lines.length < 40);
  assert.deepEqual(
    lines.filter((line) => line.isChanged),
    [{ text: '  "k150": "new",', isChanged: true }],
  );
});
