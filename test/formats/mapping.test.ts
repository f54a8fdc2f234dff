import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { whyUncarried } from '../../src/contract/ports/encodings.ts';
import { parseMessages } from '../../src/contract/traffic.ts';
import { numberFrom } from '../../src/core/json/number.ts';
import { parseJson } from '../../src/core/json/parse.ts';
import { canonical, stringifyJson } from '../../src/core/json/stringify.ts';
import { messageFromBytes } from '../../src/core/message.ts';
import { parseFormat } from '../../src/io/formats/catalogue.ts';
import { codecOf } from '../../src/io/formats/codec.ts';
import { decoded, encoded, wireBytes } from '../../src/io/formats/wire-form.ts';
import { NOT_IN_XML } from '../../src/io/formats/xml-names.ts';
import { seeded } from '../support/fuzz.ts';

const typed = (type, more = {}) => ({ type: [type], ...more });
const [INTEGER, STRING] = [typed('integer'), typed('string')];
const listOf = (items) => typed('array', { items });
const objectOf = (properties, required = []) => typed('object', { properties, required });
const xml = (schema = true, root = 'm') => codecOf(parseFormat(`xml:${root}`), [schema]);
const read = (text, ...how) => stringifyJson(xml(...how).read(Buffer.from(text)));
const loss = (codec, json) =>
  whyUncarried({ legs: [{ codec, rewritten: [], carries: [] }] }, parseJson(json));

test('attributes, text and repeated elements have their keys', () => {
  assert.equal(
    read('<m id="1">\n <a>x</a><b/> <a> y </a><c unit="kg">2</c><!-- note --><?pi?></m>'),
    '{"@id":"1","a":["x"," y "],"b":"","c":{"@unit":"kg","#text":"2"}}',
  );
  assert.equal(read('<m><a>&lt;&#233;&#x1F600;<![CDATA[&amp;]]></a></m>'), '{"a":"<é😀&amp;"}');
});

test('the schema gives back types and arrays, with every digit', () => {
  const schema = objectOf(
    {
      '@id': INTEGER,
      n: listOf(typed('number')),
      none: listOf(STRING),
      one: { $ref: { name: 'one', target: listOf(typed('boolean')) } },
      zip: STRING,
      either: listOf({ anyOf: [STRING, INTEGER] }),
      empty: typed('object'),
      wrong: INTEGER,
    },
    ['none'],
  );
  assert.equal(
    read(
      '<m id="9007199254740993"><n> +007 </n><n>.5</n><one>1</one><zip>01</zip><either>7</either><either>07</either><empty/><wrong>NaN</wrong></m>',
      schema,
    ),
    '{"@id":9007199254740993,"n":[7,0.5],"one":[true],"zip":"01","either":[7,"07"],"empty":{},"wrong":"NaN","none":[]}',
  );
});

test('namespaces count, and their prefixes do not', () => {
  const value = '{"@{urn:b}k":"1","@xml:lang":"en","a":"x","{urn:b}a":"y","{}c":"z"}';
  for (const text of [
    '<m xmlns="urn:a" xmlns:b="urn:b" b:k="1" xml:lang="en"><a>x</a><b:a>y</b:a><c xmlns="">z</c></m>',
    '<p:m xmlns:p="urn:a" xmlns:q="urn:b" q:k="1" xml:lang="en"><p:a>x</p:a><a xmlns="urn:b">y</a><c>z</c></p:m>',
  ])
    assert.equal(read(text, true, '{urn:a}m'), value);
  assert.equal(loss(xml(true, '{urn:a}m'), value), undefined);
});

