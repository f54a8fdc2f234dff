import { lazily, type Transport } from '../transport.ts';
import { recipe } from './recipe.ts';

export const nsq: Transport = {
  name: 'nsq',
  title: 'an NSQ topic',
  about: `
    No client is needed: \`nsqjs\` reconnects by itself, which can hide a loss, so stagecheck speaks the
    protocol.

    \`\${input.name}\` is the topic, \`\${input.group}\` the channel, and \`\${input.http}\` the port of the
    HTTP API. One nsqd is used, with no nsqlookupd. NSQ keeps no order, so \`ordered\` does not apply.

    - With \`nsq+tls://\`, the password, or else the user, is the secret for \`AUTH\`.
    - The channel of \`pipe\` goes on collecting messages after it exits, unless its name ends in
      \`%23ephemeral\`.`,
  broker: {
    name: 'nsq',
    scheme: 'nsq',
    port: 4150,
    implied: (port, tls) => ({ http: String(port + (tls ? 2 : 1)) }),
    recipe,
  },
  groups: true,
  acknowledges: true,
  // nsqd looks for new channels this seldom, and until then releases none of their deferred messages.
  acknowledgesWithinMs: 5000,
  // The default of --msg-timeout, which holds even for a consumer that has gone.
  redeliversWithinMs: 60_000,
  reorders: true,
  maxBytes: 2 ** 20,
  options: { http: 'The port of the HTTP API. Default: the TCP port + 1, or with TLS + 2.' },
  open: lazily(() => import('./channel.ts')),
};
