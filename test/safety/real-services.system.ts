// The "real" service is a server of this file's own, which must never be called.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { unredirectedIn } from '../../src/rig/services/callers.ts';
import { refuseRealCalls } from '../../src/rig/services/guard.ts';
import { needs, project } from '../support/cli.ts';
import { nodeStage, oneStage, runScenarios } from '../support/stages.ts';

async function listen(host, answer) {
  const server = createServer(answer).listen(0, host);
  after(() => server.close());
  await once(server, 'listening');
  return server;
}

let realConnections = 0;
const real = (await listen('127.0.0.1', (_, response) => response.end('{}'))).on(
  'connection',
  () => realConnections++,
);
const { port } = real.address();
const UNDICI = import.meta.resolve('undici');
const services = {
  plain: { url: `http://127.0.0.1:${port}/v1` },
  secure: { url: `https://localhost:${port}/v2` },
};
const BIG = '{"id": 9007199254740993}';

/** The stage sends its message to each service with each of `clients`, and writes the last answer. */
async function assertRedirected(clients, stage, files, more = {}) {
  const { code, named } = await runScenarios(
    {
      ...oneStage({
        contract: { writes: [''], services },
        stage: { env: { NO_PROXY: '*,127.0.0.1,localhost' }, timeout: '20s', ...stage },
      }),
      ...files,
    },
    {
      redirected: [
        'And the "secure" service answers "POST /echo?q=1" with: >> {"id": 9007199254740995}',
        `When upstream sends: >> ${BIG}`,
        'Then downstream receives: >> {"id": 9007199254740995}',
        `And the "plain" service was called ${clients} times`,
        `And the "secure" service was called ${clients} times`,
      ],
      ...more,
    },
  );
  assert.equal(code, 0, JSON.stringify(named));
  assert.equal(realConnections, 0);
}
const URLS = JSON.stringify(Object.values(services).map(({ url }) => `${url}/echo?q=1`));

describe('a hard-coded address leads to our server', { concurrency: 2 }, () => {
  test('from Node, with every client and every way to fail', async () => {
    const before = `
      import http from 'node:http'; import https from 'node:https'; import { rootCertificates } from 'node:tls';
      import { Worker } from 'node:worker_threads'; import * as undici from '${UNDICI}';
      const options = (body) => ({ method: 'POST', body, signal: AbortSignal.timeout(3000) });
      const clients = [
        async (url, body) => (await fetch(url, options(body))).text(),
        async (url, body) => (await undici.fetch(url, options(body))).text(),
        async (url, body) => (await undici.request(url, { ...options(body), dispatcher: new undici.EnvHttpProxyAgent() })).body.text(),
        (url, body) => new Promise((done, fail) => (url.startsWith('https') ? https : http)
          .request(url, { method: 'POST', ca: rootCertificates[0] }, async (answer) => done((await answer.toArray()).join('')))
          .on('error', fail).end(body)),
        (url, body) => new Promise((done, fail) => new Worker(
          'const { workerData: [url, body], parentPort } = require("worker_threads"); fetch(url, { method: "POST", body }).then(async (answer) => parentPort.postMessage(await answer.text()))',
          { eval: true, workerData: [url, body] }).on('message', done).on('error', fail)),
      ];`;
    const body = `let answer; for (const client of clients) for (const url of ${URLS}) answer = await client(url, line); out(answer);`;
    const failing = (how) => [
      `And the "secure" service ${how} 1 time`,
      `When upstream sends: >> ${BIG}`,
      'Then the error store holds the message',
    ];
    await assertRedirected(
      5,
      {},
      { 'stages/s/stage.mjs': nodeStage(body, before) },
      { reset: failing('hangs up'), aborted: failing('never answers') },
    );
  });

  test('from Python, with clients that ignore proxies too', needs('python3'), async () => {
    const code = `
import asyncio, http.client, sys, urllib.parse, urllib.request
def with_urllib(url, body): return urllib.request.urlopen(url, body).read()
def with_http_client(url, body):
    to = urllib.parse.urlsplit(url)
    connection = (http.client.HTTPSConnection if to.scheme == 'https' else http.client.HTTPConnection)(to.netloc)
    connection.request('POST', to.path + '?' + to.query, body)
    return connection.getresponse().read()
async def with_socket(url, body):
    to = urllib.parse.urlsplit(url)
    reader, writer = await asyncio.open_connection(to.hostname, to.port, ssl=to.scheme == 'https')
    head = f'POST {to.path}?{to.query} HTTP/1.1\\r\\nHost: {to.netloc}\\r\\nConnection: close\\r\\nContent-Length: {len(body)}\\r\\n\\r\\n'
    writer.write(head.encode() + body)
    return (await reader.read()).split(b'\\r\\n\\r\\n')[1]
for line in sys.stdin.buffer:
    for client in (with_urllib, with_http_client, lambda *args: asyncio.run(with_socket(*args))):
        for url in ${URLS}: answer = client(url, line.strip())
    print(answer.decode(), flush=True)`;
    await assertRedirected(3, { run: 'python3 stage.py' }, { 'stages/s/stage.py': code });
  });

  test('from curl', needs('curl'), async () => {
    const [plain, secure] = JSON.parse(URLS).map((url) => `curl -sS -d "$line" '${url}'`);
    const run = `while read -r line; do ${plain} >/dev/null; ${plain} >/dev/null; ${secure} >/dev/null; ${secure}; echo; done`;
    await assertRedirected(2, { run }, {});
  });

  test(
    'a DELETE keeps its body, localhost stays within reach, and other hosts do not',
    needs('curl'),
    async () => {
      const local = await listen('127.0.0.1', (_, response) => response.end('local'));
      let unnamedCalls = 0;
      const unnamed = await listen('127.0.0.2', (_, response) => response.end(String(++unnamedCalls)));
      const [localUrl, unnamedUrl] = [local, unnamed].map(
        (each) => `http://${each.address().address}:${each.address().port}/`,
      );
      const body = `
      const curl = (...args) => String(execFileSync('curl', ['-s', ...args]));
      await fetch('${services.plain.url}/a', { method: 'DELETE', body: line });
      out({
        id: m.id,
        local: [await (await fetch('${localUrl}')).text(), curl('${localUrl}'), curl('--proxytunnel', '${localUrl}')],
        unnamed: [await fetch('${unnamedUrl}').catch(({ cause }) => cause.message), curl('${unnamedUrl}').trim()],
        outsideBase: (await fetch('http://127.0.0.1:${port}/v10')).status,
      });`;
      const refusal = 'stagecheck: the contract names no service at';
      const expected = {
        id: 1,
        local: ['local', 'local', 'local'],
        unnamed: [`${refusal} 127.0.0.2`, `${refusal} ${unnamedUrl}`],
        outsideBase: 502,
      };
      const code = nodeStage(body, 'import { execFileSync } from "node:child_process";');
      const result = await runScenarios(oneStage({ code, contract: { writes: [''], services } }), {
        reach: [
          'When upstream sends: >> {"id": 1}',
          `Then downstream receives: >> ${JSON.stringify(expected)}`,
          'And the "plain" service was sent: >> {"id": 1}',
        ],
      });
      assert.equal(result.named.reach.status, 'passed', JSON.stringify(result.named.reach));
      assert.deepEqual([unnamedCalls, realConnections], [0, 0]);
    },
  );
});

