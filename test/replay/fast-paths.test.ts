// Each fast path is held to the plain one.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { loadContract } from '../../src/contract/load-contract.ts';
import { compileRule } from '../../src/contract/rules/rule.ts';
import { accepts } from '../../src/contract/schema/validator.ts';
import { same } from '../../src/core/json/differences.ts';
import { LineSplitter } from '../../src/core/json/lines.ts';
import { parseJson, parseJsonDocuments, tryParseJson } from '../../src/core/json/parse.ts';
import { parsePointer, walk } from '../../src/core/json/pointer.ts';
import { escapeNonAscii, stringifyJson } from '../../src/core/json/stringify.ts';
import { ExactNumber } from '../../src/core/json/value.ts';
import { messageFromBytes } from '../../src/core/message.ts';
import { checkConforms } from '../../src/judge/checks/conforms.ts';
import { damageDone } from '../../src/judge/checks/passthrough.ts';
import { testRules } from '../../src/judge/checks/rules.ts';
import { checkIntegersKept, checkSpelling } from '../../src/judge/checks/spelling.ts';
import { IndexRing } from '../../src/tools/replay/indexed/index-ring.ts';
import { LineIndexer } from '../../src/tools/replay/indexed/line-indexer.ts';
import { ruleTest } from '../../src/tools/replay/indexed/rule-test.ts';
import { fitsIndexed } from '../../src/tools/replay/indexed/schema-test.ts';
import { QuickJudge } from '../../src/tools/replay/quick-judge.ts';
import { Column, FLAGS } from '../../src/tools/replay/screen.ts';
import { localScreener, WorkerScreener } from '../../src/tools/replay/screener.ts';
import { project } from '../support/cli.ts';
import { seeded } from '../support/fuzz.ts';

const NUMBERS =
  '0 -0 1 1.0 2 12 -20 -0.5 2.50 1e2 2147483648 9007199254740993 9007199254740992 0.10000000000000001';
const TEXTS = [
  '',
  'a',
  'ab',
  'x <y>',
  'é\\',
  '😀',
  '\ud83d',
  '"}',
  'a\nb',
  '2024-01-31',
  'several words " long',
];
const key = fc.constantFrom('a', 'b', 'w', 'a', 'b', 'é', 'q"', 'a much longer key');
const scalar = fc.constantFrom(
  ...NUMBERS.split(' '),
  'true',
  'false',
  'null',
  ...TEXTS.map((each) => JSON.stringify(each)),
);
const { text, value: anyText } = fc.letrec((tie) => ({
  text: fc
    .uniqueArray(fc.tuple(key, tie('value')), { maxLength: 4, selector: ([name]) => name })
    .map((members) => `{${members.map(([name, value]) => `${JSON.stringify(name)}:${value}`)}}`),
  value: fc.oneof(
    { maxDepth: 3 },
    { arbitrary: scalar, weight: 3 },
    tie('text'),
    fc.array(tie('value'), { maxLength: 3 }).map((items) => `[${items}]`),
  ),
}));
const some = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: seeded(1).seed, numRuns });

const reversed = (value) =>
  Array.isArray(value)
    ? value.map(reversed)
    : value?.constructor === Object
      ? Object.fromEntries(
          Object.entries(value)
            .reverse()
            .map(([name, each]) => [name, reversed(each)]),
        )
      : value;
const RESPELLINGS = [
  (line) => stringifyJson(reversed(parseJson(line))),
  (line) => line.replace(/"(?:[^"\\]|\\.)*"|[{[:,]/g, (token) => (token[0] === '"' ? token : `${token} `)),
  (line) => line.replace(/"(?:[^"\\]|\\.)*"|[}\]:,]/g, (token) => (token[0] === '"' ? token : `\t${token}`)),
  (line) => line.replaceAll('<', '\\u003C').replace(/(?<=\\n)b/g, '\\u0062'),
  escapeNonAscii,
];
const respelt = (line, steps) => steps.reduce((so, step) => step(so), line);
const PIECES = ['', ...' ,:"\\}{][1x.e-\u0001', ',"w":1', '"a":1,', '.0', '\\ud83d'];
const spoil = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom(...PIECES)), { maxLength: 2 });
const spoilt = (line, edits) =>
  edits.reduce(
    (so, [at, cut, piece]) =>
      so.slice(0, at % (so.length + 1)) + piece + so.slice((at % (so.length + 1)) + cut),
    line,
  );

