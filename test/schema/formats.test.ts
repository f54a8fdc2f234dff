import assert from 'node:assert/strict';
import { test } from 'node:test';
import { accepts } from '../../src/contract/schema/validator.ts';
import { hasFormat } from '../../src/generate/values/formats.ts';
import { inferSchema } from '../../src/tools/init/infer-schema.ts';

/** For each format: texts that have it, and texts that do not. */
const CASES = {
  'date-time': [
    ['2024-03-05T15:30:00+05:30', '2024-02-29t10:00:00.5z', '2017-01-01T00:59:60+01:00'],
    [
      ...['2024-03-05T15:30:00+0530', '2024-03-05T12:34:56+02', '2024-03-05 15:30:00Z'],
      ...['2024-03-05T15:30:00', '2100-02-29T00:00:00Z', '2016-12-31T23:59:60+01:00'],
    ],
  ],
  'iso-date-time': [['2024-03-05 15:30:00+0530', '2024-03-05T15:30:00'], ['2024-03-05T25:30:00']],
  time: [
    ['10:00:00-03:00', '20:59:60-03:00'],
    ['10:00:00-0300', '10:00:60Z'],
  ],
  duration: [
    ['P1Y2M', 'PT90M', 'P3W'],
    ['P1Y3D', 'PT', 'P3W1D'],
  ],
  email: [
    ['"ann lee"@example.com', 'ann@[192.0.2.1]', 'root@localhost'],
    ['ann..lee@example.com', 'ann@-example.com', 'änn@example.com'],
  ],
  'idn-email': [['änn@bücher.example'], ['änn', 'ann@a\u200db.example']],
  hostname: [
    ['r3---sn.example', 'xn--bcher-kva.example'],
    ['example.com.', 'xn--a.example', `${'a.'.repeat(127)}a`],
  ],
  'idn-hostname': [['bücher.example'], ['bücher.example.', '-ü.example', 'a b']],
  uri: [
    ['http://[::1]:80/a%20b?c#d', 'about:', 'mailto:ann@example.com'],
    ['http://example.com:abc/path', 'http://example.com/%2', 'http://example.com/ü', '/a'],
  ],
  'uri-reference': [
    ['', '../a:b', '//example.com'],
    ['1:b', 'a"b', '//a@b@c'],
  ],
  iri: [['http://example.com/ü'], ['/ü', 'http://example.com/a b']],
  'uri-template': [['/a{?b.c,d*}'], ['/a{b..c}']],
  uuid: [['123e4567-E89B-12d3-a456-426614174000'], ['urn:uuid:123e4567-e89b-12d3-a456-426614174000']],
  regex: [
    ['\\p{L}+', 'a\\:b'],
    ['\\Aa', '(a'],
  ],
  byte: [
    ['QUI=', ''],
    ['not base64\n', 'QUI'],
  ],
};

for (const [format, [valid, invalid]] of Object.entries(CASES)) {
  test(`the validator and the generator agree with the specification on ${format}`, () => {
    for (const has of [(text) => accepts({ format }, text), (text) => hasFormat(format, text)])
      assert.deepEqual([...valid, ...invalid].filter(has), valid);
  });
}

test('init infers only a format that the samples have, and that they are a sign of', () => {
  const samples = ['2024-03-05T15:30:00Z', '2024-03-05T15:30:00+0530', 'ann@example.com', 'react@latest'];
  assert.deepEqual(
    samples.map((sample) => inferSchema([sample]).format),
    ['date-time', 'iso-date-time', 'email', undefined],
  );
});
