// docs/reference/transports.md
import { withoutMargin } from '../../src/core/without-margin.ts';
import { BUILT_IN_TRANSPORTS } from '../../src/io/transports/catalogue.ts';
import { OLDEST_CLIENTS } from '../../src/io/transports/client.ts';
import { page, table } from './page.ts';

const code = (text) => `\`${text}\``;

function overview(transport) {
  const { name, acknowledges, maxBytes } = transport;
  return [
    `[${code(name)}](#${name})`,
    acknowledges ? 'yes' : 'no',
    ['keys', 'headers', 'properties', 'tombstones', 'replies'].filter((trait) => transport[trait]).join(', '),
    maxBytes ? `${Math.floor(maxBytes / 4 / 1024)} KB` : '',
  ];
}

const brokerRow = ({ name, scheme, port, tls, recipe }) => [
  `${code(`STAGECHECK_${name.toUpperCase()}_URL`)}: ${code(`${scheme}://HOST:${port}`)}, or ${code(`${tls?.[0] ?? `${scheme}+tls`}://`)}`,
  recipe.programs.map(code).join(' or '),
  code(recipe.image),
];

function transportBlocks({ name, about, options = {} }) {
  const rows = Object.entries(options).map(([option, meaning]) => [code(option), meaning]);
  return [`## ${name}`, withoutMargin(about), rows.length > 0 ? table(['Option', 'Meaning'], rows) : ''];
}

export function transportsPage() {
  const brokers = new Set(BUILT_IN_TRANSPORTS.flatMap(({ broker }) => broker ?? []));
  const clients = Object.entries(OLDEST_CLIENTS).map(([name, version]) => `${code(name)} ${version}`);
  return page('Transports', [
    'A stage file chooses a transport for each of [`input`, `output` and `errors`](stage-file.md#input). The same contract, features and laws run over any of them. Each run creates queues of its own and removes them, and touches nothing else on a broker. You can [add a transport](../guides/extending.md#formats-transports-and-resources).',
    table(
      ['Transport', 'Acknowledges', 'Carries', 'Longest generated message'],
      BUILT_IN_TRANSPORTS.map(overview),
    ),
    `Client libraries are optional, and are loaded only when needed. The oldest that work are ${clients.join(', ')}.`,
    '## Where a broker comes from',
    'The first of these three is used. Credentials go in the URL, or in `STAGECHECK_KAFKA_USER`, `STAGECHECK_KAFKA_PASSWORD` and the like. `NODE_EXTRA_CA_CERTS` adds a certificate authority, and `STAGECHECK_KAFKA_IMAGE` names an image to use in place of the last two.',
    table(
      ['Your own broker', 'A program on the `PATH`', 'A [container](../platforms.md#containers)'],
      [...brokers].map(brokerRow),
    ),
    '## When a run is over',
    'A stage on a queue never sees its input end. It gets SIGTERM once the broker has nothing waiting, the outputs that the contract owes have come, and a _fence_ has come through. A fence is one more valid message, which is left out of the results, though its side effects are real. If no fence can pass, a quiet period is used instead, and the report says so. A message that stays with the broker is a fault. With `stop: eof`, the stage starts once all its input is there, and must exit by itself.',
    ...BUILT_IN_TRANSPORTS.flatMap(transportBlocks),
  ]);
}
