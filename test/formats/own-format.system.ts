import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { splitAll } from '../../src/core/json/delimiter.ts';
import { messageFromValue } from '../../src/core/message.ts';
import { register } from '../../src/core/plugin-registry.ts';
import { parseFormat } from '../../src/io/formats/catalogue.ts';
import { codecOf } from '../../src/io/formats/codec.ts';
import { FormatError } from '../../src/io/formats/format-error.ts';
import { delimiterOf } from '../../src/io/formats/framing.ts';
import { decoded, encoded } from '../../src/io/formats/wire-form.ts';
import { exampleFiles } from '../docs/pages.ts';
import { project, report, stagecheck } from '../support/cli.ts';

const EXAMPLE = exampleFiles('plugins/format');
const [PLUGIN, PROGRAM] = ['plugins/reading.mjs', 'stages/clamp/clamp.mjs'];
let serial = 0;

function codecWith(keys) {
  const name = `made-${serial++}`;
  register('format', { name, encode: JSON.stringify, decode: (bytes) => JSON.parse(bytes), ...keys });
  return codecOf(parseFormat(name), []);
}

test('frames come back whole, wherever the stream is cut', () => {
  const messages = ['\n\r\n', '', ' ', 'x'.repeat(300)].map((text) => Buffer.from(text));
  for (const [framing, size] of [
    ['uint32', 320],
    ['varint', 309],
  ]) {
    const delimiter = delimiterOf({ framing });
    const [stream, splitter] = [delimiter.join(messages), delimiter.splitter()];
    assert.equal(stream.length, size);
    assert.deepEqual(
      [...stream].flatMap((byte) => splitter.push(Buffer.of(byte))),
      messages,
    );
    assert.deepEqual(splitter.flush(), []);
  }
});

test('half a frame is no message, even to a format that reads anything', () => {
  const codec = codecWith({ framing: 'uint32', decode: () => 1 });
  const found = splitAll(codec.delimiter, Buffer.of(0, 0, 0, 1, 7, 0, 0, 0, 2, 7));
  assert.deepEqual(
    found.map((bytes) => decoded(codec, bytes).wire.problem),
    [undefined, 'it is not a whole frame'],
  );
});

test('only a FormatError is about the message', () => {
  const decoding = (decode) => decoded(codecWith({ decode }), Buffer.from('x'));
  const throwing = (error) => () => {
    throw error;
  };
  assert.equal(decoding(throwing(new FormatError('no'))).wire.problem, 'no');
  assert.match(decoding(() => [Number.NaN]).wire.problem, /it holds NaN/);
  assert.equal(String(decoding(() => new Map([['a', Buffer.of(255)]])).bytes), '{"a":"/w=="}');
  assert.throws(() => decoding(throwing(new TypeError('bug'))), /SetupError: .* failed in decode: bug/);
  assert.throws(() => decoding(() => {}), /SetupError: .* returned nothing/);
  const encoding = (keys) => () => encoded(codecWith(keys), messageFromValue(1));
  assert.throws(encoding({ encode: () => Buffer.of(255) }), /does not say "binary: true"/);
  assert.throws(encoding({ encode: () => 'a\nb' }), /its framing does not give the message back/);
  const framing = { frame: (bytes) => bytes, split: (message) => ({ message, length: 0 }) };
  assert.throws(encoding({ framing }), /failed in split/);
});

describe("a plugin's format", { concurrency: 2 }, () => {
  const variant = (name, from, to) => ({
    [`stages/${name}/stage.yaml`]: EXAMPLE['stages/clamp/stage.yaml'],
    [`stages/${name}/clamp.mjs`]: EXAMPLE[PROGRAM].replace(from, to),
  });

  test('passes a sound stage, and catches one that cuts its output or drops half a frame', async () => {
    const cwd = project({
      ...EXAMPLE,
      ...variant('cut', 'write(frame)', 'write(Buffer.of(0, 0, 0, 2, 255, 10))'),
      ...variant('hasty', 'Buffer.concat([held, chunk])', 'chunk'),
    });
    const args = ['check', '--law', 'conforms', '--law', 'framing', '--seed', '1'];
    const { laws } = await report(args, { cwd });
    const of = (stage, law) => laws.find((each) => each.stage === stage && each.law === law);
    assert.deepEqual(
      [of('clamp', 'conforms'), of('clamp', 'framing'), of('cut', 'conforms'), of('hasty', 'framing')].map(
        ({ status }) => status,
      ),
      ['held', 'held', 'broken', 'broken'],
    );
    const [{ summary, keep }] = of('cut', 'conforms').counterexamples;
    assert.match(summary, /not a message in reading: it has 2 bytes, not 6/);
    assert.match(readFileSync(join(cwd, keep), 'utf8'), /upstream sends:\s+"""\w*\s+\{"sensor":/);
  });

  test('keeps order when it is asynchronous, in files too', async () => {
    const slow = 'async decode(bytes) { await new Promise((go) => setTimeout(go, bytes[1] === 10 ? 50 : 0));';
    const cwd = project({
      ...EXAMPLE,
      [PLUGIN]: EXAMPLE[PLUGIN].replace('decode(bytes) {', slow),
      'stages/clamp/stage.yaml': `contract: clamp\nformat: reading\ninput: file\noutput: file\nenv: { IN: "\${input.name}", OUT: "\${output.name}" }\nrun: node clamp.mjs < $IN > $OUT`,
      'features/clamp.feature': `Feature: Clamp
        Scenario: Line ends are bytes like any other
          Given the "clamp" stage
          When upstream sends:
            | sensor | level |
            | 10     | 3338  |
            | 13     | -1    |
          Then downstream receives:
            | sensor | level |
            | 10     | 3338  |
            | 13     | 0     |`,
    });
    const { code, output } = await stagecheck(['test'], { cwd });
    assert.equal(code, 0, output);
    assert.match(output, /1 passed/);
  });

  for (const [what, from, to, error] of [
    [
      'hangs',
      'decode(bytes) {',
      'timeoutMs: 50, async decode(bytes) { await new Promise(() => {});',
      /no answer in 0.05 s/,
    ],
    [
      'throws on an output',
      'decode(bytes) {',
      'decode(bytes) { if (bytes.length === 1) null.x;',
      /failed in decode/,
    ],
    ['has no framing', "framing: 'uint32',", '', /"reading" has no framing/],
  ])
    test(`gives no verdict if it ${what}`, async () => {
      const cwd = project({ ...EXAMPLE, [PLUGIN]: EXAMPLE[PLUGIN].replace(from, to) });
      const check = [
        'check',
        'contracts/clamp.contract.yaml',
        '--law',
        'conforms',
        '--message-format',
        'reading',
      ];
      const stage = ['sh', '-c', 'cat > /dev/null; printf "\\0\\0\\0\\1x"'];
      const { code, output } = await stagecheck([...check, '--', ...stage], { cwd });
      assert.equal(code, 2, output);
      assert.match(output, error);
    });
});