test('what is not a well-formed message has no value, even if it is JSON, and no entity is expanded', () => {
  for (const [text, problem] of [
    ['<m>a & b</m>', /reference/],
    ['<m><a></m>', /end tag/],
    ['<m/><m/>', /Extra content/],
    ['<m><p:a/></m>', /prefix of p:a/],
    ['<n/>', /root is <n>, not <m>/],
    ['{"a":1}', /Root element/],
    ['<!DOCTYPE m [<!ENTITY e "inside">]><m>&e;</m>', /entity isn't defined/],
    ['<!DOCTYPE m [<!ENTITY e SYSTEM "package.json">]><m>&e;</m>', /entity isn't defined/],
    [`<m>${'<a>'.repeat(50_000)}${'</a>'.repeat(50_000)}</m>`, /deeper than the limit of 500/],
  ]) {
    const json = decoded(xml(), Buffer.from(text));
    assert.equal(messageFromBytes(json.bytes).value, undefined);
    assert.match(json.wire.problem, problem);
    assert.equal(String(encoded(xml(), json)), text);
  }
});

test('what a format cannot carry is named', () => {
  for (const [json, lost] of [
    ['{"a":null}', 'null at /a'],
    ['{"a":{}}', '{} at /a'],
    ['{"a":1}', '1 at /a'],
    ['{"a":["x"]}', '["x"] at /a'],
    ['{"a":"\\u0000"}', '"\\u0000" at /a'],
    ['{"a b":"x"}', '"x" at /a b'],
    ['{"p:a":"x"}', '"x" at /p:a'],
    ['{"@xmlns":"x"}', '"x" at /@xmlns'],
  ])
    assert.equal(loss(xml(), json), `XML cannot carry ${lost}`);
  const text = codecOf({ name: 'text' }, []);
  for (const json of ['""', '" \\t"', '"a\\nb"', '"a\\r"', '"\\ud800"', '42', '{}'])
    assert.equal(loss(text, json), `text cannot carry ${json}`);
  assert.equal(loss(text, '" 42 \\"é\\"\\u2028"'), undefined);
});

test('a value whose schema gives its types comes back the same from one line of XML', () => {
  const text = fc
    .string({
      unit: fc.oneof(
        fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
        fc.constantFrom(...'&<>"\' \t\r\n1', ']]>'),
      ),
    })
    .filter((each) => !NOT_IN_XML.test(each));
  const scalar = fc.oneof(
    text.map((each) => [each, STRING]),
    fc.boolean().map((each) => [each, typed('boolean')]),
    fc.bigInt().map((each) => [numberFrom(String(each)), INTEGER]),
    fc.double({ noNaN: true, noDefaultInfinity: true }).map((each) => [each, typed('number')]),
  );
  const some = (keys, part) => fc.dictionary(fc.constantFrom(...keys), part, { maxKeys: 3 });
  const { any } = fc.letrec((tie) => ({
    any: fc.oneof({ maxDepth: 3 }, scalar, tie('array'), tie('object')),
    array: fc
      .array(tie('any'), { maxLength: 3 })
      .map((parts) => [
        parts.map(([value]) => value),
        typed('array', { prefixItems: parts.map(([, schema]) => schema) }),
      ]),
    object: fc
      .tuple(
        some(['a', 'item', 'é-1', '__proto__', '{urn:x}a'], tie('any')),
        some(['@a', '@{urn:x}a', '@xml:lang'], scalar),
      )
      .map((groups) => {
        const entries = groups.flatMap(Object.entries);
        const column = (at) => Object.fromEntries(entries.map(([key, pair]) => [key, pair[at]]));
        return [column(0), objectOf(column(1), Object.keys(column(1)))];
      }),
  }));
  fc.assert(
    fc.property(any, fc.boolean(), fc.constantFrom('m', '{urn:a}m'), ([value, schema], isOrnate, root) => {
      const line = xml(schema, root).write(value, isOrnate);
      assert.doesNotMatch(String(line), /[\r\n]/);
      assert.equal(canonical(xml(schema, root).read(line), 'exact'), canonical(value, 'exact'));
    }),
    seeded(1000),
  );
});

test('any value at all is written as well-formed XML', () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: 'binary' }), (value) => {
      assert.equal(decoded(xml(), xml().write(value)).wire.problem, undefined);
    }),
    seeded(500),
  );
});

test('a file holds documents in a row or in a wrapper, and a fault in it has its line', () => {
  const inFile = (text) => parseMessages(Buffer.from(text), 'f.xml', xml());
  const found = (text) => inFile(text).map(({ origin, bytes }) => `${origin} ${bytes}`);
  const row =
    '\ufeff<?xml version="1.0"?>\r\n<m a="😀"/>\r\n<?xml version="1.0"?><m><![CDATA[<?xml x?>]]></m>';
  assert.deepEqual(found(row), ['f.xml:2 {"@a":"😀"}', 'f.xml:3 "<?xml x?>"']);
  assert.equal(String(wireBytes(inFile(row)[1])), '<m><![CDATA[<?xml x?>]]></m>');
  assert.deepEqual(found('<all>\n<m>1</m>\n<m>\n<a/></m></all>'), ['f.xml:2 "1"', 'f.xml:3 {"a":""}']);
  assert.throws(() => inFile('<m>😀😀😀😀😀😀</m>\n<m>&</m>'), /f\.xml:2: not a message in XML/);
  assert.throws(() => inFile('<m/>\nstray\n<m/>'), /f\.xml:2: .*text outside/);
  assert.throws(() => inFile('<m/>\n<n/>'), /f\.xml:2: .*root is <n>/);
});
