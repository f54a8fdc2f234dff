// Traffic is read whole for examples and features, and streamed for replay and load. Both must read it alike.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { loadContract } from '../../src/contract/load-contract.ts';
import { readTraffic } from '../../src/contract/traffic.ts';
import { codecOf } from '../../src/io/formats/codec.ts';
import { recordedLoadMessages } from '../../src/tools/load/load-messages.ts';
import { showsLayout } from '../../src/tools/replay/layout.ts';
import { trafficMessages } from '../../src/tools/replay/traffic-messages.ts';
import { project, stagecheck } from '../support/cli.ts';

const VALUES = [1, 2, 3].map((id) => ({ id, name: 'Zoë' }));
const [A, B, C] = VALUES.map((value) => JSON.stringify(value));
const CLEAN = `${A}\n${B}\n${C}\n`;
const ITEM = { type: 'object', properties: { id: { type: 'integer' }, name: { type: 'string' } } };
const utf16 = (text) => Buffer.from(text, 'utf16le');

function readers(content, { input = ITEM, format = 'json' } = {}) {
  const folder = project({ t: content, 's.contract.json': { stage: 's', input } });
  const [file, plain] = [join(folder, 't'), loadContract(join(folder, 's.contract.json'))];
  const codec = codecOf({ name: format, argument: 'm' }, [plain.input]);
  const contract = codec ? { ...plain, codecs: { input: codec } } : plain;
  return {
    whole: async () => readTraffic(file, contract.input, codec),
    async streamed() {
      const messages = [];
      for await (const message of trafficMessages([file], contract)) messages.push(message);
      return messages;
    },
    stock: () => recordedLoadMessages(contract, trafficMessages([file], contract), 't'),
  };
}

const SAVINGS = {
  'as it is': (text) => text,
  'with a mark, CRLF and no final newline': (text) => `\ufeff${text.trimEnd().replaceAll('\n', '\r\n')}`,
  'with blank lines': (text) => `\n \n${text.replaceAll('\n', '\n\t\n')}`,
  gzipped: (text) => gzipSync(`\ufeff${text}`),
};
const XML = VALUES.map(({ id, name }) => `<m><id>${id}</id><name>${name}</name></m>`);
const LAYOUTS = {
  'a message a line': [CLEAN],
  'files with marks, joined': [`${A}\n\ufeff${B}\n\ufeff${C}\n`],
  'messages back to back': [A + B + C],
  'an array on one line': [`[${A},${B},${C}]`],
  'an array with an item a line': [`[${A},\n${B},\n${C}]`],
  'an array with commas on their own lines': [`[${A},\n${B}\n,\n${C}\n]`],
  'a pretty-printed array': [JSON.stringify(VALUES, null, '\t')],
  'pretty-printed documents': [VALUES.map((value) => JSON.stringify(value, null, 2)).join('\n')],
  'documents that are wrapped': [CLEAN.replaceAll(',', ',\n ')],
  'XML, a message a line': [XML.join('\n'), { format: 'xml' }],
  'XML in a wrapper': [`<?xml version="1.0"?>\n<all>\n${XML.join('\n')}\n</all>\n`, { format: 'xml' }],
  text: ['[a] é\nb\n', { format: 'text', input: { type: 'string' } }, ['[a] é', 'b']],
};

for (const [layout, [text, options, values = VALUES]] of Object.entries(LAYOUTS)) {
  test(`traffic may be ${layout}`, async () => {
    for (const [saving, save] of Object.entries(SAVINGS)) {
      const { whole, streamed } = readers(save(text), options);
      for (const read of [whole, streamed])
        assert.deepEqual(
          (await read()).map(({ value }) => value),
          values,
          `${read.name}, ${saving}`,
        );
    }
  });
}

