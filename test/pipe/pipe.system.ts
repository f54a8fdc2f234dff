import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { Redis } from 'ioredis';
import { transportOf } from '../../src/io/transports/catalogue.ts';
import { formatEndpoint } from '../../src/io/transports/endpoint.ts';
import { metadataFrom } from '../../src/tools/pipe/metadata.ts';
import { CLI, environment, needs, project, stagecheck } from '../support/cli.ts';
import { bench, numbered, parcels, until } from '../transports/channel-suite.ts';
import { contentsOf } from '../transports/piped.ts';
import { SEEN } from '../transports/wired.ts';

test('on standard streams it is a plain pipe, with one process', async () => {
  const input = numbered(5000).join('\n');
  const { code, stdout } = await stagecheck(['pipe', '--from', '-', '--to', '-', '--', 'wc', '-l'], {
    input,
  });
  assert.deepEqual([code, stdout], [0, '5000\n']);
});

test('bad usage is explained', async () => {
  for (const [words, expected] of [
    ['--from kafak://localhost/a --to - -- cat', /Did you mean "kafka"/],
    ['--from redis-list://ada:hunter2@localhost --to - -- cat', /^(?!.*hunter2).*names no queue/s],
    ['--from - --to reply -- cat', /has no replies/],
    ['--from - --to - -- no-such-program', /cannot run no-such-program/],
  ]) {
    const { code, stderr } = await stagecheck(['pipe', ...words.split(' ')]);
    assert.equal(code, 2);
    assert.match(stderr, expected);
  }
});

test('credentials in the headers of a request go no further, and other headers do', () => {
  const named = (names) => names.split(' ').map((name) => [name, 'abc123']);
  const own = named('x-github-event traceparent idempotency-key x-partition-key x-author tenant');
  const credentials = [
    ...named('x-api-key apikey x-gitlab-token x-hub-signature-256 ocp-apim-subscription-key x-auth-user'),
    ['x-assertion', 'eyJhbGciOiJub25lIn0.e30.c2ln'],
    ['x-original-url', '/hook?token=abc123'],
  ];
  const message = { bytes: Buffer.of(), headers: [...own, ...credentials] };
  assert.deepEqual(metadataFrom(message, transportOf('http')).headers, own);
  assert.deepEqual(metadataFrom(message, transportOf('kafka')).headers, message.headers);
});

