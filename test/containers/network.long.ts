import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { hostname } from 'node:os';
import { after, before, describe, test } from 'node:test';
import { CLI, environment, run, stagecheck } from '../support/cli.ts';
import { scenario, staged } from './copy-stage.ts';
import { enterNamespace, NEEDS_ENGINE, startEngine, until } from './engine.ts';

if (!NEEDS_ENGINE.skip) enterNamespace();

const REDIS_IMAGE = { STAGECHECK_REDIS_URL: '', STAGECHECK_REDIS_IMAGE: 'tools' };
const TO_REDIS = { image: 'tools', output: 'redis-list', env: { OUT: '${output.url}' } };

describe('between containers and this machine', NEEDS_ENGINE, () => {
  let engine = null;
  before(async () => {
    engine = await startEngine();
    Object.assign(process.env, engine.env);
    engine.importImage('tools', { programs: ['redis-server', 'redis-cli'] }, 'CMD ["cat"]', 'USER 1234');
  });
  after(() => engine?.stop());

  const tidily = (name, body) =>
    test(name, async (t) => {
      await body(t);
      assert.deepEqual(await engine.leftovers(), []);
    });

  tidily('a stage that listens late is sent nothing until then', async () => {
    const run = 'sleep 0.5; exec httpd -f -p $HOST:$PORT -h $DIR';
    const setup = `mkdir $DIR/cgi-bin; printf '#!/bin/sh\\necho -ne "Content-Type: application/json\\r\\n\\r\\n"; head -c $CONTENT_LENGTH' > $DIR/cgi-bin/copy; chmod -R a+rx $DIR`;
    const cwd = staged({
      image: 'tools',
      setup,
      run,
      input: { transport: 'http', path: '/cgi-bin/copy' },
      output: 'reply',
      env: { HOST: '${input.host}', PORT: '${input.port}', DIR: '${run.dir}' },
    });
    const { code, output } = await stagecheck(['test'], { cwd });
    assert.equal(code, 0, output);
  });

  tidily("a stage that listens on its container's loopback is told where to listen", async () => {
    const cwd = staged({
      image: 'tools',
      timeout: '1s',
      run: 'exec httpd -f -p 127.0.0.1:$PORT',
      input: 'http',
      output: 'reply',
      env: { PORT: '${input.port}' },
    });
    const { code, output } = await stagecheck(['test'], { cwd });
    assert.equal(code, 1, output);
    assert.match(output, /to listen for input on 0\.0\.0\.0/);
  });

  tidily("a stage reaches a server of the user's own on loopback", async (t) => {
    const server = createServer((_, response) => response.end()).listen(0, '127.0.0.1');
    t.after(() => server.close());
    await once(server, 'listening');
    const env = { OWN: `http://host.docker.internal:${server.address().port}/` };
    const cwd = staged({ image: 'tools', run: 'wget -q -O /dev/null $OWN && cat', env });
    const { code, output } = await stagecheck(['test'], { cwd });
    assert.equal(code, 0, output);
  });

  tidily('a stage that is told a port and no host is refused, not blamed', async () => {
    const cwd = staged({ ...TO_REDIS, env: { PORT: '${output.port}' } });
    const { code, output } = await stagecheck(['test'], { cwd });
    assert.equal(code, 2, output);
    assert.match(output, /Give it \$\{output\.host\}/);
  });

  tidily('a server that exits at once has its log shown', async () => {
    engine.importImage('broken', {
      programs: [],
      files: { 'bin/redis-server': '#!/bin/sh\necho no licence' },
    });
    const env = { ...REDIS_IMAGE, STAGECHECK_REDIS_IMAGE: 'broken' };
    const { code, output } = await stagecheck(['test'], { cwd: staged(TO_REDIS), env });
    assert.equal(code, 2, output);
    assert.match(output, /broken did not become ready: it exited.*no licence/s);
  });

  for (const signal of ['SIGINT', 'SIGKILL'])
    tidily(`${signal} leaves nothing of parallel workers`, async () => {
      const cwd = staged(
        { ...TO_REDIS, image: undefined, dockerfile: 'Dockerfile', timeout: '10m' },
        {
          'stages/copy/Dockerfile': 'FROM tools\nCMD sleep 600\n',
          'features/copy.feature': `Feature: Copying${scenario('One')}${scenario('Two')}`,
        },
      );
      const options = { cwd, env: environment(REDIS_IMAGE), stdio: 'ignore' };
      const child = spawn(process.execPath, [CLI, 'test', '--parallel', '2'], options);
      const isStage = ({ State, Command }) => State === 'running' && Command.includes('sleep 600');
      await until(async () => (await engine.containers()).filter(isStage).length >= 2, 'both stages');
      child.kill(signal);
      await until(async () => (await engine.leftovers()).length === 0, 'the removal');
    });

  tidily('in a virtual machine, files are shared and a named pipe is refused', async (t) => {
    const env = await engine.asVirtualMachine(t);
    const withOutput = (wire) => {
      const stage = {
        image: 'tools',
        run: ': > $SPARE; cat',
        outputs: { spare: wire },
        env: { SPARE: '${outputs.spare.name}' },
      };
      return stagecheck(['test'], {
        cwd: staged(stage, {}, { outputs: { spare: { type: 'object' } } }),
        env,
      });
    };
    const [file, pipe] = await Promise.all([withOutput('file'), withOutput('fifo')]);
    assert.deepEqual([file.code, pipe.code], [0, 2], file.output + pipe.output);
    assert.match(pipe.output, /a named pipe cannot be shared/);
  });

  tidily(
    'the engine of the container that we are in runs only a stage that needs nothing of ours',
    async () => {
      await run('docker', ['create', '--name', hostname(), '--hostname', hostname(), 'tools']);
      const [plain, wired] = await Promise.all(
        [{ image: 'tools' }, TO_REDIS].map((stage) => stagecheck(['test'], { cwd: staged(stage) })),
      );
      await run('docker', ['rm', hostname()]);
      assert.deepEqual([plain.code, wired.code], [0, 2], plain.output + wired.output);
      assert.match(wired.output, /containers cannot reach this machine's servers/);
    },
  );
});
