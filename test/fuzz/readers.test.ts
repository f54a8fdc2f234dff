// Each reader gives what its reference gives, or refuses in its own words.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { parse, stringify } from 'yaml';
import { describeSpan, parseSpan } from '../../src/contract/aggregates/aggregation.ts';
import { SetupError } from '../../src/contract/files/setup-error.ts';
import { parseYaml } from '../../src/contract/files/yaml.ts';
import { parseDuration } from '../../src/contract/stage.ts';
import { parseMessages } from '../../src/contract/traffic.ts';
import { compareNumbers, isMultipleOf, numberFrom } from '../../src/core/json/number.ts';
import { parseJson } from '../../src/core/json/parse.ts';
import { formatPointer, parsePointer, valueAt } from '../../src/core/json/pointer.ts';
import { stringifyJson } from '../../src/core/json/stringify.ts';
import { messagesIn, unescapeBytes } from '../../src/gherkin/step-arguments.ts';
import { codecOf } from '../../src/io/formats/codec.ts';
import { formatAddress, parseAddress } from '../../src/io/transports/address.ts';
import { formatEndpoint, parseEndpoint } from '../../src/io/transports/endpoint.ts';
import { FrameSplitter } from '../../src/io/transports/frames.ts';
import * as gearman from '../../src/io/transports/gearman/protocol.ts';
import * as nsq from '../../src/io/transports/nsq/protocol.ts';
import { redisList } from '../../src/io/transports/redis/index.ts';
import { readTime } from '../../src/judge/windows/event-time.ts';
import { joined, seeded, unlessRefused } from '../support/fuzz.ts';

const holds = (name, runs, ...property) =>
  test(name, () => fc.assert(fc.property(...property), seeded(runs)));
const tried = (call) => unlessRefused(SetupError, call);
const json = fc.jsonValue({ maxDepth: 3 }).map((value) => JSON.parse(JSON.stringify(value)));

const YAML = [
  'a: ',
  'b: ',
  '\n',
  '\n  ',
  '- ',
  '&x ',
  '&y ',
  '*x ',
  '*y ',
  '<<: ',
  '[',
  ']',
  '{',
  '}',
  ', ',
  '1',
  '0x1f',
  '1.5',
  'c',
  '~',
  '? ',
  '"q"',
  '\n---\n',
];
holds('YAML is read as the library reads it by itself', 1500, joined(YAML), (text) => {
  const options = { merge: true, stringKeys: true, logLevel: 'error' };
  const expected = unlessRefused(Error, () => JSON.stringify(parse(text, options)));
  assert.equal(
    tried(() => stringifyJson(parseYaml(text, 'f'))),
    expected,
  );
});

holds('YAML with aliases is the value that was written', 100, json, json, (shared, other) => {
  const inner = [shared, { shared }];
  const value = { inner, other, again: [inner, inner[1]] };
  assert.equal(
    stringifyJson(parseYaml(stringify(value), 'f')),
    stringifyJson(parseJson(JSON.stringify(value))),
  );
});

const decimal = fc.tuple(
  fc.bigInt(-(10n ** 20n), 10n ** 20n),
  fc.constantFrom(0, 1, 25, 2400),
  fc.constantFrom(-2500, -400, -1, 0, 1, 30, 400, 2500),
);
holds('numbers compare and divide as whole numbers do', 400, decimal, decimal, (...pair) => {
  const [a, b] = pair.map(([digits, more, exponent]) =>
    numberFrom(`${digits}${digits ? '5'.repeat(more) : ''}e${exponent}`),
  );
  const [x, y] = pair.map(
    ([digits, more, exponent]) =>
      BigInt(`${digits}${digits ? '5'.repeat(more) : ''}`) * 10n ** BigInt(exponent + 2500),
  );
  assert.equal(compareNumbers(a, b), x < y ? -1 : Number(x > y));
  assert.equal(isMultipleOf(a, b), y !== 0n && x % y === 0n);
});

holds(
  'a pointer is read back as its path',
  200,
  fc.array(joined(['~', '/', '0', '1', 'a', '%'], 4)),
  (path) => {
    assert.deepEqual(parsePointer(formatPointer(path)), path);
  },
);

const XML = [
  '<m>',
  '</m>',
  '<m/>',
  '<a>1</a>',
  '<p:a/>',
  '<m x="1">',
  '<!--',
  '-->',
  '<![CDATA[',
  ']]>',
  '<?xml version="1.0"?>',
  '<!DOCTYPE m',
  '[',
  ']',
  '>',
  '&amp;',
  '&#0;',
  '&e;',
  '\n',
  '😀',
  '<__proto__/>',
  '</the-documents>',
  '<the-documents>',
];
const xml = codecOf({ name: 'xml', argument: 'm' }, [true]);
holds(
  'a file of XML is refused, or its messages can be written and read again',
  1500,
  joined(XML, 6),
  fc.boolean(),
  (inner, isWrapped) => {
    const text = isWrapped ? `<m>${inner}</m>` : inner;
    const messages = tried(() => parseMessages(Buffer.from(text), 'f', xml));
    for (const { value } of messages ?? []) assert.deepEqual(xml.read(xml.write(value)), value);
    const alone = unlessRefused(Error, () => xml.read(Buffer.from(text)));
    if (alone !== undefined && !/<m[ />].*<m[ />]/s.test(text))
      assert.deepEqual(
        messages?.map(({ value }) => value),
        [alone],
      );
  },
);

