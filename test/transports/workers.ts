// Projects around the workers that use each transport's usual client.
import { findOnPath } from '../../src/rig/platform/programs.ts';
import { addressesOf, checkWired, PYTHON, wiredProject } from './wired.ts';

export const KAFKA_SERVER = findOnPath('kafka-server-start.sh')
  ? 'kafka-server-start.sh'
  : 'kafka-server-start';
export const KAFKA_WIRES = {
  BROKERS: '${input.host}:${input.port}',
  GROUP: '${input.group}',
  IN: '${input.name}',
  OUT: '${output.name}',
};

export function redisProject(kind, fault, more) {
  const env = { URL: '${input.url}', IN: '${input.name}', OUT: '${output.name}', DEAD: '${errors.name}' };
  const stage = {
    run: `${PYTHON} redis_worker.py ${kind}`,
    input: `redis-${kind}`,
    output: `redis-${kind}`,
    errors: 'redis-list',
    env: { ...env, ...(kind === 'stream' && { GROUP: '${input.group}' }), FAULT: fault },
    ...(fault && { timeout: '2s' }),
  };
  return wiredProject(stage, {
    files: ['redis_worker.py'],
    contract: { passes: { headers: ['trace-id'] } },
    more,
  });
}

export const checkRedis = async (kind, fault, ...laws) =>
  checkWired(redisProject(kind, fault), await addressesOf('redis'), ...laws);

export function pikaProject({ env, contract, ...changes }) {
  const stage = {
    run: `${PYTHON} pika_worker.py`,
    input: 'rabbitmq',
    output: 'rabbitmq',
    errors: 'rabbitmq',
    env: { URL: '${input.url}', IN: '${input.name}', OUT: '${output.name}', DEAD: '${errors.name}', ...env },
    ...changes,
  };
  return wiredProject(stage, { contract, files: ['pika_worker.py'] });
}

export const checkPika = async (changes, ...laws) =>
  checkWired(pikaProject(changes), await addressesOf('rabbitmq'), ...laws);

export function checkHttp({ env, contract, ...stage }, ...laws) {
  const wired = { run: 'python3 http_server.py', input: 'http', output: 'reply', errors: 'reply', ...stage };
  const options = { files: ['http_server.py'], contract };
  return checkWired(wiredProject({ ...wired, env: { PORT: '${input.port}', ...env } }, options), {}, ...laws);
}
