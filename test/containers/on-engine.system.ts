import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { after, before, describe, test } from 'node:test';
import { StageProcess } from '../../src/rig/process/stage-process.ts';
import { CLI, environment, report, run, stagecheck } from '../support/cli.ts';
import { scenario, staged } from './copy-stage.ts';
import { enterNamespace, NEEDS_ENGINE, startEngine, until } from './engine.ts';

if (!NEEDS_ENGINE.skip) enterNamespace();

describe('on a Docker engine', NEEDS_ENGINE, () => {
  let engine = null;
  before(async () => {
    engine = await startEngine();
    Object.assign(process.env, engine.env);
    engine.importImage(
      'tools',
      { programs: ['jq', 'redis-server', 'redis-cli'] },
      'CMD ["cat"]',
      'USER 1234',
    );
  });
  after(() => engine?.stop());

  /** A test that leaves anything on the engine fails. */
  const tidily = (name, body) =>
    test(name, async (t) => {
      await body(t);
      assert.deepEqual(await engine.leftovers(), []);
    });

  async function start(shell) {
    const seen = { stdout: [], stderr: [], bytes: 0 };
    const stage = new StageProcess(
      { name: 'copy', image: 'tools', shell, env: {}, folders: [] },
      {
        line: (stream, bytes) => seen[stream].push(bytes.toString('latin1')),
        wrote: (_, count) => (seen.bytes += count),
        tookInput() {},
        broke: (error) => (seen.error = error),
        ended: (...exit) => (seen.exit = exit),
      },
    );
    await stage.started;
    const end = async () => {
      await stage.done;
      await stage.disposed;
      assert.ifError(seen.error);
      return seen;
    };
    return { stage, seen, end };
  }

  tidily('the end of input, both streams and the exit status get through', async () => {
    const { stage, end } = await start('cat; echo after; echo log >&2; exit 3');
    stage.write(Buffer.from('a\x10\x11\xff\0\n', 'latin1'));
    stage.closeInput();
    const { stdout, stderr, exit } = await end();
    assert.deepEqual([stdout, stderr, exit], [['a\x10\x11\xff\0', 'after'], ['log'], [3, null]]);
  });

  tidily('a stage that leaves its input unread loses no output', async () => {
    const { stage, end } = await start('yes | head -n 100000');
    stage.write(Buffer.alloc(2 ** 23));
    assert.equal((await end()).stdout.length, 100_000);
  });

  tidily('held output holds the input back, and none is lost', async () => {
    const { stage, seen, end } = await start();
    const size = 2 ** 25;
    stage.hold('stdout', true);
    stage.write(Buffer.alloc(size, `${'x'.repeat(1023)}\n`));
    stage.closeInput();
    await until(() => stage.queuedBytes < size - 2 ** 19, 'it to take input');
    await run('docker', ['ps']);
    assert.deepEqual([seen.bytes, stage.queuedBytes > size / 2], [0, true]);
    stage.hold('stdout', false);
    assert.equal((await end()).bytes, size);
  });

  tidily('SIGTERM ends a stage with no handler, and SIGKILL one that ignores it', async () => {
    for (const [trap, signal, exit] of [
      ['', 'SIGTERM', [143, null]],
      ['trap "" TERM;', 'SIGKILL', [null, 'SIGKILL']],
    ]) {
      const { stage, seen, end } = await start(`${trap} echo up; exec sleep 600`);
      await until(() => seen.stdout.length > 0, 'it to start');
      stage.signal(signal);
      assert.deepEqual((await end()).exit, exit);
    }
  });

  tidily('check passes a sound image, and catches a faulty twin', async () => {
    const check = (stage) =>
      report(['check', 'copy', '--seed', '1', '--law', 'no-duplicates'], { cwd: staged(stage) });
    const sound = await check({ image: 'tools' });
    assert.deepEqual([sound.code, sound.law('no-duplicates').status], [0, 'held']);
    assert.deepEqual((await check({ image: 'tools', run: "jq -c '., .'" })).broken, ['no-duplicates']);
  });

  tidily('a stage reaches its service, its folder and its files, with no variable of the host', async () => {
    const cwd = staged(
      {
        image: 'tools',
        setup: 'echo "$OF_THE_HOST" > "$DIR/note"',
        run: '[ -z "$OF_THE_HOST" ] && [ "$(cat $DIR/note)" = set ] && wget -q -O $DIR/got $API/x && cat $IN >> $OUT',
        input: 'file',
        output: 'file',
        stop: 'eof',
        env: { DIR: '${run.dir}', IN: '${input.name}', OUT: '${output.name}' },
      },
      {
        'features/copy.feature': `Feature: Copying${scenario('One', 'And the "api" service was called 1 time')}`,
      },
      { services: { api: { env: 'API', response: { type: 'object' } } } },
    );
    const { code, output } = await stagecheck(['test'], { cwd, env: { OF_THE_HOST: 'set' } });
    assert.equal(code, 0, output);
  });

  tidily('load measures the processes in the container', async () => {
    const { code, stdout, output } = await stagecheck(['load', 'copy', '--duration', '500ms', '--json'], {
      cwd: staged({ image: 'tools' }),
    });
    assert.equal(code, 0, output);
    assert.match(stdout, /"peakMemoryBytes": ?[1-9]/);
  });

  tidily('a Dockerfile is built once for all workers', async () => {
    const since = String(Date.now() / 1000);
    const cwd = staged(
      { dockerfile: 'box/Dockerfile' },
      {
        'stages/copy/box/Dockerfile': 'FROM tools\nCOPY lib /lib/copy\nCMD ["sh", "/lib/copy/copy.sh"]\n',
        'stages/copy/box/lib/copy.sh': 'cat',
        'features/copy.feature': `Feature: Copying${scenario('One')}${scenario('Two')}`,
      },
    );
    const { code, output } = await stagecheck(['test', '--parallel', '2'], { cwd });
    assert.equal(code, 0, output);
    const span = ['--since', since, '--until', String(Date.now() / 1000)];
    const { stdout } = await run('docker', ['events', ...span, '-f', 'event=start', '--format', '{{.From}}']);
    const used = stdout.trim().split('\n');
    assert.deepEqual(used, [used[0], used[0]]);
  });

  tidily('a build that fails shows its log', async () => {
    const Dockerfile = 'FROM tools\nENV A=1\nRUN echo no $A compiler; exit 7\n';
    const { code, output } = await stagecheck(['test'], {
      cwd: staged({ dockerfile: 'Dockerfile' }, { 'stages/copy/Dockerfile': Dockerfile }),
    });
    assert.equal(code, 2);
    assert.match(output, /cannot build stages\/copy\/Dockerfile: .*code: 7[\s\S]*no 1 compiler/);
  });

  tidily('an image that its registry lacks is named', async () => {
    const registry = createServer((_, response) => response.writeHead(404).end()).listen(0, '127.0.0.1');
    await once(registry, 'listening');
    const image = `127.0.0.1:${registry.address().port}/absent`;
    const { code, output } = await stagecheck(['test'], { cwd: staged({ image }) }).finally(() =>
      registry.close(),
    );
    assert.equal(code, 2);
    assert.match(output, /cannot get the image \S+\/absent: /);
  });

  for (const [during, last] of [
    ['a build', 'RUN sleep 600'],
    ['a run', 'CMD sleep 600'],
  ]) {
    tidily(`Ctrl-C during ${during} leaves nothing`, async () => {
      const cwd = staged(
        { dockerfile: 'Dockerfile' },
        { 'stages/copy/Dockerfile': `FROM tools\nENV A=1\n${last}\n` },
      );
      const child = spawn(process.execPath, [CLI, 'test'], { cwd, env: environment(), stdio: 'ignore' });
      const exited = once(child, 'exit');
      await until(async () => (await engine.containers()).some(({ State }) => State === 'running'), during);
      child.kill('SIGINT');
      assert.deepEqual(await exited, [130, null]);
    });
  }

  const REDIS_IMAGE = { STAGECHECK_REDIS_URL: '', STAGECHECK_REDIS_IMAGE: 'tools' };

  tidily('a stage in a container works on a broker in a container', async () => {
    const cwd = staged({
      image: 'tools',
      run: 'exec redis-cli -h $HOST -p $PORT -r -1 BLMOVE $IN $OUT LEFT RIGHT 0',
      input: 'redis-list',
      output: 'redis-list',
      env: { HOST: '${input.host}', PORT: '${input.port}', IN: '${input.name}', OUT: '${output.name}' },
    });
    const { code, output } = await stagecheck(['test'], { cwd, env: REDIS_IMAGE });
    assert.equal(code, 0, output);
  });

  tidily('ports are mapped to loopback, only our containers get in, and SIGKILL leaves nothing', async () => {
    const cwd = staged(
      { dockerfile: 'Dockerfile', input: 'http', output: 'redis-list', env: { OUT: '${output.url}' } },
      { 'stages/copy/Dockerfile': 'FROM tools\nCMD sleep 600\n' },
    );
    const env = environment(REDIS_IMAGE);
    const child = spawn(process.execPath, [CLI, 'test'], { cwd, env, stdio: 'ignore' });
    const running = async () => (await engine.containers()).filter(({ State }) => State === 'running');
    await until(async () => (await running()).length === 2, 'the broker and the stage');
    const [stage, broker] = await running();
    assert.deepEqual(
      [...stage.Ports, ...broker.Ports].map(({ IP }) => IP),
      ['127.0.0.1', '127.0.0.1'],
    );

    const [{ Gateway }] = Object.values(stage.NetworkSettings.Networks);
    const ping = async (localAddress) => {
      const socket = connect({ host: Gateway, port: broker.Ports[0].PublicPort, localAddress });
      socket.write('PING\r\nQUIT\r\n');
      return text(socket).catch(() => '');
    };
    assert.deepEqual([await ping(Gateway), await ping('127.0.0.1')], ['+PONG\r\n+OK\r\n', '']);

    child.kill('SIGKILL');
    await until(async () => (await engine.leftovers()).length === 0, 'the guard');
  });

  tidily("a broker's container does not keep the process alive", async () => {
    const script = `const { findBroker } = await import('./src/rig/resources/private-broker.ts');
      const { redisList } = await import('./src/io/transports/redis/index.ts');
      console.log((await findBroker(redisList.broker)).host);`;
    const args = ['--import', 'tsx', '--input-type=module', '-e', script];
    const { code, output } = await run(process.execPath, args, { env: REDIS_IMAGE });
    assert.deepEqual([code, output], [0, '127.0.0.1\n']);
  });
});