const noise = fc.array(fc.constantFrom(0, 0, 0, 0, 0, 1, 2, 4, 9, 10, 65, 255), {
  maxLength: 40,
  size: 'max',
});
holds(
  'any bytes make the same frames, or the same refusal, wherever they are cut',
  600,
  noise,
  fc.integer({ min: 1, max: 9 }),
  fc.constantFrom(nsq, gearman),
  (numbers, step, { measure }) => {
    const bytes = Buffer.from(numbers);
    const framesBy = (size) => {
      const [splitter, got] = [new FrameSplitter(measure), []];
      try {
        for (let at = 0; at < bytes.length; at += size)
          for (const frame of splitter.push(bytes.subarray(at, at + size))) got.push(frame);
      } catch ({ message }) {
        assert.match(message, /What answers there|limit/);
        got.push(message);
      }
      return got;
    };
    assert.deepEqual(framesBy(step), framesBy(100));
  },
);

const URLS = [
  'h',
  'h',
  '[::1]',
  ':',
  '@',
  '/',
  '/q',
  '/q',
  '?',
  'group=g',
  '&',
  'db=1',
  '%',
  '%2F',
  '%ff',
  '%00',
  '#',
  ':99',
  '.',
  '..',
  'é',
  ' ',
];
const scheme = fc.constantFrom(
  'redis-list',
  'kafka+tls',
  'nsq',
  'http',
  'https',
  'file',
  'constructor',
  'redis',
  'rediss',
);
holds(
  'an endpoint or an address is refused, or is the same once it is written and read again',
  1500,
  scheme,
  joined(URLS, 6),
  (name, rest) => {
    const endpoint = tried(() => parseEndpoint(`${name}://${rest}`, 'it'));
    if (endpoint)
      assert.deepEqual(parseEndpoint(formatEndpoint(endpoint), 'it'), {
        ...endpoint,
        group: endpoint.group || undefined,
      });
    const address = tried(() => parseAddress(`${name}://${rest}`, redisList.broker, 'it'));
    if (address)
      assert.deepEqual(
        { ...parseAddress(formatAddress(address, redisList.broker), redisList.broker, 'it'), options: {} },
        { ...address, options: {} },
      );
  },
);

holds(
  'a duration suits a timer, and a span is read back from its description',
  600,
  joined(['0', '1', '5', '99999999', '.', ' ', 's', 'ms', 'm', 'h', 'e', '-'], 4),
  (text) => {
    const ms = tried(() => parseDuration(text));
    assert.ok(ms === undefined || (ms > 0 && ms < 2 ** 31));
    const span = parseSpan(text);
    if (span !== undefined && describeSpan(span) !== 'forever')
      assert.equal(parseSpan(describeSpan(span)), span);
  },
);

const upTo = (max) => fc.integer({ min: 0, max });
holds(
  'a date-time is read only if the calendar has it',
  600,
  fc.tuple(fc.integer({ min: 1890, max: 2110 }), upTo(13), upTo(32), upTo(23), upTo(60)),
  ([year, ...rest]) => {
    const [month, day, hour, minute] = rest.map((part) => String(part).padStart(2, '0'));
    const text = `${year}-${month}-${day}T${hour}:${minute}:00.000Z`;
    const date = new Date(Date.UTC(year, month - 1, day, hour, minute));
    assert.equal(
      readTime(text, 'date-time'),
      date.toISOString() === text ? BigInt(+date) * 1_000_000n : undefined,
    );
  },
);

const scenario = {
  refuse(problem, remedy) {
    throw new SetupError(problem, remedy);
  },
};
const column = joined(['/a', '/a', '/b', '/0', '/1', '/__proto__', '/length', 'a', ',b'], 3);
const cell = fc.constantFrom('1', 'x', '"2"', 'null', '{}', '[]');
holds(
  'a table is refused, or each cell is where its column says',
  1000,
  fc.array(fc.tuple(column, cell), { minLength: 1, maxLength: 3 }),
  (columns) => {
    const table = { raw: () => [0, 1].map((row) => columns.map((each) => each[row])) };
    const [message] = tried(() => messagesIn(scenario, table, true)) ?? [];
    for (const [name, text] of message ? columns : []) {
      const found = valueAt(
        parseJson(String(message.bytes)),
        name.startsWith('/') ? parsePointer(name) : [name],
      );
      // A later column may fill a container.
      if (/^[{[]/.test(text)) assert.ok(found && typeof found === 'object');
      else assert.equal(found, text === 'x' ? text : JSON.parse(text));
    }
  },
);

holds('escaped bytes are read back', 100, fc.uint8Array(), (bytes) => {
  const text = [...bytes].map((byte) =>
    byte === 92
      ? '\\\\'
      : byte > 31 && byte < 127
        ? String.fromCharCode(byte)
        : `\\x${byte.toString(16).padStart(2, '0')}`,
  );
  assert.deepEqual(unescapeBytes(text.join('')), Buffer.from(bytes));
});