const SCALAR_SCHEMAS = [
  true,
  false,
  { type: ['integer', 'null'] },
  { type: ['integer'], minimum: 1, maximum: 12 },
  { type: ['number', 'string'], exclusiveMinimum: -20, exclusiveMaximum: 100 },
  { maximum: parseJson('9007199254740992') },
  { multipleOf: 0.5 },
  { format: 'int32' },
  { format: 'date' },
  { format: 'uri-reference', maxLength: 5 },
  { pattern: 'b(?= )' },
  { exclusiveMinimum: 0.5, exclusiveMaximum: 12 },
  { enum: ['a', '😀', 1, 0.1, false, null] },
  { const: [] },
  { const: 0 },
  { minLength: 2, maxLength: 3 },
  { maxLength: 1 },
  { pattern: '^a|\\\\$' },
];
const { schema: anySchema } = fc.letrec((tie) => {
  const [one, few] = [tie('schema'), fc.array(tie('schema'), { minLength: 1, maxLength: 3 })];
  const names = fc.subarray(['a', 'b', 'w'], { maxLength: 1 });
  const keyword = fc.oneof(
    ...Object.entries({
      $ref: one.map((target) => ({ name: 'part', target })),
      type: fc.subarray(['object', 'array', 'string', 'integer'], { minLength: 2 }),
      allOf: few,
      anyOf: few,
      oneOf: few,
      not: one,
      if: one,
      then: one,
      else: one,
      items: one,
      prefixItems: few,
      contains: one,
      minItems: fc.nat(2),
      maxItems: fc.nat(2),
      uniqueItems: fc.boolean(),
      patternProperties: fc.record({ '^a': one }),
      additionalProperties: one,
      unevaluatedProperties: one,
      propertyNames: one,
      required: names,
      dependentRequired: fc.record({ a: names }),
      dependentSchemas: fc.record({ b: one }),
      minProperties: fc.nat(2),
      maxProperties: fc.nat(3),
    }).map(([name, arbitrary]) => fc.tuple(fc.constant(name), arbitrary)),
    {
      weight: 10,
      arbitrary: fc.tuple(
        fc.constant('properties'),
        fc.record({ a: one, b: one, w: one }, { requiredKeys: [] }),
      ),
    },
  );
  const compound = fc.array(keyword, { minLength: 1, maxLength: 3 }).map(Object.fromEntries);
  return {
    schema: fc.oneof({ maxDepth: 3 }, fc.constantFrom(...SCALAR_SCHEMAS), { arbitrary: compound, weight: 2 }),
  };
});

const CONTRACT = loadContract(
  join(project({ 's.contract.json': { stage: 's', input: {} } }), 's.contract.json'),
);

const MANY_KEYS = `{${Array.from({ length: 33_000 }, (_, at) => `"${at}":0`)}}`;
/** After these, an indexer gives no shape to a message, or to the objects in its fields. */
const LOOSENING = [MANY_KEYS, `{"a":${MANY_KEYS}}`].map((each) => Buffer.from(each));
const LOOSE = new LineIndexer();
for (const line of LOOSENING) LOOSE.read(line);

for (const [name, indexer] of [
  ['', new LineIndexer()],
  [' of loose objects', LOOSE],
])
  test(`an indexed line${name} is JSON, and each of its values is what the parser reads`, () => {
    let indexed = 0;
    const property = (raw, steps, edits) => {
      const bytes = Buffer.from(spoilt(respelt(raw, steps), edits));
      const line = indexer.read(bytes);
      if (!line) return assert.notEqual(edits.length, 0, String(bytes));
      indexed++;
      const { value } = messageFromBytes(bytes);
      assert.notEqual(value, undefined, String(bytes));
      for (const [path, part] of walk(value))
        assert.deepEqual(line.value(line.find(path)), part, String(bytes));
    };
    fc.assert(fc.property(anyText, fc.subarray(RESPELLINGS), spoil, property), seeded(3000));
    assert.ok(indexed > 1000, String(indexed));
  });

test('what the index cannot be sure of is left to the parser', () => {
  const deep = '['.repeat(2000) + ']'.repeat(2000);
  for (const each of ['{"a":1,"\\u0061":2}', deep, '1e9999999999999999', '[1]\n[2]', '"\xff"'])
    for (const indexer of [new LineIndexer(), LOOSE])
      assert.equal(indexer.read(Buffer.from(each, 'latin1')), undefined, each.slice(0, 30));
});

