// Headers through the commands, on HTTP, which needs no server.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { project, report } from '../support/cli.ts';
import { feature } from '../support/stages.ts';

const API = `asyncapi: 3.0.0
components:
  messages:
    Placed:
      headers: { required: [Tenant], properties: { Tenant: { enum: [acme, globex] }, Retries: { type: integer } } }
      payload: { type: object, required: [id], properties: { id: { type: integer } } }
    Shipped:
      headers: { required: [Type], properties: { Type: { const: shipped } } }
      payload: { type: object }`;

const SERVER = `import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
createServer(async (request, response) => {
  const [body, { tenant, retries, order }] = [await text(request), request.headers];
  if (!tenant) return response.writeHead(400, { error: 'no tenant' }).end(body);
  const { FAULT } = process.env;
  const type = FAULT === 'on-retry' && retries ? 'retried' : 'shipped';
  response.writeHead(200, { type, order: FAULT === 'at-150' && order === '150' ? '149' : order }).end(body);
}).listen(process.env.PORT, '127.0.0.1');`;

const cwd = project({
  'contracts/api.yaml': API,
  'contracts/ship.contract.json': {
    stage: 'ship',
    input: 'api.yaml#/components/messages/Placed',
    output: 'api.yaml#/components/messages/Shipped',
    id: '/id',
    headers: { order: '/id' },
    passes: { headers: ['order'] },
    errors: { reason: { header: 'error' } },
    promises: ['idempotent'],
  },
  'contracts/bill.contract.json': {
    stage: 'bill',
    input: { type: 'object' },
    headers: { Type: 'shipped', region: 'eu' },
  },
  'contracts/shop.pipeline.json': { pipeline: 'shop', stages: ['ship', 'bill'] },
  'stages/bill/stage.json': { contract: 'bill', run: 'cat' },
  'stages/ship/server.mjs': SERVER,
  'stages/ship/stage.json': {
    contract: 'ship',
    run: 'node server.mjs',
    input: 'http',
    output: 'reply',
    errors: 'reply',
    env: { PORT: '${input.port}' },
  },
  'features/ship.feature': feature(
    {
      refuses: [
        'And upstream leaves out the header "tenant"',
        'When upstream sends: >> {"id": 1}',
        'Then the error store holds the message',
        'And the reason mentions "no tenant"',
      ],
    },
    'Given the "ship" stage',
  ),
  'orders.jsonl': Array.from({ length: 200 }, (_, id) => `{"id":${id}}\n`).join(''),
});

const run = (FAULT, ...args) => report([...args, '--seed', '1'], { cwd, env: { FAULT } });

test("AsyncAPI's headers are sent, with an output that is sent in again too", async () => {
  const { law } = await run('', 'check', 'ship', '--law', 'conforms', '--law', 'idempotent');
  assert.deepEqual([law('conforms').status, law('idempotent').status], ['held', 'held']);
});

test('a fault that an optional header brings about shows that header, and blames no field', async () => {
  const [fault] = (await run('on-retry', 'check', 'ship', '--law', 'conforms')).law(
    'conforms',
  ).counterexamples;
  assert.match(fault.summary, /"Type" must be "shipped"/);
  assert.match(new Map(fault.facts).get('input headers'), /"Retries":-?\d/);
  assert.equal(fault.trigger, undefined);
});

test('a replay checks the headers of every output', async () => {
  const { broken, law } = await run('at-150', 'replay', 'ship', 'orders.jsonl');
  assert.deepEqual(broken, ['passthrough']);
  assert.deepEqual(law('passthrough').counterexamples[0].input, ['{"id":150}']);
});

test('a scenario may withhold a header', async () => {
  assert.deepEqual(
    (await run('', 'test')).scenarios.map(({ status }) => status),
    ['passed'],
  );
});

test('a consumer that needs a header that is not promised does not fit', async () => {
  const { counterexamples } = (await run('', 'check', 'shop', '--law', 'fits')).law('fits');
  assert.deepEqual(
    counterexamples.map(({ summary }) => summary),
    ['"ship" does not promise the header "region" that "bill" needs.'],
  );
});
