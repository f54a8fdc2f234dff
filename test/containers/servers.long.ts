// Each server in a container, with a stage in another. No image can be pulled, so each is made of this machine's
// programs, behind an entry point that takes the variables that the makers' image documents.
import assert from 'node:assert/strict';
import { readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { globSync } from 'tinyglobby';
import { findOnPath } from '../../src/rig/platform/programs.ts';
import { needs, stagecheck } from '../support/cli.ts';
import { scenario, staged } from './copy-stage.ts';
import { enterNamespace, NEEDS_ENGINE, startEngine } from './engine.ts';

if (!NEEDS_ENGINE.skip) enterNamespace();

const POSTGRES = `#!/bin/sh -e
echo "$POSTGRES_PASSWORD" > /tmp/password
initdb --no-sync --username="$POSTGRES_USER" --pwfile=/tmp/password $POSTGRES_INITDB_ARGS
echo "host all all all $POSTGRES_HOST_AUTH_METHOD" >> $PGDATA/pg_hba.conf
echo 'database system is ready to accept connections'
exec "$@" -k /tmp`;

const KAFKA = `#!/bin/sh -e
awk 'BEGIN { for (name in ENVIRON) if (name ~ /^KAFKA_/ && name !~ /_OPTS$/) {
  key = tolower(substr(name, 7)); gsub("_", ".", key); print key "=" ENVIRON[name] } }' > /tmp/server.properties
export KAFKA_OPTS=-Dlog4j2.level=INFO
kafka-storage format --cluster-id "$CLUSTER_ID" --config /tmp/server.properties
exec kafka-server-start /tmp/server.properties`;

describe('servers in containers', NEEDS_ENGINE, () => {
  let engine = null;
  before(async () => {
    engine = await startEngine();
  });
  after(() => engine?.stop());

  /** The one message comes out, with each server taken from the image that `images` names for it. */
  async function assertCopies(images, stage, files = {}, contract = {}) {
    const cwd = staged({ timeout: '60s', ...stage }, files, contract);
    const env = { ...engine.env };
    for (const [server, image] of Object.entries(images))
      Object.assign(env, { [`STAGECHECK_${server}_URL`]: '', [`STAGECHECK_${server}_IMAGE`]: image });
    const { code, output } = await stagecheck(['test'], { cwd, env });
    assert.equal(code, 0, output);
    assert.deepEqual(await engine.leftovers(), []);
  }

  test(
    'Postgres, Redis and a played service, all reached by one stage',
    needs('pg_createcluster'),
    async () => {
      const [bin] = globSync('usr/lib/postgresql/*/bin', { cwd: '/', absolute: true, onlyDirectories: true });
      const image = {
        programs: [join(bin, 'postgres'), join(bin, 'psql'), 'redis-cli'],
        folders: ['/usr/lib/postgresql', '/usr/share/postgresql', '/usr/share/zoneinfo'],
        files: { 'bin/enter': POSTGRES, 'etc/passwd': 'postgres:x:999:999::/tmp:/bin/sh\n' },
      };
      const settings = ['ENTRYPOINT ["enter"]', 'USER 999', `ENV PGDATA=/tmp/data PATH=/bin:${bin}`];
      engine.importImage('postgres', image, ...settings);
      engine.importImage('redis', { programs: ['redis-server'] });
      const stage = {
        image: 'postgres',
        run: `while line=$(redis-cli -u $FROM BLMOVE $IN taken LEFT RIGHT 0) && wget -q -O /dev/null $API/x
        do psql -q "$URL" -c "insert into seen select ('$line'::json->>'id')::int"; done`,
        input: 'redis-list',
        database: { engine: 'postgres', schema: 'schema.sql' },
        output: { transport: 'query', sql: 'select id from seen' },
        env: { URL: '${database.url}', FROM: '${input.url}', IN: '${input.name}' },
      };
      const files = {
        'stages/copy/schema.sql': 'create table seen (id int)',
        'features/copy.feature': `Feature: Copying${scenario('One', 'And the "api" service was called 1 time')}`,
      };
      const services = { api: { env: 'API', response: { type: 'object' } } };
      await assertCopies({ POSTGRES: 'postgres', REDIS: 'redis' }, stage, files, { services });
    },
  );

  test('Kafka, which tells each client where to connect', needs('kafka-server-start', 'kcat'), async () => {
    const java = dirname(dirname(realpathSync(findOnPath('java'))));
    const [, jars] = /-cp "(.*)\/\*"/.exec(readFileSync(findOnPath('kafka-server-start'), 'utf8'));
    const image = {
      programs: ['kafka-server-start', 'kafka-storage', 'kcat', `${java}/lib/server/libjvm.so`],
      folders: [java, jars, ...globSync('etc/java-*', { cwd: '/', absolute: true, onlyDirectories: true })],
      files: { 'bin/enter': KAFKA },
    };
    engine.importImage('kafka', image, 'CMD ["enter"]', `ENV PATH=/bin:${java}/bin`);
    await assertCopies(
      { KAFKA: 'kafka' },
      {
        image: 'kafka',
        run: 'kcat -b $FROM -G $GROUP -X auto.offset.reset=earliest -u -q $IN | while read -r line; do echo "$line" | kcat -b $TO -P -t $OUT; done',
        input: 'kafka',
        output: 'kafka',
        env: {
          FROM: '${input.host}:${input.port}',
          TO: 'localhost:${output.port}',
          GROUP: '${input.group}',
          IN: '${input.name}',
          OUT: '${output.name}',
        },
      },
    );
  });

  test('NSQ, which has a second port', needs('nsqd'), async () => {
    engine.importImage('nsq', { programs: ['nsqd'] });
    await assertCopies(
      { NSQ: 'nsq' },
      {
        image: 'nsq',
        run: 'while read -r line; do wget -q -O /dev/null --post-data "$line" "http://$HOST:$HTTP/pub?topic=$OUT"; done',
        output: 'nsq',
        env: { HOST: '${output.host}', HTTP: '${output.http}', OUT: '${output.name}' },
      },
    );
  });
});
