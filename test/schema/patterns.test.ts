import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadSchemaValue } from '../../src/contract/schema/load.ts';
import { accepts } from '../../src/contract/schema/validator.ts';
import { textOfPattern } from '../../src/generate/values/pattern-text.ts';
import { randomOf } from '../../src/generate/values/random.ts';
import { shapeOf } from '../../src/generate/values/shape.ts';
import { makeText } from '../../src/generate/values/text.ts';
import { inclusionOf } from '../../src/tools/diff/schemas/inclusion.ts';

const load = (schema) => loadSchemaValue(schema, { file: 's.json', line: 1 });
const r = String.raw;

/** A pattern, a text that it matches in its own dialect, and texts that it does not. */
const TRANSLATED = [
  [r`\A[a-z]+\z`, 'abc', 'Aabcz'],
  [r`\A\d+\Z`, '12', 'A12Z'],
  ['^[[:alpha:]_][[:^space:]]$', 'a%', '1a', 'a '],
  [r`^\p{Alnum}+\P{XDigit}$`, 'a1z', 'a-z', 'a1f'],
  [r`^[\p{L}\_]+$`, 'é_a', 'p{L}'],
  [r`^\pL\p{IsGreek}\p{^Lu}$`, 'aβc', 'abc', 'aβC'],
  [r`^\Qa.b\E[\Q^-]\E]$`, 'a.b-', 'axb-', 'a.bc'],
  ['(?i)^ab[^c-]$', 'AbD', 'abC'],
  ['^a(?i:b)c(?s:.)$', 'aBc\n', 'aBC\n'],
  ['^(?i:a(?-mix:b))$', 'Ab', 'AB'],
  ['(?m:^b$)', 'a\nb', 'ab'],
  ['^(?P<n>[ab])(?#again)(?P=n)$', 'aa', 'ab'],
  ['^a{,2}$', 'aa', 'a{,2}'],
  ['^[^]a]+[]b]$', 'c]', 'a]', ']]'],
  [r`^\x{e9}\e\012\R$`, 'é\x1b\n\r\n', 'ée\nR'],
  [r`^\:.{x}[\w-.]$`, ':😀{x}-', ':😀{x},'],
  [r`^\[[^[]+]$`, '[a]', '[[]'],
];

for (const [pattern, match, ...others] of TRANSLATED) {
  test(`/${pattern}/ keeps its meaning`, () => {
    const [text, keys] = [load({ pattern }), load({ patternProperties: { [pattern]: false } })];
    const texts = [match, ...others];
    assert.deepEqual(
      texts.filter((each) => accepts(text, each)),
      [match],
    );
    assert.deepEqual(
      texts.filter((each) => accepts(keys, { [each]: 1 })),
      others,
    );
    assert.ok(accepts(text, textOfPattern(pattern, randomOf(1), 3)));
  });
}

test('what has no translation is refused by name', () => {
  const refusals = [
    [r`\h+`, r`\h is about hex digits in Ruby`],
    [r`\Ga`, r`\G is an escape that JavaScript lacks`],
    ['a++', '++ is a possessive quantifier'],
    ['(?>a)', '(?> is an atomic group'],
    ['(a(?R))', '(?R) is a recursion'],
    ['(?x) a', '(?x) is an inline flag'],
    ['(?m)a.b', '(?m) is a flag that changes "." in Ruby'],
    [r`(?i)(a)\1`, r`\1 is a back-reference under (?i)`],
    ['[a-z&&[^b]]', '&& is an intersection'],
    ['[a-c[x-z]]', 'is a class within a class'],
    ['[:digit:]+', 'as in [[:digit:]]'],
    ['[[:letter:]]', '[:letter:] is no known POSIX class'],
    [r`\p{InGreek}`, r`\p{InGreek} is no Unicode property`],
    ['[a', 'Unterminated character class'],
  ];
  for (const [pattern, words] of refusals)
    assert.throws(
      () => load({ pattern }),
      ({ name, message }) => name === 'SetupError' && message.includes(words),
      pattern,
    );
});

test('diff compares what patterns mean', () => {
  const verdict = (...patterns) =>
    inclusionOf(...patterns.map((pattern) => load({ type: 'string', pattern }))).verdict;
  assert.equal(verdict('^[0-9]+$', r`\A[[:alnum:]]+\z`), 'compatible');
  assert.equal(verdict('(?i)^a$', '^a$'), 'breaking');
});

test('the repetitions of a long pattern grow, and its alternatives vary', () => {
  const shape = shapeOf({
    type: ['string'],
    pattern: '^[0-9]{4}-[0-9]{2}-[0-9]{2} (GET|DELETE) /[a-z]* HTTP$',
  });
  const texts = Array.from({ length: 20 }, (_, seed) => makeText(shape, randomOf(seed)));
  for (const part of [/GET \/[a-z]/, /DELETE \/[a-z]/])
    assert.ok(
      texts.some((text) => part.test(text)),
      String(texts),
    );
});
