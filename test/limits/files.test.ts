// Each limit of docs/reference/limits.md on what is read: what is within it is taken, and what is past it is refused by name.
import assert from 'node:assert/strict';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { readDataFile } from '../../src/contract/files/data-file.ts';
import { parseYaml } from '../../src/contract/files/yaml.ts';
import { parseMessages } from '../../src/contract/traffic.ts';
import { couldExhaustMemory } from '../../src/core/json/limits.ts';
import { messageFromBytes } from '../../src/core/message.ts';
import { payloadOf } from '../../src/generate/values/payload.ts';
import { shapeOf } from '../../src/generate/values/shape.ts';
import { codecOf } from '../../src/io/formats/codec.ts';
import { FrameSplitter, uint32 } from '../../src/io/transports/frames.ts';
import { measure } from '../../src/io/transports/nsq/protocol.ts';
import { project } from '../support/cli.ts';

const refused = (call, message) => assert.throws(call, { name: 'SetupError', message });
const brackets = (depth, core = '') => `${'['.repeat(depth)}${core}${']'.repeat(depth)}`;
const problemOf = (text) => messageFromBytes(Buffer.from(text)).problem;
const yaml = (text) => parseYaml(text, 'f');

test('JSON that is too deep is refused with its line, before it takes memory', () => {
  refused(
    () => parseMessages(Buffer.from(`1\n${brackets(2e6)}\n`), 'f'),
    /^f:2: nested deeper than the limit of 1000/,
  );
  assert.equal(couldExhaustMemory(brackets(2e6)), true);
  assert.equal(couldExhaustMemory(`[${'{},'.repeat(5e6)}1]`), true);
  assert.equal(couldExhaustMemory(JSON.stringify([`"${brackets(1e6)}`])), false);
});

test('a number may be vast, but not endless', () => {
  for (const number of ['1e999999999', '9'.repeat(100_000)])
    assert.equal(problemOf(`[${number}]`), undefined);
  for (const number of [`1e${'9'.repeat(400)}`, '9'.repeat(100_001)])
    assert.match(problemOf(`[${number}]`), /number longer than the limit/);
});

test('YAML is nested 200 deep, aliases included', () => {
  assert.equal(JSON.stringify(yaml(brackets(200, '1'))), brackets(200, '1'));
  for (const text of [brackets(1e5), '- '.repeat(1e5), `- &a ${brackets(150)}\n- ${brackets(150, '*a')}`])
    refused(() => yaml(text), /^f:\d: this YAML is nested deeper than the limit of 200/);
});

test('YAML may have many aliases, but not ones that multiply', () => {
  assert.equal(yaml(`- &a { type: string }\n${'- *a\n'.repeat(12_000)}`).length, 12_001);
  const levels = (use) => Array.from({ length: 40 }, (_, at) => `a${at + 1}: &a${at + 1} ${use(`*a${at}`)}`);
  for (const use of [(alias) => `[${alias}, ${alias}]`, (alias) => `{ <<: [${alias}, ${alias}] }`])
    refused(() => yaml(['a0: &a0 {}', ...levels(use)].join('\n')), /^f:\d+: .* aliases .* limit of 8 MB/);
});

test('XML is nested 500 deep, and what is never closed is refused', () => {
  const xml = codecOf({ name: 'xml', argument: 'm' }, [true]);
  const levels = (depth) => '<m>'.repeat(depth) + '</m>'.repeat(depth);
  assert.ok(xml.read(Buffer.from(levels(500))).m);
  assert.throws(() => xml.read(Buffer.from(levels(501))), /limit of 500/);
  for (const opening of ['<!--', '<![CDATA[', '<?xml ', '<!DOCTYPE m ['])
    refused(() => parseMessages(Buffer.from(opening.repeat(100_000)), 'f', xml), /not a message in XML/);
});

test('a file that is too large is refused unread', () => {
  const file = join(project({ 'a.json': '' }), 'a.json');
  truncateSync(file, 2 ** 29);
  refused(() => readDataFile(file), /larger than the limit of 256 MB/);
});

test('a payload is not unpacked without end', () => {
  const { decode } = payloadOf(shapeOf({ contentEncoding: 'base64', contentMediaType: 'application/gzip' }));
  const megabytes = (count) =>
    Buffer.concat(Array(count).fill(gzipSync(Buffer.alloc(2 ** 20)))).toString('base64');
  assert.deepEqual([decode(megabytes(2)).length, decode(megabytes(5000))], [2 ** 21, undefined]);
});

test('a frame that is too large is refused by its header', () => {
  assert.throws(
    () => [...new FrameSplitter(measure).push(Buffer.concat([uint32(2 ** 31), uint32(2)]))],
    /limit of 128 MB/,
  );
});
