import type { Recipe } from '../broker.ts';

const ready = /Listening on/;
const settings = (host: string, port: number): string[] => [
  `--listen=${host}`,
  `--port=${port}`,
  // The machine's own settings may name its real persistent queue.
  '--config-file=/dev/null',
  // None: gearmand exits if it cannot write one, and the image's user may not write in its working folder.
  ...['--pid-file', ''],
  '--log-file=stderr',
  '--verbose=INFO',
  '--threads=1',
];

export const recipe: Recipe = {
  programs: ['gearmand'],
  async start(program, { port, run }) {
    await run([program, ...settings('127.0.0.1', port)], { ready });
    return {};
  },
  isRestartable: true,
  image: 'artefactual/gearmand:1.1.22.1',
  contain: async ({ port }) => ({ command: ['gearmand', ...settings('0.0.0.0', port)], ready }),
};
