import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import fc from 'fast-check';
import { describeCommand } from '../../src/contract/stage.ts';
import { demultiplexer } from '../../src/rig/containers/attach.ts';
import { launchOf } from '../../src/rig/process/launch.ts';
import { stageFiles } from '../../src/tools/specs/results/stage-files.ts';
import { project, stagecheck } from '../support/cli.ts';

/** DOCKER_HOST is always a path in the project's own folder. */
function check(stage, cwd = project(), env = {}) {
  project(
    {
      'contracts/copy.contract.json': { stage: 'copy', input: { type: 'object' } },
      'stages/copy/stage.json': { contract: 'copy', ...stage },
    },
    cwd,
  );
  return stagecheck(['check', 'copy', '--law', 'no-loss'], {
    cwd,
    env: { HOME: cwd, DOCKER_HOST: `unix://${cwd}/e.sock`, ...env },
  });
}

describe('with no engine', { concurrency: true }, () => {
  test('the error gives the cause', async () => {
    const { code, output } = await check({ image: 'tools' });
    assert.equal(code, 2);
    assert.match(output, /no container engine answers at DOCKER_HOST: connect ENOENT \S+e\.sock/);
  });

  test('a silent socket is given up on', async (t) => {
    const cwd = project();
    const server = createServer((socket) => socket.resume()).listen(join(cwd, 'e.sock'));
    t.after(() => server.close());
    await once(server, 'listening');
    const { code, output } = await check({ image: 'tools' }, cwd);
    assert.equal(code, 2);
    assert.match(output, /at DOCKER_HOST: it was silent/);
  });

  test('the error names all three ways to a broker, and why each failed', async () => {
    const env = { PATH: project(), STAGECHECK_REDIS_URL: '' };
    const { code, output } = await check({ run: 'cat', output: 'redis-list' }, project(), env);
    assert.equal(code, 2);
    assert.match(output, /STAGECHECK_REDIS_URL is not set.*no redis-server.*REDIS_IMAGE.*ENOENT/s);
  });

  test('a stage file gives one image, and a Dockerfile that is there', async () => {
    assert.match((await check({ image: 'a', dockerfile: 'b' })).output, /needs one way to run/);
    assert.match((await check({ dockerfile: '.' })).output, /there is no file \./);
  });
});

test('a container is not left to call a hard-coded service', () => {
  const services = [{ name: 'api', url: 'https://api.example' }];
  const stage = { name: 'copy', folder: '.', command: { image: 'a' }, contract: { services }, env: {} };
  assert.throws(() => launchOf(stage, {}), /would call the real https:\/\/api\.example/);
});

test("the specs name the image, and follow the Dockerfile's context", () => {
  assert.equal(describeCommand({ image: 'tools:1', run: 'cat' }), 'image tools:1: cat');
  const root = project({ 'stages/copy/stage.json': {}, 'box/Dockerfile': '', 'box/copy.sh': '' });
  const files = stageFiles(root, join(root, 'stages/copy/stage.json'), {
    dockerfile: '../../box/Dockerfile',
  });
  assert.ok(files.includes(join(root, 'box/copy.sh')));
});

test('frames are sorted into their streams, however they are cut', () => {
  const frames = fc.array(fc.tuple(fc.constantFrom('stdout', 'stderr'), fc.uint8Array()));
  const property = fc.property(frames, fc.integer({ min: 1, max: 30 }), (sent, size) => {
    const [wanted, got] = [0, 1].map(() => ({ stdout: [], stderr: [] }));
    const wire = sent.flatMap(([name, bytes]) => {
      wanted[name].push(...bytes);
      return [name === 'stdout' ? 1 : 2, 0, 0, 0, 0, 0, 0, bytes.length, ...bytes];
    });
    const sort = demultiplexer((name, bytes) => got[name].push(...bytes));
    for (let at = 0; at < wire.length; at += size) sort(Buffer.from(wire.slice(at, at + size)));
    assert.deepEqual(got, wanted);
  });
  fc.assert(property, { seed: 1 });
});
