import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { connect } from '../../src/io/transports/connect.ts';
import { formatEndpoint } from '../../src/io/transports/endpoint.ts';
import { freePort } from '../../src/rig/platform/free-port.ts';
import { programsIn } from '../../src/rig/resources/programs.ts';
import { needs, project, stagecheck } from '../support/cli.ts';
import { bench, channelSuite, endpointOn, numbered, parcels, until } from './channel-suite.ts';
import { contentsOf, piped, textsIn } from './piped.ts';
import { assertCarriesOverTls, certificateIn } from './secured.ts';
import { addressesOf, assertHeld, checkWired, MESSAGE_LAWS, wiredProject } from './wired.ts';

channelSuite('nats', needs('nats-server'));

describe('NATS', needs('nats-server', 'openssl'), () => {
  test('a subject that no stream keeps takes no message in silence', async (t) => {
    const channel = await connect(await endpointOn('nats'), assert.ifError);
    t.after(() => channel.close());
    await assert.rejects(channel.send(parcels(['{}'])), /No stream was found for the subject "test-/);
  });

  test('a message over the server’s limit is refused', async (t) => {
    const { producer } = await bench(t, 'nats');
    await assert.rejects(producer.send([{ bytes: Buffer.alloc(2 ** 20 + 1) }]), /max_payload/);
  });

  test('a creation that fails half-way leaves no stream', async (t) => {
    const channel = await connect(await endpointOn('nats', { maxDeliver: '1.5' }), assert.ifError);
    t.after(() => channel.close());
    await assert.rejects(channel.create(), /cannot create/);
    await assert.rejects(channel.remove(), /stream not found/);
  });

  test('a group that is not there yet reads the stream from its start', async (t) => {
    const { endpoint, producer } = await bench(t, 'nats');
    await producer.send(parcels(['1']));
    const [channel, got] = [await connect({ ...endpoint, group: 'other' }, () => {}), []];
    await channel.receive(({ bytes }) => got.push(String(bytes)), 5);
    await until(() => got.length > 0, 'the message').finally(() => channel.close());
    assert.deepEqual([got, (await producer.facts()).waiting], [['1'], 1]);
  });

  test('`pipe` passes on no message id, by which a stream would drop all but one output', async (t) => {
    const [from, to] = [await bench(t, 'nats'), await bench(t, 'nats')];
    const hops = [
      ['Hop', 'a'],
      ['Hop', 'b'],
    ];
    await from.producer.send(
      parcels(numbered(3)).map((each, id) => ({ ...each, headers: [['Nats-Msg-Id', `${id}`], ...hops] })),
    );
    assert.equal((await piped({ from, to }, 'sed p')).code, 0);
    const twice = parcels(numbered(3).flatMap((text) => [text, text]));
    assert.deepEqual(
      await contentsOf(to),
      twice.map((each) => ({ ...each, headers: hops })),
    );
  });

  test('`pipe` leaves a refused message with the broker, or stores it bare if its record is too large', async (t) => {
    const [from, to, errors] = [await bench(t, 'nats'), await bench(t, 'nats'), await bench(t, 'nats')];
    const quotes = '"'.repeat(600_000);
    await from.producer.send(parcels(['1', quotes]));
    const stuck = await piped({ from, to }, `sed 's/"/""/g'`);
    assert.equal(stuck.code, 1);
    assert.match(stuck.stderr, /max_payload.*--errors URL/s);
    assert.equal((await piped({ from, to, errors }, `sed 's/"/""/g'`)).code, 0);
    assert.deepEqual([await textsIn(to), await textsIn(errors)], [['1'], [quotes]]);
  });

  test('`pipe` from stdin sets aside an output that is refused, and goes on', async (t) => {
    const [to, errors] = [await bench(t, 'nats'), join(project(), 'errors')];
    const long = 'x'.repeat(2 ** 20 + 1);
    const urls = ['--from', '-', '--to', formatEndpoint(to.endpoint), '--errors', `file://${errors}`];
    const { code } = await stagecheck(['pipe', ...urls, '--', 'cat'], { input: `1\n${long}\n2\n` });
    assert.deepEqual([code, await textsIn(to)], [0, ['1', '2']]);
    assert.ok(JSON.parse(readFileSync(errors, 'utf8')).message === long);
  });

  test('a server may ask for TLS and a password', async () => {
    const [folder, port] = [project(), await freePort()];
    const { cert, key } = certificateIn(folder);
    const flags = `-a 127.0.0.1 -p ${port} -js -sd . --user ada --pass hunter/2 --tls`.split(' ');
    await programsIn(folder).run(['nats-server', ...flags, '--tlscert', cert, '--tlskey', key], {
      ready: /is ready/,
    });
    const endpoint = { ...(await endpointOn('nats')), port, tls: true, user: 'ada', password: 'hunter/2' };
    await assert.rejects(connect(endpoint, assert.ifError), /self.signed/);
    assertCarriesOverTls(endpoint, cert);
  });
});

async function check(fault, ...laws) {
  const names = {
    IN: '${input.name}',
    GROUP: '${input.group}',
    OUT: '${output.name}',
    DEAD: '${errors.name}',
  };
  const stage = {
    run: 'nats-python nats_worker.py',
    input: 'nats',
    output: 'nats',
    errors: 'nats',
    env: { URL: '${input.url}', ...names, FAULT: fault },
    ...(fault && { timeout: '1s' }),
  };
  return checkWired(wiredProject(stage, { files: ['nats_worker.py'] }), await addressesOf('nats'), ...laws);
}

describe('a stage on nats-py', needs('nats-server', 'nats-python'), () => {
  test('keeps every law, with no quiet period as evidence', async () => {
    const result = await check('');
    assertHeld(result, ...MESSAGE_LAWS, 'error-store', 'ordered', 'streaming');
    assert.doesNotMatch(JSON.stringify(result), /quiet period/);
  });

  test('is caught when it hands a poison message back for ever', async () => {
    const { law } = await check('hands-back-poison', 'error-store');
    assert.match(law('error-store').reason, /stayed with the broker/);
  });
});
