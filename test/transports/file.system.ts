import assert from 'node:assert/strict';
import { appendFileSync, existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { connect } from '../../src/io/transports/connect.ts';
import { needs } from '../support/cli.ts';
import { channelSuite, endpointOn, parcels, until } from './channel-suite.ts';
import { assertHeld, checkWired, MESSAGE_LAWS, wiredProject } from './wired.ts';

channelSuite('file');

/** A channel on a file that is the user's if it has contents, and else on one that a stage is yet to make. */
async function fileWith(t, contents) {
  const [endpoint, got] = [await endpointOn('file'), []];
  const channel = await connect(endpoint, () => {});
  t.after(() => channel.close());
  if (contents === undefined) await channel.create().then(channel.remove);
  else writeFileSync(endpoint.name, contents);
  const receive = () =>
    channel.receive(({ bytes, acknowledge }) => acknowledge(void got.push(String(bytes))), 10);
  return { ...channel, path: endpoint.name, got, receive };
}

test('a user’s file is appended to on a new line, and never removed', async (t) => {
  const { path, send, create, remove } = await fileWith(t, 'a\nb');
  await send(parcels(['{\n}']));
  await assert.rejects(create);
  await remove();
  assert.equal(readFileSync(path, 'utf8'), 'a\nb\n{ }\n');
});

test('a user’s file is read to its end, and one that is not there is named', async (t) => {
  const { path, got, receive, drain } = await fileWith(t, 'a\r\n\nb');
  await receive().then(drain);
  assert.deepEqual(got, ['a', 'b']);
  const missing = await connect({ ...(await endpointOn('file')), name: `${path}-not` }, assert.fail);
  await assert.rejects(missing.receive(assert.fail, 1), /cannot consume from .*-not/);
});

test('a file may come late, grow by half lines, and be replaced by a longer one', async (t) => {
  const { path, got, receive, drain } = await fileWith(t);
  await receive();
  assert.ok(!existsSync(path));
  writeFileSync(path, 'one\ntw');
  await until(() => got.length === 1, 'the first line');
  appendFileSync(path, 'o\n');
  await until(() => got.length === 2, 'the second');
  writeFileSync(`${path}.part`, 'one\ntwo\nthree');
  renameSync(`${path}.part`, path);
  await drain();
  assert.deepEqual(got, ['one', 'two', 'three']);
});

test('lines that were read and then written over are not overlooked', async (t) => {
  for (const later of ['two\n', '2\n', 'the second\n']) {
    const { path, got, receive, drain } = await fileWith(t);
    writeFileSync(path, 'one\n');
    await receive().then(drain);
    writeFileSync(path, later);
    await drain();
    assert.match(got.join(), new RegExp(`^one,.*overwritten.*,${later.trim()}$`));
  }
});

function check(stage, ...laws) {
  const env = { IN: '${input.name}', OUT: '${output.name}', DEAD: '${errors.name}' };
  const wired = { input: 'file', output: 'file', errors: 'file', env, ...stage };
  return checkWired(wiredProject(wired, { files: ['file_job.py'] }), {}, ...laws);
}

describe('a stage on files', needs('python3'), () => {
  test('keeps every law as a batch job that renames its output into place', async () => {
    const result = await check({ run: 'python3 file_job.py renames' });
    assertHeld(result, ...MESSAGE_LAWS, 'error-store', 'ordered', 'framing');
    assert.match(result.law('streaming').reason, /once all its input is there/);
  });

  test('is caught when each output takes the place of the last', async () => {
    const { broken } = await check({ run: 'python3 file_job.py overwrites' }, 'conforms', 'no-loss');
    assert.deepEqual(broken, ['no-loss']);
  });

  test('is caught when it misses a last line that has no end', async () => {
    const run = 'head -n "$(wc -l <"$IN")" "$IN" | IN=/dev/stdin python3 file_job.py renames';
    const { broken, law } = await check({ run }, 'framing');
    assert.deepEqual(broken, ['framing']);
    assert.match(law('framing').reason, /no final newline/);
  });

  test('keeps its laws as a daemon that follows its input', async () => {
    const work =
      'import sys, seen\nfor line in filter(bytes.strip, sys.stdin.buffer): print(seen.handle(line)[0])';
    const run = `tail -n +1 -f "$IN" | python3 -u -c '${work}' >>"$OUT"`;
    const laws = ['no-loss', 'no-duplicates', 'framing', 'streaming'];
    const result = await check({ run, stop: 'signal' }, ...laws);
    assertHeld(result, ...laws);
    assert.doesNotMatch(JSON.stringify(result), /quiet period/);
  });
});
