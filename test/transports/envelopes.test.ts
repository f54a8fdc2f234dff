// Keys, headers and properties, as far as they can be tested with no broker.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { chainEdges } from '../../src/contract/graphs/graph.ts';
import { contractOfInput } from '../../src/contract/inputs/as-main-input.ts';
import { loadContract } from '../../src/contract/load-contract.ts';
import { pinnedByHeaders } from '../../src/contract/ports/label-limits.ts';
import { isValidInput, whyInvalid } from '../../src/contract/validity.ts';
import { messageFromBytes, messageFromValue } from '../../src/core/message.ts';
import { envelopeFor } from '../../src/generate/envelopes/envelope-for.ts';
import { sampleValue } from '../../src/generate/values/sample.ts';
import { transportOf } from '../../src/io/transports/catalogue.ts';
import { checkOutputEnvelope, checkPassed } from '../../src/judge/checks/envelopes.ts';
import { checkRecords } from '../../src/judge/checks/error-record.ts';
import { testRules } from '../../src/judge/checks/rules.ts';
import { ErrorRecords } from '../../src/rig/wires/error-records.ts';
import { contractFindings } from '../../src/tools/diff/contract-diff.ts';
import { envelopeMisfitsOf } from '../../src/tools/diff/envelope-fit.ts';
import { envelopeSection } from '../../src/tools/specs/pages/envelope-section.ts';
import { project } from '../support/cli.ts';

const ORDER = {
  type: 'object',
  required: ['id'],
  properties: { id: { type: 'string' }, note: { type: 'string' } },
};
const TENANT = { required: ['tenant'], properties: { tenant: { enum: ['acme', 'globex'] } } };
const RETRIES = {
  required: ['retries'],
  properties: { retries: { type: 'integer', minimum: 0, maximum: 9 } },
};

const API = (version) => `asyncapi: ${version}
channels:
  orders:
    messages: { placed: { $ref: "#/components/messages/Placed" }, paid: { $ref: "#/components/messages/Paid" } }
components:
  messageTraits:
    traced: { headers: { $ref: "#/components/schemas/Traced" } }
  schemas:
    Traced: { required: [trace], properties: { trace: { type: string, pattern: "^[0-9a-f]{8}$" }, type: { const: any } } }
  messages:
    Placed:
      traits: [{ $ref: "#/components/messageTraits/traced" }]
      headers: { required: [type], properties: { type: { const: placed } } }
      payload: { type: object, required: [items] }
    Paid:
      headers: { required: [type], properties: { type: { const: paid } } }
      payload: { type: object, required: [cents] }`;

const folder = project({ 'v3.yaml': API('3.0.0'), 'v2.yaml': API('2.6.0') });
let serial = 0;

/** The contract as a stage with all its wires on this transport has it. */
function contractOf(written, transport = 'kafka') {
  const name = `c${serial++}.contract.json`;
  project({ [name]: { stage: 'it', input: ORDER, ...written } }, folder);
  const traits = transportOf(transport);
  return { ...loadContract(join(folder, name)), carriers: { input: traits, output: traits, errors: traits } };
}

const orders = Array.from({ length: 40 }, (_, id) => messageFromValue({ id: `o${id}` }));
const output = (value, envelope) => ({ ...messageFromValue(value), envelope });
const kindsOf = (findings) => findings.map(({ kind }) => kind);

