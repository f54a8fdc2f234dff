import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { createServer as createTcpServer, connect as dial } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, test } from 'node:test';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { connect } from '../../src/io/transports/connect.ts';
import { formatEndpoint, parseEndpoint } from '../../src/io/transports/endpoint.ts';
import { needs, project, run } from '../support/cli.ts';
import { bench, channelSuite, numbered, parcels, until } from './channel-suite.ts';
import { assertHeld, MESSAGE_LAWS } from './wired.ts';
import { checkHttp } from './workers.ts';

channelSuite('http');

async function listening(t, server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  return `127.0.0.1:${server.address().port}`;
}

async function channelTo(t, server, rest = '/') {
  const channel = await connect(
    parseEndpoint(`http://${await listening(t, server)}${rest}`, ''),
    assert.fail,
  );
  t.after(() => channel.close());
  return channel;
}

test('a refusal fails the send, and nothing more is sent', async (t) => {
  const seen = [];
  const server = createServer(async (request, response) => {
    seen.push([request.method, request.url, await text(request)].join(' '));
    response.writeHead(seen.length === 2 ? 302 : 200).end('gone fishing');
  });
  const { send } = await channelTo(t, server, '/?method=PUT&path=/in%3Fv=1');
  await assert.rejects(send(parcels(['a', 'b', 'c'])), ({ name, message }) => {
    return name === 'SetupError' && /status 302 gone fishing/.test(message);
  });
  assert.deepEqual(seen, ['PUT /in?v=1 a', 'PUT /in?v=1 b']);
});

test('a server that hangs up unannounced after each answer gets every message once', async (t) => {
  const seen = [];
  const server = createTcpServer((socket) => {
    let request = '';
    socket.on('error', () => {});
    socket.on('data', (chunk) => {
      request += chunk;
      if (!request.endsWith('}') || socket.writableEnded) return;
      seen.push(request.split('\r\n').at(-1));
      socket.write('HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n');
      socket.pause();
      setImmediate(() => socket.destroy());
    });
  });
  await (await channelTo(t, server)).send(parcels(numbered(100)));
  assert.deepEqual(seen, numbered(100));
});

test('a server is probed once, and a connection that it promises to keep is used again', async (t) => {
  let connections = 0;
  const server = createServer({ keepAliveTimeout: 600_000 }, (_, response) => response.end());
  server.on('connection', () => connections++);
  const { facts, send } = await channelTo(t, server);
  for (const parcel of parcels(numbered(5))) await facts().then(() => send([parcel]));
  assert.equal(connections, 2);
});

test('so many requests are under way as "concurrency" says', async (t) => {
  const { producer, consumer } = await bench(t, 'http', { concurrency: '3' });
  const { got } = await consumer({ acknowledges: false });
  const sending = producer.send(parcels(numbered(4)));
  await until(() => got.length === 3, 'three requests');
  assert.equal((await producer.facts()).unacknowledged, 3);
  for (const delivery of got) delivery.acknowledge();
  await until(() => got.length === 4, 'the last');
  got[3].acknowledge();
  await sending;
});

test('only whole requests for its path are messages, whether or not the sender waits', async (t) => {
  const { endpoint, consumer } = await bench(t, 'http', { path: '/in' });
  const { drain, texts } = await consumer();
  for (const [start, body] of [
    ['POST /in?v=1', 'ok'],
    ['POST /other', 'no'],
    ['GET /in', 'no'],
    ['POST /in', 'n'],
  ]) {
    const socket = dial(endpoint.port, endpoint.host);
    await once(socket.end(`${start} HTTP/1.1\r\nHost: h\r\nContent-Length: 2\r\n\r\n${body}`), 'finish');
    socket.destroy();
  }
  await drain();
  assert.deepEqual(texts(), ['ok']);
});

test('a header may hold any text but a line end, and what is not acknowledged is refused', async (t) => {
  const { producer, consumer } = await bench(t, 'http');
  const { got, close } = await consumer({ acknowledges: false });
  const send = (name) => producer.send([{ bytes: Buffer.from('{}'), headers: [['name', name]] }]);
  await assert.rejects(send('a\nb'), { name: 'SetupError' });
  const refused = assert.rejects(send('żó漢'), ({ message }) => /status 503/.test(message));
  await until(() => got.length > 0, 'the message');
  await Promise.all([close(), refused]);
  assert.deepEqual(got[0].headers, [['name', 'żó漢']]);
});

test('https carries credentials, to a server whose certificate is trusted', needs('openssl'), async (t) => {
  const [key, cert] = ['key', 'cert'].map((name) => join(project(), name));
  const selfSigned = 'req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...selfSigned.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const seen = [];
  const server = createSecureServer(
    { key: readFileSync(key), cert: readFileSync(cert) },
    (request, response) =>
      response.end(void seen.push(atob(request.headers.authorization.slice('Basic '.length)))),
  );
  const endpoint = parseEndpoint(`https://ada:hunter%2F2@${await listening(t, server)}/`, '');
  const untrusting = await connect(endpoint, assert.fail);
  await assert.rejects(untrusting.send(parcels(['{}'])), ({ message }) => /self.signed/.test(message));
  const sender = `const { open } = await import('./src/io/transports/http/channel.ts');
    const channel = await open(${JSON.stringify(endpoint)});
    await channel.send([{ bytes: Buffer.from('{}') }]).finally(channel.close);`;
  const args = ['--import', 'tsx', '--input-type=module', '-e', sender];
  const { output } = await run(process.execPath, args, { env: { NODE_EXTRA_CA_CERTS: cert } });
  assert.deepEqual([output, seen], ['', ['ada:hunter/2']]);
});

describe('a stage on Python’s http.server', needs('python3'), () => {
  test('keeps every law with its replies', async () => {
    const result = await checkHttp({});
    assertHeld(result, ...MESSAGE_LAWS, 'error-store', 'ordered', 'streaming');
    assert.doesNotMatch(JSON.stringify(result), /quiet period/);
  });

  test('keeps its laws when it answers 202 and posts its output afterwards', async () => {
    const laws = ['no-loss', 'no-duplicates', 'error-store', 'streaming'];
    const env = { OUT: '${output.url}', DEAD: '${errors.url}' };
    const result = await checkHttp(
      { output: { transport: 'http', path: '/posts' }, errors: 'http', env },
      ...laws,
    );
    assertHeld(result, ...laws);
    assert.doesNotMatch(JSON.stringify(result), /quiet period/);
  });
});

test('a compressed body is decompressed, and one that cannot be is refused', async (t) => {
  const { endpoint, consumer } = await bench(t, 'http');
  const { texts } = await consumer();
  const statuses = [];
  for (const [encoding, body] of [
    ['gzip', gzipSync('1')],
    ['gzip, br', brotliCompressSync(gzipSync('2'))],
    ['gzip', 'not gzip'],
    ['compress', '3'],
  ]) {
    const headers = { 'content-encoding': encoding };
    statuses.push((await fetch(formatEndpoint(endpoint), { method: 'POST', headers, body })).status);
  }
  assert.deepEqual(
    [statuses, texts()],
    [
      [204, 204, 400, 415],
      ['1', '2'],
    ],
  );
});
