import type { Recipe } from '../broker.ts';

const ready = /Ready to accept connections/;
const settings = (port: number): string[] => ['--bind', '127.0.0.1', '--port', String(port), '--save', ''];

export const recipe: Recipe = {
  programs: ['redis-server', 'valkey-server'],
  async start(program, { port, run }) {
    await run([program, ...settings(port)], { ready });
    return {};
  },
  isRestartable: true,
  image: 'redis:7',
  contain: async ({ port }) => ({ command: ['redis-server', ...settings(port)], ready }),
};