test('a command counts as redirected only if all that it runs is', () => {
  const cwd = project({
    'package.json': { scripts: { start: 'node a.js', go: 'go run .' } },
    'a.js': '#!/usr/bin/env node\n',
    'sub/node.sh': '#!/bin/sh\nset -e # then; go\ncd "$(dirname "$0")"\nexec node a.js "$@" 2>&1\n',
    'ruby.sh': '#!/bin/bash\nruby a.rb\n',
    binary: '\x7fELF',
  });
  chmodSync(join(cwd, 'a.js'), 0o755);
  const culprits = {
    './a.js': undefined,
    'npm run --silent start': undefined,
    'cd sub && sh node.sh': undefined,
    'sub/node.sh': undefined,
    "jq -c '.a | go' | A=1 stdbuf -oL python3 -u a.py -I > out": undefined,
    'NODE_OPTIONS="$NODE_OPTIONS --x" npx tsx a.ts': undefined,
    'uv run python a.py': undefined,
    './binary': './binary',
    'node a.js | ./binary': './binary',
    'echo "$(./binary)"': './binary',
    'npm run go': 'go',
    './ruby.sh': 'ruby',
    "bash -ec 'php a.php'": 'php',
    $PROGRAM: '$PROGRAM',
    'python3 -I a.py': 'python3 -I',
    'PYTHONPATH=lib python3 a.py': 'PYTHONPATH=lib',
    'env -i node a.js': 'env',
    "curl --noproxy '*' x": 'curl --noproxy',
  };
  for (const [command, culprit] of Object.entries(culprits))
    assert.equal(unredirectedIn(command, [cwd]), culprit, command);
});

test('any other stage is refused, unless it is told the address or says that it obeys a proxy', () => {
  const url = 'https://api.example/v1';
  const start = (service, env = {}, code = '') => {
    const folder = project({ 'main.go': code });
    const contract = { file: 'c.yaml', services: [{ name: 'api', ...service }] };
    const command = { shell: 'go run .' };
    return () =>
      refuseRealCalls({ name: 's', folder, file: join(folder, 'stage.yaml'), command, contract, env });
  };
  const variable = (name) => ({ https_proxy: `\${api.${name}}` });
  assert.throws(start({ url }), /would call the real https:\/\/api\.example\/v1, since .* "go"/);
  assert.throws(start({ url, env: 'API_URL' }, {}, `get("${url}")`), /never name API_URL/);
  assert.throws(start({ url: 'http://127.0.0.2:1' }, variable('proxy')), /would call the real/);
  assert.doesNotThrow(start({ url }, variable('proxy')));
  assert.doesNotThrow(start({ url }, variable('url')));
  assert.doesNotThrow(start({ url, env: 'API_URL' }, {}, `get(getenv("API_URL") or "${url}")`));
});
