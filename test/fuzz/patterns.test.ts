// Our readings of regular expressions, against V8's.
import assert from 'node:assert/strict';
import { isIPv6 } from 'node:net';
import { test } from 'node:test';
import fc from 'fast-check';
import { FORMAT_CHECKS } from '../../src/contract/schema/formats.ts';
import { newAutomaton } from '../../src/contract/schema/patterns/automaton.ts';
import { trustedLength } from '../../src/contract/schema/patterns/backtracking.ts';
import { withTimeLimit } from '../../src/contract/schema/patterns/matcher.ts';
import { compilePattern } from '../../src/contract/schema/patterns/pattern.ts';
import { patternLengths, textOfPattern } from '../../src/generate/values/pattern-text.ts';
import { randomOf } from '../../src/generate/values/random.ts';
import { joined, seeded, unlessRefused } from '../support/fuzz.ts';

const PLAIN = ['a', 'a', 'b', '-', 'é', '.', '[ab]', '[^a]', '\\d', '\\w', '\\s', '\\S', '\\.', '[a-c1]'];
const ODD = ['^', '$', '😀', '\\:', '[]', '[^]', '\\p{L}', '\\n', '\\u{61}', '{', '\\cJ', '[\\b]', '\\z'];
const COUNTS = ['', '', '', '*', '+', '?', '{2}', '{0,2}', '{1,}', '+?', '{0}'];

function patterns(atoms, groups = ['(', '(?:']) {
  const { choice } = fc.letrec((tie) => ({
    atom: fc.oneof(
      { maxDepth: 2 },
      { weight: 2, arbitrary: fc.constantFrom(...atoms) },
      fc.tuple(fc.constantFrom(...groups), tie('choice')).map(([open, inner]) => `${open}${inner})`),
    ),
    row: fc
      .array(fc.tuple(tie('atom'), fc.constantFrom(...COUNTS)), { maxLength: 3 })
      .map((parts) =>
        parts
          .map(([atom, count]) => (/^(\^|\$|\\b|\{|\(\?<?[=!].*)$/.test(atom) ? atom : atom + count))
          .join(''),
      ),
    choice: fc.array(tie('row'), { minLength: 1, maxLength: 2 }).map((rows) => rows.join('|')),
  }));
  return fc
    .tuple(choice, fc.constantFrom('^(?:%)$', '^(?:%)$', '%'))
    .map(([inner, frame]) => frame.split('%').join(inner))
    .filter((source) => unlessRefused(SyntaxError, () => compilePattern(source)));
}

const texts = fc.array(
  joined(['a', 'a', 'b', '1', '-', '.', ' ', ':', '\n', 'é', '😀', '\ud83d', '\\', 'c'], 5),
  { minLength: 12, maxLength: 12 },
);

test('the automaton matches what V8 matches', () => {
  const agrees = fc.property(patterns([...PLAIN, ...ODD]), texts, (source, samples) => {
    const pattern = compilePattern(source);
    const automaton = newAutomaton(pattern);
    fc.pre(automaton !== undefined);
    for (const text of samples) {
      const end = [...text].reduce(
        (at, character) => (at.isFinal ? at : at.after(character)),
        automaton.start,
      );
      assert.equal(end.matches, pattern.test(text), JSON.stringify(text));
    }
  });
  fc.assert(agrees, seeded(400));
});

test('a text that is written for a pattern matches it, and has a length that it allows', () => {
  const matches = fc.property(
    patterns(PLAIN),
    fc.nat(8),
    fc.nat(),
    fc.boolean(),
    (inner, length, seed, isWild) => {
      const source = `^(?:${inner})$`;
      const text = textOfPattern(source, randomOf(seed), length, isWild);
      const [least, most] = patternLengths(source);
      const { start } = newAutomaton(compilePattern(source));
      assert.ok([...text].reduce((at, character) => at.after(character), start).matches, text);
      assert.ok(text.length >= least && text.length <= most, text);
    },
  );
  fc.assert(matches, seeded(300));
});

test('V8 ends on the texts that it is trusted with', () => {
  const any = patterns([...PLAIN, '^', '$', '\\b'], ['(', '(', '(?:', '(?=', '(?!', '(?<=']);
  const ends = fc.property(any, (source) => {
    const pattern = compilePattern(source);
    const length = trustedLength(pattern);
    // The clock only bounds the wait: a wrong estimate is wrong by hours.
    const run = withTimeLimit(
      (text) => pattern.test(text),
      () => assert.fail(`at ${length} characters`),
      30_000,
    );
    for (const unit of length > 0 ? ['a', 'ab', '1', ' ', 'a-'] : [])
      run(`${unit.repeat((length - 2) / unit.length)}\n!`);
  });
  fc.assert(ends, seeded(120));
});

test('a pattern that JavaScript takes keeps its meaning', () => {
  const legal = patterns([
    ...PLAIN,
    ...ODD,
    '[\\w-]',
    '[\\-\\]]',
    '[[]',
    '\\0',
    '\\x2d',
    '\\ud83d\\ude00',
  ]).filter((source) => unlessRefused(SyntaxError, () => new RegExp(source, 'u')));
  const agrees = fc.property(legal, texts, (source, samples) => {
    for (const text of samples)
      assert.equal(compilePattern(source).test(text), new RegExp(source, 'u').test(text), text);
  });
  fc.assert(agrees, seeded(300));
});

test('(?is) means what the flags i and s mean', () => {
  const agrees = fc.property(
    patterns([...PLAIN, 'É', '[^A-]', '[^^a]', '\\x41']),
    texts,
    (source, samples) => {
      for (const text of samples.flatMap((each) => [each, each.toUpperCase()]))
        assert.equal(compilePattern(`(?is)${source}`).test(text), new RegExp(source, 'isu').test(text), text);
    },
  );
  fc.assert(agrees, seeded(200));
});

test('the grammars of IPv6 and of dates agree with Node', () => {
  const address = joined(['1:', '1:', 'ab:0:', ':', '::', 'fffff', 'f', '1.2.3.4', '01.2.3.4'], 9);
  fc.assert(
    fc.property(address, (text) => FORMAT_CHECKS.ipv6(text) === isIPv6(text)),
    seeded(3000),
  );
  for (let year = 0; year < 10_000; year++) {
    const day = `${String(year).padStart(4, '0')}-02-29`;
    assert.equal(FORMAT_CHECKS.date(day), new Date(day).toISOString().startsWith(day), day);
  }
});
