import type { Recipe } from '../broker.ts';

const ready = /^(?=.*TCP: listening on)(?=.*HTTP: listening on)/s;
const settings = (host: string, port: number, http: number): string[] => [
  `--tcp-address=${host}:${port}`,
  `--http-address=${host}:${http}`,
  // A stage would otherwise wait 250 ms for the last messages of each run.
  '--output-buffer-timeout=25ms',
];

export const recipe: Recipe = {
  programs: ['nsqd'],
  async start(program, { port, folder, freePort, run }) {
    const http = await freePort();
    await run([program, ...settings('127.0.0.1', port, http), `--data-path=${folder}`], { ready });
    return { options: { http: String(http) } };
  },
  image: 'nsqio/nsq:v1.3.0',
  async contain({ port, freePort }) {
    const http = await freePort();
    const command = ['nsqd', ...settings('0.0.0.0', port, http)];
    return { command, otherPorts: [http], ready, options: { http: String(http) } };
  },
};