describe('what is sent', () => {
  test('a pointer to a field is taken from each message, and any other path is text', () => {
    const contract = contractOf({ headers: { tenant: 'acme', id: '/id', note: '/note', source: '/shop' } });
    assert.deepEqual(envelopeFor(contract, orders[7]).headers, { tenant: 'acme', id: 'o7', source: '/shop' });
  });

  test('a bad line gets a key and the headers that it has no field for', () => {
    const { key, headers } = envelopeFor(
      contractOf({ key: '/id', headers: { id: '/id' } }),
      messageFromBytes(Buffer.from('{')),
    );
    assert.match(`${key} ${headers.id}`, /^\w{16} \w{16}$/);
  });

  test('headers are generated from their schema, with their types', () => {
    const contract = contractOf({ inputHeaders: { allOf: [TENANT, RETRIES] } }, 'rabbitmq');
    const sent = orders.map((each) => envelopeFor(contract, each));
    assert.deepEqual([...new Set(sent.map(({ headers }) => headers.tenant))].sort(), ['acme', 'globex']);
    for (const { headers, typedHeaders } of sent)
      assert.deepEqual(typedHeaders, { retries: Number(headers.retries) });
  });

  test('generated headers do not change with a field that the stage writes or does not read', () => {
    const inputHeaders = { required: ['trace'], properties: { trace: { type: 'string', format: 'uuid' } } };
    const contract = contractOf({ inputHeaders, reads: ['/id', '/seen'], writes: ['/seen'] });
    const traceOf = (value) => envelopeFor(contract, messageFromValue(value)).headers.trace;
    assert.equal(traceOf({ id: 'a' }), traceOf({ id: 'a', note: 'x', seen: true }));
    assert.notEqual(traceOf({ id: 'a' }), traceOf({ id: 'b' }));
  });

  test('a message whose field cannot be a header or a property is not valid there', () => {
    const odd = messageFromValue({ id: 'two\nlines' });
    assert.match(whyInvalid(contractOf({ headers: { id: '/id' } }, 'http'), odd), /HTTP cannot carry \/id/);
    assert.equal(isValidInput(contractOf({ headers: { id: '/id' } }), odd), true);
    const long = messageFromValue({ id: 'x'.repeat(256) });
    assert.match(
      whyInvalid(contractOf({ properties: { message_id: '/id' } }, 'rabbitmq'), long),
      /at most 255 bytes/,
    );
  });

  test('a field that becomes a header is generated to fit that header', () => {
    const inputHeaders = { properties: { order: { type: 'string', pattern: '^ORD-[0-9]{6}$' } } };
    const contract = contractOf({ headers: { order: '/id' }, inputHeaders });
    const { id } = sampleValue({ allOf: [contract.input, ...pinnedByHeaders(contract)] }, 1);
    assert.match(id, /^ORD-\d{6}$/);
  });

  test('a property may name a channel of the run', () => {
    const contract = contractOf(
      { properties: { reply_to: '${output.name}', message_id: '/id' } },
      'rabbitmq',
    );
    const { properties } = envelopeFor(contract, messageFromValue({ id: '${output.name}' }), {}, () => 'q');
    assert.deepEqual(properties, { reply_to: 'q', message_id: '${output.name}' });
  });
});

describe('AsyncAPI', () => {
  const contract = contractOf({ input: 'v3.yaml#/channels/orders', output: 'v3.yaml#/channels/orders' });

  test('each payload is sent with the headers of its own message and of its traits', () => {
    const placed = envelopeFor(contract, messageFromValue({ items: [] })).headers;
    assert.match(`${placed.type} ${placed.trace}`, /^placed [0-9a-f]{8}$/);
    assert.deepEqual(envelopeFor(contract, messageFromValue({ cents: 1 })).headers, { type: 'paid' });
  });

  test('each output is held to the headers of its own message', () => {
    const check = (value, headers) => kindsOf(checkOutputEnvelope(output(value, { headers }), contract));
    assert.deepEqual(check({ cents: 1 }, { type: 'paid' }), []);
    assert.deepEqual(check({ cents: 1 }, { type: 'placed', trace: '00000000' }), ['header type']);
    assert.deepEqual(check({ items: [] }, { type: 'placed' }), ['header trace']);
  });

  test('a named input is sent its own headers', () => {
    const joining = contractOf({ inputs: { payments: 'v3.yaml#/components/messages/Paid' } });
    const named = { ...contractOfInput(joining, 'payments'), carriers: joining.carriers };
    assert.deepEqual(envelopeFor(named, messageFromValue({ cents: 1 })).headers, { type: 'paid' });
  });

  test('in version 2 a trait overrides its message', () => {
    const older = contractOf({ input: 'v2.yaml#/components/messages/Placed' });
    assert.equal(envelopeFor(older, messageFromValue({ items: [] })).headers.type, 'any');
  });

  test('a pointer to the payload leaves the headers out', () => {
    assert.equal(
      contractOf({ input: 'v3.yaml#/components/messages/Paid/payload' }).envelope.inputHeaders,
      undefined,
    );
  });
});

