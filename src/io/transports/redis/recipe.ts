import type { Recipe } from '../broker.ts';

const ready = /Ready to accept connections/;
const settings = (host: string, port: number): string[] => [
  '--bind',
  host,
  '--port',
  String(port),
  '--save',
  '',
];

export const recipe: Recipe = {
  programs: ['redis-server', 'valkey-server'],
  async start(program, { port, run }) {
    await run([program, ...settings('127.0.0.1', port)], { ready });
    return {};
  },
  isRestartable: true,
  image: 'redis:7',
  // Protected mode would refuse a mapped connection, which does not come from the container's own loopback.
  contain: async ({ port }) => ({
    command: ['redis-server', ...settings('0.0.0.0', port), '--protected-mode', 'no'],
    ready,
  }),
};