test('objects whose keys are data lose their shape, and the others keep theirs', () => {
  const indexer = new LineIndexer();
  const read = (n) => indexer.read(Buffer.from(`{"id":${n},"by":{"k${n}":{"n":1},"j${n}":{"n":2}}}`));
  const unread = Array.from({ length: 20_000 }).filter((_, n) => !read(n));
  assert.ok(unread.length <= 1, String(unread.length));
  const line = read(-1);
  assert.deepEqual(
    [[], ['by'], ['by', 'j-1']].map((path) => Boolean(line.shape(line.find(path)))),
    [true, false, true],
  );
  assert.equal(line.value(line.find(['by', 'j-1', 'n'])), 2);
});

test('a schema says the same of an indexed line as of its value', () => {
  const lines = some(anyText, 120).map((each) => {
    return [new LineIndexer().read(Buffer.from(each)), parseJson(each), each];
  });
  const counts = { true: 0, false: 0 };
  const property = (schema) => {
    for (const [line, value, shown] of lines) {
      const fits = accepts(schema, value);
      counts[fits]++;
      assert.equal(fitsIndexed(schema, line), fits, shown);
      assert.equal(fitsIndexed(schema, LOOSE.read(Buffer.from(shown))), fits, shown);
    }
  };
  fc.assert(fc.property(anySchema, property), seeded(150));
  assert.ok(Math.min(counts.true, counts.false) > 2500, JSON.stringify(counts));
});

test('screening keeps the same lines, with the same flags, as parsing each', () => {
  const edits = some(spoil, 100);
  const lines = some(anyText, 100).map(
    (each, at) => (at % 3 ? each : spoilt(each, edits[at])) + (at % 7 ? '' : '\r'),
  );
  const block = Buffer.from(`${lines.join('\n')}\n\n`);
  const ring = new IndexRing();
  const property = (input, when, keeps, control) => {
    const contract = { ...CONTRACT, kind: 'filter', input, when, keeps, control, maxBytes: 60 };
    const screen = localScreener(contract, ring);
    const outcome = ({ lines, rows, invalidCount }) => [
      lines,
      rows.filter((_, at) => at % Column.Width !== Column.Root),
      invalidCount,
    ];
    // With a leg, no line is indexed. This one asks nothing of a line.
    const legs = [{ codec: { format: {} }, rewritten: [[]], carries: [] }];
    const parsed = outcome(localScreener({ ...contract, legs }, ring)(block));
    assert.deepEqual(outcome(screen(block, ring.place(block))), parsed);
    assert.deepEqual(outcome(screen(block)), parsed);
  };
  fc.assert(
    fc.property(anySchema, anySchema, anySchema, fc.option(anySchema, { nil: undefined, freq: 2 }), property),
    seeded(30),
  );
});

test('an index that a worker has made holds until its memory is used again, and never shows another line', async (t) => {
  const ring = new IndexRing();
  const screeners = [new WorkerScreener(CONTRACT.file, ring), { screen: localScreener(CONTRACT, ring) }];
  t.after(() => screeners[0].stop());
  const texts = some(text, 600);
  // Ever new keys under many names fill the table of shapes, so that it starts afresh.
  const blockOf = (turn) =>
    texts.map(
      (each, at) =>
        `{"in${turn % 16}":{"k${turn}-${at}":${each},"${at}":1},"pad":"${'x'.repeat((turn * 37) % 1500)}"}`,
    );
  const blocks = [];
  for (let turn = 0; turn < 100; turn++) {
    const bytes = Buffer.from(`${blockOf(turn).join('\n')}\n`);
    blocks.push(await screeners[Number(turn % 10 === 9)].screen(bytes, ring.place(bytes)));
    const kept = blocks.filter(({ rows, index }, number) => {
      const at = (turn * 7) % texts.length;
      const line = index.lineAt(rows[at * Column.Width + Column.Root]);
      for (const [path, part] of line ? walk(parseJson(blockOf(number)[at])) : [])
        assert.deepEqual(line.value(line.find(path)), part);
      return line;
    });
    if (turn > 90) assert.ok(kept.length > 5 && !kept.includes(blocks[0]), `${kept.length} at ${turn}`);
  }
});