describe('what comes out', () => {
  const check = (written, transport, envelope) =>
    kindsOf(checkOutputEnvelope(output({ id: 'a' }, envelope), contractOf(written, transport)));

  test('a header is read as its schema says, except where it has a type of its own', () => {
    const [written, headers] = [{ outputHeaders: RETRIES }, { retries: '3' }];
    assert.deepEqual(check(written, 'kafka', { headers }), []);
    assert.deepEqual(check(written, 'kafka', { headers: { retries: '12' } }), ['header retries']);
    assert.deepEqual(check(written, 'rabbitmq', { headers }), ['header retries']);
    assert.deepEqual(check(written, 'rabbitmq', { headers, typedHeaders: { retries: 3 } }), []);
  });

  test('only HTTP may change the case of a name', () => {
    const written = { outputHeaders: { required: ['Trace-Id', 'Content-Type'] } };
    const envelope = { headers: { 'trace-id': 'x' }, contentType: 'application/json' };
    assert.deepEqual(check(written, 'http', envelope), []);
    assert.deepEqual(check(written, 'kafka', envelope), ['header Trace-Id']);
  });

  test('the key is the field that outputKey names', () => {
    const found = ['a', 'b', undefined].map((key) => check({ outputKey: '/id' }, 'kafka', { key }));
    assert.deepEqual(found, [[], ['key'], ['key']]);
  });

  test('a property, and the type of a header, must pass through', () => {
    const contract = contractOf({ passes: { headers: ['n'], properties: ['message_id'] } }, 'rabbitmq');
    const sent = { headers: { n: '1' }, typedHeaders: { n: 1 }, properties: { message_id: 'm' } };
    const passed = (envelope) =>
      kindsOf(checkPassed({ inputs: [], outputs: [output({}, envelope)] }, [sent], contract));
    assert.deepEqual(passed(sent), []);
    assert.deepEqual(passed({ headers: { n: '1' } }), ['header', 'property']);
  });

  test('rules see typed headers and properties', () => {
    const rules = {
      counts: 'outputHeaders.retries == inputHeaders.retries + 1',
      answers: 'outputProperties.correlation_id == inputProperties.message_id',
    };
    const contract = contractOf({ inputHeaders: RETRIES, rules });
    const broken = (retries, correlation_id) =>
      testRules(contract, {
        input: orders[0],
        envelope: { headers: { retries: '3' }, properties: { message_id: 'm' } },
        outputs: [output({}, { headers: { retries }, properties: { correlation_id } })],
        isComplete: true,
      }).flatMap(([{ name }, finding]) => (finding ? [name] : []));
    assert.deepEqual([broken('4', 'm'), broken('3', 'x')], [[], ['counts', 'answers']]);
  });
});

describe('a dead letter with its reason in a header', () => {
  const contract = contractOf({ key: '/id', errors: { reason: { header: 'error' } } });
  const message = messageFromBytes(Buffer.from('{'));
  const history = { events: [{ type: 'sent', stage: 0, message, envelope: { key: 'k' } }], log: [] };
  const problemOf = (text, envelope) => {
    const record = { ...messageFromBytes(Buffer.from(text)), envelope };
    const stored = { record, ...new ErrorRecords(contract.errors, false, true).contentsOf(record) };
    return checkRecords(message, [stored], history, contract)?.kind;
  };

  test('holds the original as its body, a reason and the key', () => {
    const headers = { error: 'not JSON' };
    assert.equal(problemOf('{', { key: 'k', headers }), undefined);
    assert.equal(problemOf('{}', { key: 'k', headers }), 'wrong-original');
    assert.equal(problemOf('{', { key: 'k' }), 'no-reason');
    assert.equal(problemOf('{', { headers }), 'lost-key');
  });

  test('is told from an output on a shared channel by that header', () => {
    const records = new ErrorRecords(contract.errors, true, true);
    assert.equal(records.contentsOf(output({ id: 'a' }, { headers: {} })), undefined);
    assert.equal(records.contentsOf(output({ id: 'a' }, { headers: { error: 'down' } })).reason, 'down');
  });
});