describe('between Redis streams', needs('redis-server'), () => {
  async function plumb(t, texts) {
    const [from, to, errors] = [
      await bench(t, 'redis-stream'),
      await bench(t, 'redis-stream'),
      await bench(t, 'redis-list'),
    ];
    await from.producer.send(texts.map((each) => (typeof each === 'string' ? parcels([each])[0] : each)));
    const cwd = project();
    const words = ['pipe', '--from', formatEndpoint(from.endpoint), '--to', formatEndpoint(to.endpoint)];
    const all = async (end) => {
      const consumer = await end.consumer();
      await consumer.drain();
      return consumer;
    };
    return {
      cwd,
      from,
      store: ['--errors', formatEndpoint(errors.endpoint)],
      facts: () => from.producer.facts(),
      left: () => from.producer.facts().then(({ waiting, unacknowledged }) => waiting + unacknowledged),
      outputs: () => all(to),
      records: async () => (await all(errors)).texts().map((text) => JSON.parse(text)),
      run: (script, ...options) =>
        stagecheck([...words, '--until-empty', ...options, '--', 'sh', '-c', script], { cwd }),
      start(script, ...options) {
        const child = spawn(process.execPath, [CLI, ...words, ...options, '--', 'sh', '-c', script], {
          cwd,
          env: environment({ TMPDIR: cwd }),
        });
        t.after(() => child.kill('SIGKILL'));
        return child;
      },
    };
  }
  /** Writes its outputs, and then neither exits nor reads on until the file "go" is there. */
  const LINGERS = 'cat; touch begun; until [ -e go ] || [ ! -e begun ]; do sleep 0.01; done';

  test('a filter that buffers has all acknowledged, what it drops included', async (t) => {
    const pipe = await plumb(t, numbered(1200));
    assert.equal((await pipe.run('grep 00', '--accept', '1')).code, 0);
    assert.deepEqual(
      (await pipe.outputs()).texts(),
      numbered(1200).filter((text) => text.includes('00')),
    );
    assert.equal(await pipe.left(), 0);
  });

  test('a stuck program holds the source back, and killing the pipe loses nothing', async (t) => {
    const pipe = await plumb(t, numbered(100));
    const child = pipe.start(LINGERS, '--batch', '10');
    await until(() => existsSync(join(pipe.cwd, 'begun')), 'the program');
    assert.deepEqual(await pipe.facts(), { consumers: 1, waiting: 80, unacknowledged: 20 });
    child.kill('SIGKILL');
    await once(child, 'exit');
    writeFileSync(join(pipe.cwd, 'go'), '');
    assert.equal((await pipe.run('cat')).code, 0);
    assert.deepEqual((await pipe.outputs()).texts(), numbered(100));
  });

  test('on SIGTERM it finishes its batch, and loses and repeats nothing', async (t) => {
    const pipe = await plumb(t, numbered(100));
    const child = pipe.start(LINGERS, '--batch', '10');
    await until(() => existsSync(join(pipe.cwd, 'begun')), 'the program');
    child.kill('SIGTERM');
    writeFileSync(join(pipe.cwd, 'go'), '');
    await once(child, 'exit');
    assert.ok((await pipe.left()) <= 90);
    await pipe.run('cat');
    assert.deepEqual((await pipe.outputs()).texts(), numbered(100));
  });

  const CHOKES = `awk '/"n":5}/ { print "choked" > "/dev/stderr"; exit 3 } { print }'`;

  test('a message that stops the program is stored, and its neighbours come out once', async (t) => {
    const pipe = await plumb(t, numbered(9));
    assert.equal((await pipe.run(CHOKES, ...pipe.store)).code, 0);
    assert.deepEqual((await pipe.outputs()).texts(), numbered(9).toSpliced(5, 1));
    assert.deepEqual(await pipe.records(), [
      { message: '{"n":5}', error: 'sh exited with status 3: choked' },
    ]);
    assert.equal(await pipe.left(), 0);
  });

  test('a stored message is whole, whatever the program logs and whatever its bytes', async (t) => {
    const pipe = await plumb(t, [{ bytes: Buffer.from([0x63, 0xe9]) }, '<a>\n</a>']);
    await pipe.run(`echo '{"message": "starting"}' >&2; ! grep -q ''`, ...pipe.store);
    const [binary, tall, ...more] = await pipe.records();
    assert.deepEqual([binary.base64, tall.message, more], ['Y+k=', '<a>\n</a>', []]);
  });

  test('with no error store, that message stays with the broker', async (t) => {
    const pipe = await plumb(t, numbered(9));
    const { code, stderr } = await pipe.run(CHOKES);
    assert.deepEqual([code, await pipe.left()], [1, 4]);
    assert.match(stderr, /--errors URL/);
  });

  test('a message that hangs the program is stored, with one more timeout', async (t) => {
    const pipe = await plumb(t, numbered(8));
    const hangs = `while read -r line; do case $line in *5*) echo >> hung; sleep 60;; esac; echo "$line"; done`;
    assert.equal((await pipe.run(hangs, '--timeout', '1s', ...pipe.store)).code, 0);
    assert.deepEqual((await pipe.outputs()).texts(), numbered(8).toSpliced(5, 1));
    assert.equal(readFileSync(join(pipe.cwd, 'hung'), 'utf8'), '\n\n');
  });

  test('it goes on past a pending entry that was trimmed, and leaves no consumer in the group', async (t) => {
    const pipe = await plumb(t, numbered(4));
    const { host, port, password, name, group } = pipe.from.endpoint;
    const redis = new Redis({ host, port, password });
    t.after(() => redis.disconnect());
    const [[, entries]] = await redis.xreadgroup('GROUP', group, 'dead', 'STREAMS', name, '>');
    await redis.xdel(name, entries[0][0]);
    await redis.xack(name, group, entries[3][0]);
    assert.equal((await pipe.run('cat')).code, 0);
    assert.deepEqual((await pipe.outputs()).texts(), numbered(2, 1));
    assert.deepEqual(await pipe.facts(), { consumers: 1, waiting: 0, unacknowledged: 0 });
  });

  test('a program that always fails sends nothing to the error store', async (t) => {
    const pipe = await plumb(t, numbered(3));
    assert.deepEqual(
      [(await pipe.run('exit 4', ...pipe.store)).code, await pipe.left(), await pipe.records()],
      [1, 3, []],
    );
  });

  test('a dead letter gets its reason in the header that the contract names', async (t) => {
    const [pipe, errors] = [await plumb(t, ['{"id": 1}', '{"id":  2}']), await bench(t, 'redis-stream')];
    project(
      { 'c.contract.json': { stage: 'c', input: true, errors: { reason: { header: 'why' } } } },
      pipe.cwd,
    );
    await pipe.run(
      '! grep -q 2',
      '--contract',
      'c.contract.json',
      '--errors',
      formatEndpoint(errors.endpoint),
    );
    const [{ bytes, headers }, ...others] = await contentsOf(errors);
    assert.deepEqual([String(bytes), others], ['{"id":  2}', []]);
    assert.match(String(headers), /^why,.*status 1/);
  });

  test('headers go with their own outputs, and a streaming map keeps its one process', async (t) => {
    const labelled = ['a', 'b', 'b'].map((tenant, id) => ({
      bytes: Buffer.from(`{\n"id": ${id}}`),
      headers: [['tenant', tenant]],
    }));
    const pipe = await plumb(t, labelled);
    project({ 'seen.contract.json': SEEN }, pipe.cwd);
    assert.equal((await pipe.run('echo >> starts; exec cat', '--contract', 'seen.contract.json')).code, 0);
    const seen = (await pipe.outputs()).got.map(({ bytes, headers: [[, tenant]] }) => [
      JSON.parse(bytes).id,
      String(tenant),
    ]);
    assert.deepEqual(seen, [
      [0, 'a'],
      [1, 'b'],
      [2, 'b'],
    ]);
    assert.equal(readFileSync(join(pipe.cwd, 'starts'), 'utf8'), '\n');
  });
});
