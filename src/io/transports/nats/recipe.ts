import type { Recipe } from '../broker.ts';

const ready = /Server is ready/;
const settings = (host: string, port: number): string[] => [
  '--addr',
  host,
  '--port',
  String(port),
  '--jetstream',
];

export const recipe: Recipe = {
  programs: ['nats-server'],
  async start(program, { port, folder, run }) {
    await run([program, ...settings('127.0.0.1', port), '--store_dir', folder], { ready });
    return {};
  },
  image: 'nats:2',
  // Its entry point is the server, and these take the place of a configuration that opens more ports.
  contain: async ({ port }) => ({ command: settings('0.0.0.0', port), ready }),
};