describe('fits', () => {
  const misfits = (...written) => {
    const stages = written.map((each, at) => ({
      name: `s${at}`,
      contract: contractOf(each),
      outputs: new Map(),
    }));
    return envelopeMisfitsOf({ stages, edges: chainEdges(stages) }).map(
      ({ from, what, weight }) => `${from}: ${what}, ${weight}`,
    );
  };
  const [needs, passes] = [{ inputHeaders: TENANT }, { passes: { headers: ['tenant'] } }];
  const NO_TENANT = ['s0: the header "tenant", breaking'];
  const NO_KEY = ['s0: the key /id, breaking'];

  for (const [name, [stages, expected]] of Object.entries({
    'a header that nothing promises': [[{}, needs], NO_TENANT],
    'a fixed header that nothing promises': [[{}, { headers: { tenant: 'acme' } }], NO_TENANT],
    'a header that is promised': [[{ outputHeaders: TENANT }, needs], []],
    'a header with more values than are taken': [
      [{ outputHeaders: { required: ['tenant'] } }, needs],
      NO_TENANT,
    ],
    'a fixed text that is never given': [
      [{ outputHeaders: TENANT }, { headers: { tenant: 'initech' } }],
      NO_TENANT,
    ],
    'a header that passes all along': [[{ headers: { tenant: 'acme' }, ...passes }, passes, needs], []],
    'a header that would pass, if it came': [[passes, needs], NO_TENANT],
    'a header that is dropped on the way': [
      [{ outputHeaders: TENANT }, {}, needs],
      ['s1: the header "tenant", breaking'],
    ],
    'an optional header': [[{}, { inputHeaders: { properties: TENANT.properties } }], []],
    'a key that nothing promises': [[{ key: '/id' }, { key: '/id' }], NO_KEY],
    'a key that is promised': [[{ outputKey: '/id' }, { key: '/id' }], []],
    'another key': [[{ outputKey: '/note' }, { key: '/id' }], NO_KEY],
    'a key that passes': [[{ key: '/id', passes: { key: true } }, { key: '/id' }], []],
    'a key whose field is rewritten': [
      [{ key: '/id', passes: { key: true }, writes: ['/id'] }, { key: '/id' }],
      NO_KEY,
    ],
    'a key that only a rule speaks of': [
      [{ rules: { k: 'outputKey == output.id' } }, { key: '/id' }],
      ['s0: the key /id, unknown'],
    ],
    'the messages of one AsyncAPI channel': [
      [{ output: 'v3.yaml#/channels/orders' }, { input: 'v3.yaml#/channels/orders' }],
      [],
    ],
  }))
    test(name, () => assert.deepEqual(misfits(...stages), expected));
});

describe('diff', () => {
  for (const [before, after, expected] of [
    [{}, { inputHeaders: TENANT }, 'inputHeaders breaking'],
    [{ inputHeaders: TENANT }, {}, 'inputHeaders added'],
    [{ outputHeaders: TENANT }, {}, 'outputHeaders breaking'],
    [{}, { outputHeaders: TENANT }, 'outputHeaders added'],
    [{ outputHeaders: TENANT }, { outputHeaders: TENANT }, ''],
    [{ outputKey: '/id' }, {}, 'outputKey breaking'],
    [{ headers: { id: '/id' } }, { headers: { id: '/note' } }, 'headers breaking'],
    [{}, { properties: { type: 'order' } }, 'properties breaking'],
    [{ passes: { properties: ['type'] } }, {}, 'passes breaking'],
  ])
    test(`${JSON.stringify(before)} to ${JSON.stringify(after)}`, () => {
      const sides = { from: 'OLD', to: 'NEW' };
      const found = contractFindings({
        before: contractOf(before),
        after: contractOf(after),
        sides,
        strict: false,
      });
      assert.equal([...new Set(found.map(({ part, weight }) => `${part} ${weight}`))].join(), expected);
    });
});

test('the page of a contract lists its key, headers and properties', () => {
  const [, { rows }] = envelopeSection(
    contractOf({ key: '/id', outputHeaders: TENANT, passes: { properties: ['message_id'] } }),
  );
  assert.match(JSON.stringify(rows), /The key.*\/id.*tenant.*globex.*message_id.*as it came in/);
});

for (const [written, error] of [
  [{ headers: TENANT }, /goes under "inputHeaders"/],
  [{ inputHeaders: TENANT.properties }, /must be the schema of an object/],
  [{ inputHeaders: TENANT, headers: { tenant: 'initech' } }, /"initech", which its schema does not allow/],
  [{ properties: { correlationId: 'c' } }, /unknown key.*correlation_id/s],
  [{ properties: { priority: 'high' } }, /whole number from 0 to 255/],
  [{ errors: { reason: { headers: 'error' } } }, /header/],
])
  test(`${JSON.stringify(written)} is refused`, () => assert.throws(() => contractOf(written), error));
