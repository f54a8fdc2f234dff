import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadSchemaFile } from '../../src/contract/schema/load.ts';
import { accepts } from '../../src/contract/schema/validator.ts';
import { project } from '../support/cli.ts';

const components = `
components:
  messages:
    Placed: { payload: { $ref: "#/components/schemas/Order" } }
    Avro: { schemaFormat: "application/vnd.apache.avro;version=1.9.0", payload: { type: record } }
    Empty: { name: empty }
  schemas:
    Any: { type: object }
    Named: { id: named, allOf: [{ $id: inner, allOf: [{ $ref: "#/components/schemas/Order" }] }] }
    Order: { type: object, required: [order], discriminator: order }`;

const folder = project({
  'v2.yaml': `asyncapi: 2.6.0
channels:
  shop/orders:
    subscribe: { message: { $ref: "#/components/messages/Placed" } }
  all:
    publish: { message: { oneOf: [{ $ref: "#/components/messages/Placed" }, { $ref: cancelled.yaml }, { name: ping }] } }${components}`,
  'v3.yaml': `asyncapi: 3.0.0
channels:
  all:
    messages:
      placed: { $ref: "#/components/messages/Placed" }
      cancelled: { payload: { schemaFormat: "application/schema+json;version=draft-07", schema: { type: object, required: [cancelled] } } }
  payload:
    messages: { beside: { payload: { $ref: "#/components/schemas/Order", required: [other] } } }
  recent:
    messages:
      beside: { payload: { schemaFormat: "application/schema+json;version=2020-12", schema: { $ref: "#/components/schemas/Any", required: [order] } } }
  avro:
    messages: { one: { payload: { schemaFormat: application/vnd.apache.avro, schema: { type: record } } } }
operations:
  ask: { action: send, channel: { $ref: "#/channels/payload" }, reply: { channel: { $ref: "#/channels/all" } } }
  askOne: { action: send, reply: { messages: [{ $ref: "#/channels/all/messages/cancelled" }] } }
  any: { action: send, channel: { $ref: "#/channels/all" } }
  place: { action: send, channel: { $ref: "#/channels/all" }, messages: [{ $ref: "#/channels/all/messages/placed" }] }${components}`,
  'cancelled.yaml': 'payload: { type: object, required: [cancelled] }',
  'openapi.yaml': 'openapi: 3.1.0\ncomponents: { schemas: {} }',
});

const [ORDERS, BOTH] = [
  [true, false, false],
  [true, true, false],
];

for (const [address, expected] of Object.entries({
  'v2.yaml#/components/schemas/Order': ORDERS,
  'v2.yaml#/components/messages/Placed': ORDERS,
  'v2.yaml#/channels/shop~1orders': ORDERS,
  'v2.yaml#/channels/shop~1orders/subscribe/message/payload': ORDERS,
  'v2.yaml#/channels/all/publish': BOTH,
  'v3.yaml#/channels/all': BOTH,
  'v3.yaml#/channels/all/messages/placed/payload': ORDERS,
  'v3.yaml#/channels/all/messages/cancelled/payload': [false, true, false],
  'v3.yaml#/operations/any': BOTH,
  'v3.yaml#/operations/ask': ORDERS,
  'v3.yaml#/operations/ask/reply': BOTH,
  'v3.yaml#/operations/askOne/reply/messages/0': [false, true, false],
  'v3.yaml#/channels/payload/messages': ORDERS,
  'v3.yaml#/channels/recent': ORDERS,
  'v2.yaml#/components/schemas/Named': ORDERS,
  'v3.yaml#/operations/place': ORDERS,
})) {
  test(address, () => {
    const schema = loadSchemaFile(address, folder);
    assert.deepEqual(
      [{ order: 1 }, { cancelled: 1 }, {}].map((value) => accepts(schema, value)),
      expected,
    );
  });
}

for (const [address, message] of Object.entries({
  'v2.yaml': /not the schema of a message\n.*#\/channels\/shop~1orders/,
  'v3.yaml#/components': /not the schema of a message/,
  'v2.yaml#/components/messages/Avro': /this has no "name"/,
  'v3.yaml#/channels/avro': /this has no "name"/,
  'v3.yaml#/components/messages/Empty': /describes no payload/,
  'openapi.yaml': /is not a schema/,
  'openapi.yaml#/components/schemas': /is not a schema/,
})) {
  test(`${address} would allow anything, and is refused`, () =>
    assert.throws(() => loadSchemaFile(address, folder), message));
}