test('a message on several lines is known by its first', async () => {
  const { whole, streamed } = readers(JSON.stringify(VALUES, null, 2));
  for (const read of [whole, streamed])
    assert.deepEqual(
      (await read()).map(({ origin }) => origin.split(':').at(-1)),
      ['2', '6', '10'],
    );
});

test('a pipe that delivers little at a time is not judged by too little', () => {
  const heads = ['\n', '[\n', `[${A}]\n`, '{"id":1,\n', `${A}\n`, 'text\n'];
  assert.deepEqual(
    heads.map((head) => showsLayout(Buffer.from(head))),
    [false, false, false, false, true, true],
  );
});

for (const [name, [content, line]] of Object.entries({
  'is not JSON': [`${A}\r\n\r\n{"id": oops}\r\n${C}`, 3],
  'is Latin-1': [Buffer.concat([Buffer.from(`${A}\n`), Buffer.from(`${B}\n`, 'latin1')]), 2],
  'is cut off at the end': [`${A}\n${B}\n{"id":`, 3],
  'is cut off at the start': [`{"id":\n${B}\n${C}\n`, 1],
  'is cut off before the only other': [`{"id":1,"name":\n${B}\n`, 1],
  'lacks its beginning': [`"Zoë"}\n${B}\n`, 1],
})) {
  test(`a line that ${name} is named`, async () => {
    const { whole, stock } = readers(content);
    await assert.rejects(whole, { message: new RegExp(`/t:${line}: (not JSON|this line is not UTF-8)`) });
    assert.match((await stock()).notes[0], new RegExp(`Left out: 1 invalid .*/t:${line}, it is not JSON`));
  });
}

for (const [name, [content, message, options]] of Object.entries({
  'UTF-16': [utf16(`\ufeff${CLEAN}`), /t: this file is not UTF-8 text\n.*UTF-16/],
  'big-endian UTF-16': [utf16(`\ufeff${CLEAN}`).swap16(), /t: this file is not UTF-8/],
  'UTF-16 text with no mark': [utf16('a\nb\n'), /t: this file is not UTF-8/, { format: 'text', input: true }],
  'text with CR line ends': ['a\rb\r', /t: its lines end in CR alone/, { format: 'text', input: true }],
  'half a gzip file': [gzipSync(CLEAN).subarray(0, 30), /t: cannot be read to its end/],
  'a pretty-printed array that is cut off': ['[\n  {\n    "tags": [\n      "a"', /t:[45]: not JSON/],
})) {
  test(`${name} is refused with the cause`, async () => {
    const { whole, streamed } = readers(content, options);
    for (const read of [whole, streamed]) await assert.rejects(read, { message });
  });
}

test('pipe drops a mark, and passes on nothing of what is not lines of text', async () => {
  const [marked, wide, zipped] = await Promise.all(
    [`\ufeff${A}\r\n\r\n${B}`, utf16(`\ufeff${CLEAN}`), gzipSync(CLEAN)].map((input) =>
      stagecheck(['pipe', '--from', '-', '--to', '-', '--', 'cat'], { input }),
    ),
  );
  assert.deepEqual([marked.code, marked.stdout], [0, `${A}\n${B}\n`]);
  assert.deepEqual([wide.code, wide.stdout, zipped.code, zipped.stdout], [2, '', 2, '']);
  assert.match(wide.stderr + zipped.stderr, /stdin: this file is not UTF-8.*stdin: this file is gzipped/s);
});

test('init reads stdin, and like merge names a bad line', async () => {
  const cwd = project({ 'run.ndjson': '{}\nnull\n' });
  const [init, merge] = await Promise.all([
    stagecheck(['init', '-', '--', 'cat'], { cwd, input: gzipSync(`${A}\n{"id":\n${B}\n`) }),
    stagecheck(['merge', 'run.ndjson'], { cwd }),
  ]);
  assert.deepEqual([init.code, merge.code], [2, 2]);
  assert.match(init.stderr + merge.stderr, /^stdin:2: not JSON.*run\.ndjson:2: this is no message/s);
});