const WRITES = [[], ['/w'], ['/a/w', '/b'], ['/*/w'], ['/a/*'], ['/a/0'], ['/*'], ['']];
const CARRIES = [[], [], [], [{ from: ['a'], to: ['w'] }]];
const EDITS = [
  (value) => value,
  (value, other) => ({ ...value, w: other }),
  (value, other) => ({ ...value, b: other }),
  (value, other) => ({ ...value, a: { ...(value.a?.constructor === Object && value.a), w: other } }),
  (value, other) => ({ ...value, a: Array.isArray(value.a) ? value.a.map(() => other) : [] }),
  ({ w: _, ...rest }) => rest,
  (value) => ({ ...value, w: new ExactNumber('12.0') }),
  (value) => ({ ...value, w: value.a ?? null }),
];

test('an output that is cleared without parsing passes every check, and is found by its fingerprint', () => {
  const answer = fc.tuple(
    text,
    fc.constantFrom(...EDITS),
    anyText,
    fc.oneof(fc.constant([]), fc.subarray(RESPELLINGS)),
    spoil,
    fc.nat(4),
  );
  const pairs = some(answer, 250).map(([sent, edit, other, steps, edits, dice]) => {
    const written = edit === EDITS[0] ? sent : stringifyJson(edit(parseJson(sent), parseJson(other)));
    const received = spoilt(respelt(written, steps), dice === 0 ? edits : []);
    return [sent, received].map((each) => messageFromBytes(Buffer.from(each)));
  });
  let [cleared, loosened] = [0, 0];
  const property = (input, more, isExtended, writes, carries, isIdle, id, isLoose) => {
    const output = isExtended ? { allOf: [structuredClone(input), more] } : input;
    const contract = {
      ...CONTRACT,
      input,
      output,
      writes: writes.map(parsePointer),
      carries,
      when: !isIdle,
      id,
    };
    const quick = new QuickJudge(contract);
    for (const line of isLoose && loosened++ < 4 ? LOOSENING : []) {
      quick.turnTo(line);
      quick.comesFrom({ bytes: Buffer.from('{}'), flags: 0 });
    }
    for (const [sent, received] of pairs.filter(([{ value }]) => accepts(input, value))) {
      const [candidate, shown] = [
        {
          bytes: sent.bytes,
          flags: isIdle ? FLAGS.idle : 0,
          block: isLoose ? { lineAt: () => LOOSE.read(sent.bytes) } : undefined,
        },
        `${sent.bytes} ${received.bytes}`,
      ];
      quick.turnTo(received.bytes);
      if (!quick.comesFrom(candidate)) continue;
      assert.notEqual(received.value, undefined, shown);
      assert.deepEqual(damageDone(contract, sent.value, received.value), [], shown);
      assert.equal(quick.isWritten, !same(sent.value, received.value), shown);
      if (quick.conforms()) {
        cleared++;
        for (const check of [checkConforms, checkSpelling, checkIntegersKept])
          assert.deepEqual(check(received, [sent], contract), [], shown);
      }
      assert.ok(quick.mayComeFrom(candidate), shown);
    }
  };
  const settings = [
    fc.constantFrom(...WRITES),
    fc.constantFrom(...CARRIES),
    fc.nat(5).map((dice) => dice === 5),
    fc.constantFrom(undefined, [['a']], [['b'], ['é']]),
    fc.boolean(),
  ];
  fc.assert(fc.property(anySchema, anySchema, fc.boolean(), ...settings, property), seeded(120));
  assert.ok(cleared > 2000, String(cleared));
});

test('other spaces, escapes and key orders, and written fields, need no parsing', () => {
  const quick = new QuickJudge({ ...CONTRACT, writes: [['new', 'field']] });
  const property = (raw, steps) => {
    const sent = stringifyJson(parseJson(raw));
    quick.turnTo(
      Buffer.from(respelt(stringifyJson({ ...parseJson(sent), new: { field: ['😀', 1.5] } }), steps)),
    );
    assert.ok(quick.comesFrom({ bytes: Buffer.from(sent), flags: 0 }) && quick.conforms());
  };
  fc.assert(fc.property(text, fc.subarray(RESPELLINGS), property), seeded(1000));
});

