import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { loadContract } from '../../src/contract/load-contract.ts';
import { codecOf } from '../../src/io/formats/codec.ts';
import { BrokerRelay } from '../../src/rig/resources/broker-relay.ts';
import { serve } from '../../src/rig/services/server.ts';
import { project, run, stagecheck } from '../support/cli.ts';
import { assertLoopbackOnly } from '../support/listeners.ts';

/** A server that nothing should call. */
async function tripwire(t) {
  const server = createServer((_, response) => response.end('{}')).listen(0, '127.0.0.1');
  const wire = { calls: 0 };
  await once(
    server.on('connection', () => wire.calls++),
    'listening',
  );
  t.after(() => server.close());
  return Object.assign(wire, {
    port: server.address().port,
    url: `http://127.0.0.1:${server.address().port}`,
  });
}

test('services and the relay to a broker listen on loopback alone', {
  skip: process.platform !== 'linux',
}, async (t) => {
  const service = await serve('crm', () => {});
  const relay = new BrokerRelay({ host: '127.0.0.1', port: (await tripwire(t)).port });
  const { port } = await relay.open();
  t.after(() => relay.close());
  assertLoopbackOnly(Number(new URL(service.url).port), port);
  service.release();
});

test('a remote $ref and an external entity are refused, and not fetched', async (t) => {
  const wire = await tripwire(t);
  const cwd = project({ 'a.contract.json': { stage: 'a', input: { $ref: `${wire.url}/a.json` } } });
  assert.throws(() => loadContract(join(cwd, 'a.contract.json')), /Nothing is fetched/);
  const xml = `<!DOCTYPE m SYSTEM "${wire.url}/m.dtd" [<!ENTITY e SYSTEM "${wire.url}/e">]><m>&e;</m>`;
  assert.throws(() => codecOf({ name: 'xml' }, []).read(Buffer.from(xml)), /entity isn't defined/);
  await fetch(wire.url, { headers: { connection: 'close' } });
  assert.equal(wire.calls, 1);
});

test('a failing run publishes nothing, runs no message, shows markup as text and writes through no link', async (t) => {
  const wire = await tripwire(t);
  const text = `$(touch ran)\`touch ran\`'; touch ran; '</script><img src=${wire.url}>]]>`;
  const odd = `it's $(touch ran)`;
  const cwd = project({
    'contracts/a.contract.json': { stage: 'a', input: true },
    'stages/a/stage.json': { contract: 'a', run: 'cat >&2' },
    [`features/${odd}.feature`]: `Feature: a\nScenario: b\nGiven the "a" stage\nWhen upstream sends the bytes "]]> ]]> ]]></system-out>\\n"\nWhen upstream sends:\n"""\n${JSON.stringify({ [text]: text })}\n"""\nThen downstream receives:\n"""\n{}\n"""`,
    'cucumber.json': { default: { publish: true } },
    'mine/notes': 'mine',
  });
  mkdirSync(join(cwd, 'reports/runs'), { recursive: true });
  symlinkSync(join(cwd, 'mine'), join(cwd, 'reports/runs/results'));
  symlinkSync(join(cwd, 'mine/notes'), join(cwd, 'reports/runs/.gitignore'));
  const env = { CUCUMBER_PUBLISH_ENABLED: 'true', CUCUMBER_PUBLISH_URL: wire.url };
  const { code, stdout, stderr } = await stagecheck(['test', '-f', 'html:a.html', '-f', 'junit:a.xml'], {
    cwd,
    env,
  });
  assert.equal(code, 1, stdout + stderr);
  assert.equal(wire.calls, 0);

  assert.match(stderr, /reports\/runs\/results is a link/);
  assert.deepEqual(
    [readdirSync(join(cwd, 'mine')), readFileSync(join(cwd, 'mine/notes'), 'utf8')],
    [['notes'], 'mine'],
  );

  const html = readFileSync(join(cwd, 'a.html'), 'utf8');
  assert.ok(html.includes('touch ran') && !html.includes('</script><img'));
  assert.doesNotMatch(
    html,
    /<(script|link)\b[^>]*\b(src|href)="?(https?:)?\/\/|url\(["']?(https?:)?\/\/|@import/,
  );
  assert.match(
    JSON.stringify(codecOf({ name: 'xml' }, []).read(readFileSync(join(cwd, 'a.xml')))),
    /<img src/,
  );

  const [, words] = /Repeat: +stagecheck (.*)/.exec(stdout);
  const pasted = await run('sh', ['-c', `printf '%s\\n' ${words}`], { cwd });
  assert.equal(pasted.stdout.split('\n')[1], `features/${odd}.feature:2`);
  assert.deepEqual(
    readdirSync(cwd, { recursive: true }).filter((name) => /(^|\/)ran$/.test(name)),
    [],
  );
});

test('init writes nothing where a link to nothing is in the way', async () => {
  const cwd = project();
  symlinkSync(join(cwd, 'elsewhere'), join(cwd, 'stages'));
  const { code, stderr } = await stagecheck(['init'], { cwd });
  assert.deepEqual([code, readdirSync(cwd), existsSync(join(cwd, 'elsewhere'))], [2, ['stages'], false]);
  assert.match(stderr, /stages is there already, and nothing was written/);
});
