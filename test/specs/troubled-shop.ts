import { project } from '../support/cli.ts';
import { STAMP } from './shop.ts';

export const HOSTILE = '</script><img src=x onerror=alert(1)> "q" &amp;';

const named = (prefix, count, schema) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, at) => [`${prefix}${String(at).padStart(3, '0')}`, schema]),
  );

const scenario = (name, given, then) =>
  `  Scenario: ${name}\n    Given ${given}\n    When upstream sends:\n      """\n      ${JSON.stringify({ id: 1, note: HOSTILE })}\n      """\n    Then ${then}\n\n`;

/** A project that fails in several ways, and has consumers, a wide contract and markup in its names and messages. */
export function troubledShop(extra = {}, folder = undefined) {
  return project(
    {
      'contracts/order.schema.json': {
        type: 'object',
        required: ['id'],
        properties: {
          id: { type: 'integer', minimum: 0, maximum: 999 },
          note: { type: 'string' },
          seen: { type: 'boolean' },
          total: { type: 'integer' },
        },
      },
      'contracts/orders.ndjson': `${JSON.stringify({ id: 1, note: HOSTILE, total: 5 })}\n{"id":2,"note":"gift"}\n`,
      'contracts/stamp.contract.yaml':
        'stage: stamp\ndescription: Marks each order as seen.\ninput: order.schema.json\nid: /id\nreads: []\nwrites: [/seen]\nexamples: [orders.ndjson]\n',
      'contracts/relay.contract.yaml':
        'stage: relay\ninput: order.schema.json\nid: /id\nreads: [/seen]\nexamples: [orders.ndjson]\n',
      'contracts/wide.contract.json': {
        stage: 'wide',
        reads: ['/flag007'],
        input: {
          properties: {
            ...named('flag', 150, { type: 'boolean' }),
            customer: { properties: named('trait', 130, { type: 'string' }) },
            parcel: {
              properties: { ...named('size', 12, { type: 'number' }), [HOSTILE]: { description: HOSTILE } },
            },
          },
        },
      },
      'contracts/shop.pipeline.yaml':
        'pipeline: shop\nstages: [stamp, relay]\nconsumers:\n  billing: { required: [total] }\n',
      'stages/stamp/stage.yaml': 'contract: stamp\nrun: sh stamp.sh\n',
      'stages/stamp/stamp.sh': STAMP,
      'stages/stamp-new/stage.yaml': 'contract: stamp\nrun: sh stamp.sh\n',
      'stages/stamp-new/stamp.sh': `sed 's/script/SCRIPT/; s/}$/,"seen":true}/'\n`,
      'stages/relay/stage.yaml': 'contract: relay\nrun: cat\n',
      'features/shop.feature': `Feature: Shop ${HOSTILE}\n\n${[
        scenario('An order is stamped', 'the "stamp" stage', 'downstream receives 1 message'),
        scenario(
          `Nothing changes ${HOSTILE}`,
          'the stages "stamp, relay"',
          'downstream receives the messages unchanged',
        ),
        scenario(
          'Search is served',
          'the "shop" pipeline\n    And the "search" consumer needs:\n      """\n      {"required": ["note"]}\n      """',
          'the "search" consumer gets what it needs',
        ).replace('"id":1', '"id":1,"total":5'),
      ].join('')}`,
      ...extra,
    },
    folder,
  );
}