const FIELDS = [
  'input.a',
  'input.b',
  'output.a',
  'output.w',
  'input["a"]',
  'input.a[0]',
  'input.a.b',
  'outputs[0].b',
];
const { condition } = fc.letrec((tie) => {
  const of = (spell, ...parts) => fc.tuple(...parts).map((each) => `(${spell(...each)})`);
  const among = (words) => fc.constantFrom(...words.split(' '));
  const [term, test] = [tie('term'), tie('condition')];
  return {
    term: fc.oneof(
      { maxDepth: 2 },
      {
        weight: 8,
        arbitrary: fc.oneof(fc.constantFrom(...FIELDS), among('0 1 2 12 1.0 2.5 "a" "" null true')),
      },
      of((a, sign, b) => `${a} ${sign} ${b}`, term, among('+ - * / %'), term),
      of((name, a) => `${name}(${a})`, among('size string double math.abs -'), term),
      of((a, b) => `[${a}, ${b}]`, term, term),
      of((a, b, c) => `${a} ? ${b} : ${c}`, test, term, term),
      of((a, b) => `${a}.map(x, [x, ${b}])[0][1]`, term, term),
      of((a) => `{"a": 1, "ab": 2}[${a}]`, term),
      of((a) => `{"a": ${a}}.a`, term),
    ),
    condition: fc.oneof(
      { maxDepth: 2 },
      {
        weight: 5,
        arbitrary: of((a, sign, b) => `${a} ${sign} ${b}`, term, among('== != < <= > >= in'), term),
      },
      of((a) => `has(${a}.b)`, among('input output input.a output.w')),
      of((a) => `!${a}`, test),
      of((a, sign, b) => `${a} ${sign} ${b}`, test, among('&& ||'), test),
      of((a, name, b) => `${a}.${name}(${b})`, term, among('startsWith endsWith contains'), term),
      of((a, name, b) => `${a}.${name}(x, x != ${b})`, term, among('all exists exists_one'), term),
      of((a, b) => `size(${a}.filter(x, [1].exists(y, x > ${b}))) < 2`, term, term),
    ),
  };
});

test('a rule that is true of indexed lines is true for the CEL library', () => {
  const message = fc.tuple(anyText, scalar, anyText).map(([a, b, w]) => `{"a":${a},"b":${b},"w":${w}}`);
  const messages = some(message, 41).map((each) => {
    return { line: new LineIndexer().read(Buffer.from(each)), ...messageFromBytes(Buffer.from(each)) };
  });
  const counts = { quickly: 0, byLibrary: 0 };
  const property = (rule, input) => {
    const contract = { ...CONTRACT, input, rules: [compileRule('it', `has(output.a) && ${rule}`)] };
    const holds = ruleTest(contract);
    for (const [at, output] of messages.slice(1).entries()) {
      const [[, finding]] = testRules(contract, { input: messages[at], outputs: [output], isComplete: true });
      const isCleared = holds(at % 2 ? messages[at].line : LOOSE.read(messages[at].bytes), output.line, [
        output.line.root,
      ]);
      assert.ok(!isCleared || !finding, `${messages[at].bytes} ${output.bytes}`);
      counts.quickly += Number(isCleared);
      counts.byLibrary += Number(!finding);
    }
  };
  const schema = fc.constantFrom(true, {
    additionalProperties: { type: ['number'], items: { type: ['number'] } },
  });
  fc.assert(fc.property(condition, schema, property), seeded(120));
  assert.ok(counts.quickly > 400 && counts.quickly > 0.8 * counts.byLibrary, JSON.stringify(counts));
});

test('lines are the same however they are cut, though the chunk is written over', () => {
  const property = (pieces) => {
    const whole = pieces
      .join('')
      .split('\n')
      .filter((line) => line.trim())
      .map((line) => line.replace(/\r$/, ''));
    const [lender, keeper, chunk] = [new LineSplitter(), new LineSplitter(), Buffer.alloc(64)];
    const lent = [];
    for (const piece of pieces)
      lender.lend(chunk.subarray(0, chunk.write(piece)), (line) => lent.push(String(line)));
    assert.deepEqual([...lent, ...lender.flush().map(String)], whole);
    assert.deepEqual(
      [...pieces.flatMap((piece) => keeper.push(Buffer.from(piece))), ...keeper.flush()].map(String),
      whole,
    );
  };
  fc.assert(
    fc.property(fc.array(fc.string({ unit: fc.constantFrom(...'abc \r\n') })), property),
    seeded(1000),
  );
});

test('long numbers that JSON.parse is trusted with come out as the reader has them', () => {
  const property = (line, edits) => {
    const spoiltLine = spoilt(line, edits);
    let documents = [];
    try {
      documents = parseJsonDocuments(spoiltLine);
    } catch {}
    assert.deepEqual(tryParseJson(spoiltLine), documents.length === 1 ? documents[0].value : undefined);
  };
  fc.assert(fc.property(text, spoil, property), seeded(4000));
});
