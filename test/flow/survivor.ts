// A worker that is stopped, killed and cut off, on stdio and on Redis.
import { needs } from '../support/cli.ts';
import { PYTHON } from '../transports/wired.ts';

const PROGRAM = { run: `exec ${PYTHON} -SE survivor.py`, timeout: '2s' };
const ENV = { LOOKUP: '${lookup.port}', DIR: '${run.dir}' };
export const STDIO = { ...PROGRAM, env: ENV };
export const REDIS = {
  ...PROGRAM,
  input: 'redis-stream',
  output: 'redis-list',
  env: {
    ...ENV,
    HOST: '${input.host}',
    PORT: '${input.port}',
    IN: '${input.name}',
    GROUP: '${input.group}',
    OUT: '${output.name}',
  },
};
const FEW = Array.from({ length: 14 }, (_, id) => JSON.stringify({ id, text: 'a' })).join('\n');

export function promising(promise, stage) {
  const contract = {
    promises: [promise],
    services: { lookup: {} },
    examples: 'few.ndjson',
    generate: 'examples',
    maxBytes: 200,
  };
  const broker = stage === REDIS && { on: 'Redis', brokers: ['redis'], ...needs('redis-server') };
  return { contract, stage, files: ['survivor.py'], more: { 'contracts/few.ndjson': FEW }, ...broker };
}
