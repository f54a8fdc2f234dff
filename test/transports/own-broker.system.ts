// A broker that belongs to the user: its credentials stay secret, and all that is on it stays as it was.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { Redis } from 'ioredis';
import { globSync } from 'tinyglobby';
import { freePort } from '../../src/rig/platform/free-port.ts';
import { programsIn } from '../../src/rig/resources/programs.ts';
import { CLI, environment, needs, project, stagecheck } from '../support/cli.ts';
import { feature, oneStage } from '../support/stages.ts';
import { until } from './channel-suite.ts';

const PASSWORD = 'hunter/2 horses';
const ECHO = {
  echo: ['When upstream sends: >> {"id": 1}', 'Then downstream receives the message unchanged'],
};

function wired(run, wire = 'redis-list') {
  const env = {
    CLI,
    FROM: '${input.endpoint}',
    TO: '${output.endpoint}',
    URL: '${input.url}',
    SECRET: '${input.password}',
  };
  return project({
    ...oneStage({ stage: { run, input: wire, output: wire, env, timeout: '30s' } }),
    'features/a.feature': feature(ECHO),
  });
}

describe('a Redis of the user’s, behind TLS and a password', needs('redis-server', 'openssl'), () => {
  let env: Record<string, string>;
  let redis: Redis;
  before(async () => {
    const [folder, port] = [project(), await freePort()];
    const certify =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', certify.split(' '), { cwd: folder, stdio: 'ignore' });
    const serve = `redis-server --bind 127.0.0.1 --port 0 --tls-port ${port} --tls-cert-file cert.pem --tls-key-file key.pem --tls-auth-clients no`;
    await programsIn(folder).run([...serve.split(' '), '--requirepass', PASSWORD], {
      ready: /Ready to accept/,
    });
    const ca = join(folder, 'cert.pem');
    env = {
      STAGECHECK_REDIS_URL: `rediss://127.0.0.1:${port}/3`,
      STAGECHECK_REDIS_PASSWORD: PASSWORD,
      NODE_EXTRA_CA_CERTS: ca,
    };
    redis = new Redis({ host: '127.0.0.1', port, password: PASSWORD, db: 3, tls: { ca: readFileSync(ca) } });
    await redis.rpush('theirs', 'a', 'b');
  });
  after(() => redis.disconnect());
  const isAsItWas = async () =>
    assert.deepEqual([await redis.keys('*'), await redis.lrange('theirs', 0, -1)], [['theirs'], ['a', 'b']]);

  test('serves a run, and is left as it was', async () => {
    const { code, output } = await stagecheck(['test'], {
      cwd: wired(
        'case "$FROM" in *hunter*) exit 1; esac; exec node "$CLI" pipe --from "$FROM" --to "$TO" -- cat',
      ),
      env,
    });
    assert.equal(code, 0, output);
    await isAsItWas();
  });

  test('its password is in no report, even where the stage logs it', async () => {
    const cwd = wired('echo "connecting to $URL with $SECRET" >&2; exit 1');
    const { code, output } = await stagecheck(['test', '--format', 'message:reports/all.ndjson'], {
      cwd,
      env,
    });
    assert.equal(code, 2);
    assert.match(output, /connecting to rediss:\/\/:\*\*\*@127.* with \*\*\*/);
    const written = globSync('reports/**', { cwd }).map((file) => readFileSync(join(cwd, file), 'utf8'));
    assert.doesNotMatch([output, ...written].join(), /hunter/);
    await isAsItWas();
  });

  test('nor where it writes it', async () => {
    const cwd = wired(
      `exec node "$CLI" pipe --from "$FROM" --to "$TO" -- sed "s|}|,\\"text\\":\\"$SECRET\\"}|"`,
    );
    const { code, output } = await stagecheck(['test'], { cwd, env });
    const written = globSync('reports/**', { cwd }).map((file) => readFileSync(join(cwd, file), 'utf8'));
    assert.deepEqual(
      [code, /\*\*\*/.test(output), /hunter/.test([output, ...written].join())],
      [1, true, false],
    );
  });

  test('a wrong password, or a certificate that is not trusted, is named as the cause', async () => {
    for (const [wrong, cause] of [
      [{ STAGECHECK_REDIS_PASSWORD: 'guess' }, /WRONGPASS/],
      [{ NODE_EXTRA_CA_CERTS: '' }, /self.signed/],
    ]) {
      const { code, output } = await stagecheck(['test'], { cwd: wired('cat'), env: { ...env, ...wrong } });
      assert.equal(code, 2);
      assert.match(output, cause);
    }
  });

  test('Ctrl-C leaves no queue behind', async () => {
    const child = spawn(process.execPath, [CLI, 'test'], { cwd: wired('sleep 100'), env: environment(env) });
    await until(async () => (await redis.dbsize()) > 1, 'the input queue');
    child.kill('SIGINT');
    assert.deepEqual(await once(child, 'exit'), [130, null]);
    await isAsItWas();
  });
});

test('a wire that is misspelt is explained, with its line', async () => {
  for (const [wire, expected] of [
    ['kafak', /stage.json:\d+: there is no transport "kafak"\s+Did you mean "kafka"/],
    [{ transport: 'kafka', partition: 2 }, /no option "partition"\s+Did you mean "partitions"/],
    [
      { transport: 'rabbitmq', address: 'http://ada:hunter2@localhost' },
      /^(?!.*hunter2).*is not an address of rabbitmq/s,
    ],
  ]) {
    const { code, output } = await stagecheck(['test'], { cwd: wired('cat', wire) });
    assert.equal(code, 2);
    assert.match(output, expected);
  }
});
