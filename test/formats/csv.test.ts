import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { trafficIn } from '../../src/contract/traffic.ts';
import { splitAll } from '../../src/core/json/delimiter.ts';
import { stringifyJson } from '../../src/core/json/stringify.ts';
import { messageFromValue } from '../../src/core/message.ts';
import { register } from '../../src/core/plugin-registry.ts';
import { parseFormat } from '../../src/io/formats/catalogue.ts';
import { codecOf } from '../../src/io/formats/codec.ts';
import { delimiterOf } from '../../src/io/formats/framing.ts';
import { decoded, encoded } from '../../src/io/formats/wire-form.ts';
import { project, ROOT, report } from '../support/cli.ts';

const ROW = {
  required: ['name'],
  properties: {
    name: { type: ['string'] },
    count: { type: ['integer'] },
    paid: { type: ['boolean', 'null'] },
  },
};
const fields = ['name', 'count', 'paid'];
const csv = (options, word = 'csv') => codecOf(parseFormat(word), [ROW], { fields, ...options });
const inFile = (text) => trafficIn(Buffer.from(text), 'rows.csv', ROW).map(({ bytes }) => String(bytes));

test('cells are typed by the schema', () => {
  assert.deepEqual(inFile('name,count,paid,code\n007,9007199254740993,TRUE,12\n,,,\n'), [
    '{"name":"007","count":9007199254740993,"paid":true,"code":"12"}',
    '{"name":"","paid":null}',
  ]);
});

test('a file reads the same however it was saved', () => {
  for (const text of [
    'name,count\n"a\n""b""",1\n',
    '\ufeff"name","count"\r\n"a\n""b""","1"\r\n\r\n',
    'name;count\n"a\n""b""";1',
    'name\tcount\n\n"a\n""b"""\t1\n',
  ])
    assert.deepEqual(inFile(text), ['{"name":"a\\n\\"b\\"","count":1}'], text);
});

test('a file that is not CSV is refused with the cause', () => {
  assert.throws(() => inFile('name,count\na,1\nb,2,3\n'), /row 3 .* has 3 cells, and the header has 2/);
  assert.throws(() => inFile('name,name\na,b\n'), /two columns named "name"/);
  assert.throws(() => inFile('name\n"a\n'), /never closed/);
  assert.throws(() => inFile('name,count\r"a\nb",1\r'), /CR alone/);
  assert.throws(() => inFile(Buffer.from('\ufeffname\na\n', 'utf16le')), /not UTF-8/);
});

test('rows come back whole, wherever the stream is cut', () => {
  const values = ['a,b', '"', '\r\n"\n', ' é ', ''].map((name) => ({ name, paid: false }));
  const [writer, reader] = [csv({ isInput: true }), csv()];
  const rows = writer.delimiter.join(values.map((value) => writer.write(value)));
  const splitter = reader.delimiter.splitter();
  const back = [...writer.delimiter.header(rows), ...rows].flatMap((byte) => splitter.push(Buffer.of(byte)));
  assert.deepEqual(back.map(reader.read), values);
});

test('a stray quote spoils only its own row, and a stage must use its own separator', () => {
  const problems = (text) =>
    splitAll(csv().delimiter, Buffer.from(text)).map((bytes) => decoded(csv(), bytes).wire.problem);
  assert.deepEqual(problems('name\n5" disk\nnext\n'), [
    'a cell holds a quote, and is not itself quoted',
    undefined,
  ]);
  assert.match(problems('name;count\na;1\n')[0], /csv:semicolon/);
});

test('a message that travels whole has its own header', () => {
  const body = csv({ isStream: false, isInput: true }, 'csv:tab').write({ name: 'a', count: 1 });
  assert.equal(String(body), 'name\tcount\tpaid\na\t1\t');
});

test('a field with no column is never dropped in silence', () => {
  assert.throws(() => encoded(csv(), messageFromValue({ name: 'a', other: 1 })), /no field "other"/);
});

test("a plugin's format may have a header", () => {
  register('format', {
    name: 'words',
    header: ({ fields }) => fields.join(' '),
    encode: (value, { fields }) => fields.map((key) => value[key]).join(' '),
    decode: (row, { header }) =>
      Object.fromEntries(`${header}`.split(' ').map((key, index) => [key, `${row}`.split(' ')[index]])),
  });
  const [writer, reader] = [csv({ isInput: true }, 'words'), csv({}, 'words')];
  assert.equal(String(writer.delimiter.header(Buffer.from('a 1 true\r\n'))), 'name count paid\r\n');
  const [row] = splitAll(reader.delimiter, Buffer.from('y x\n1 2\n'));
  assert.equal(stringifyJson(reader.read(row)), '{"y":"1","x":"2"}');
});

test('a frame past the limit is reported once, and no more is held', () => {
  const splitter = delimiterOf({ framing: 'uint32' }).splitter(10);
  assert.deepEqual(splitter.push(Buffer.from('\0\0\0\x01a\x7f\0\0\0')).map(String), ['a']);
  assert.match(String(splitter.push(Buffer.alloc(20))), /^\(no whole frame\)/);
  assert.deepEqual([...splitter.push(Buffer.alloc(20)), ...splitter.flush()], []);
});

describe('stages', () => {
  const program = (write) => `
    const { parse } = require('${ROOT}/node_modules/csv-parse/dist/cjs/sync.cjs');
    const text = require('node:fs').readFileSync(process.argv[2] ?? 0);
    const [header, ...rows] = parse(text, { relax_column_count: true });
    const whole = rows.filter((row) => row.length === header.length);
    const quoted = (cell) => '"' + cell.replaceAll('"', '""') + '"';
    ${write}`;
  const asCsv = (cell) =>
    program(`for (const row of [header, ...whole]) console.log(row.map(${cell}).join());`);
  const asJson = (cell) =>
    program(`for (const row of whole)
      console.log(JSON.stringify(Object.fromEntries(row.map((cell, at) => [header[at], ${cell}]))));`);
  const check = (format, code, ...laws) =>
    report(['check', 'copy', '--seed', '1', ...laws.flatMap((law) => ['--law', law])], {
      cwd: project({
        'contracts/rows.csv': 'code,name,count\n12,Ann,1\n,Bo,\n',
        'contracts/copy.contract.yaml': {
          stage: 'copy',
          input: { required: ['name'], properties: { name: { type: 'string' }, count: { type: 'integer' } } },
          output: { type: 'object' },
          examples: 'rows.csv',
        },
        'stages/copy/stage.yaml': { contract: 'copy', run: 'node copy.cjs', format },
        'stages/copy/copy.cjs': code,
      }),
    });

  test('a sound stage passes, with CRLF and in pieces too', async () => {
    const { code, law } = await check('csv', asCsv('quoted'), 'conforms', 'passthrough', 'framing');
    assert.deepEqual([code, law('passthrough').status, law('framing').status], [0, 'held', 'held']);
  });

  test('a stage that does not quote a comma is caught', async () => {
    const { broken } = await check(
      'csv',
      asCsv('(cell) => /["\\r\\n]/.test(cell) ? quoted(cell) : cell'),
      'conforms',
    );
    assert.deepEqual(broken, ['conforms']);
  });

  test('into JSON, a cell may take any type that spells the same, and no other', async () => {
    const format = { input: 'csv' };
    const sound = await check(format, asJson(`cell === '12' ? 12 : cell || null`), 'passthrough', 'no-loss');
    const faulty = await check(format, asJson(`/^0\\d+$/.test(cell) ? Number(cell) : cell`), 'passthrough');
    assert.deepEqual([sound.code, faulty.broken], [0, ['passthrough']]);
  });
});
