import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { patternOf, sentencesOf } from '../../src/gherkin/sentences.ts';
import { nearestStep } from '../../src/report/gherkin/nearest-step.ts';
import { asWritten, DEFINITIONS, resolveStep, VOCABULARY } from '../../steps/vocabulary.ts';

const PATTERNS = DEFINITIONS.map(({ sentences }) => patternOf(sentences));
const SENTENCES = Object.values(VOCABULARY).flat();

function traitsOf(text) {
  const { definition, parameters } = resolveStep(text);
  return Object.fromEntries(Object.entries(definition.traits(...parameters)).filter(([, value]) => value));
}

test('each step of release 0.1 and of today is one sentence of one definition', () => {
  const released = readFileSync(new URL('released-steps.txt', import.meta.url), 'utf8')
    .trim()
    .split('\n');
  const current = SENTENCES.map(({ keyword, example }) => `${keyword} ${example.split('\n')[0]}`);
  for (const line of [...released, ...current]) {
    const [keyword, text] = line.split(/ (.*)/);
    assert.equal(PATTERNS.filter((pattern) => pattern.test(text)).length, 1, line);
    assert.equal(SENTENCES.filter(({ read }) => read(text)).length, 1, line);
    const { definition } = resolveStep(text);
    assert.deepEqual([definition.keyword, definition.takesArgument], [keyword, text.endsWith(':')], line);
  }
});

test('a phrase takes only its own wordings, so steps that merely look like ours are left to the user', () => {
  for (const text of [
    'the stage is deployed',
    'the "a" service is up',
    'copy 2 is cut off from its broker',
    'downstream receives a parcel',
    'the user is killed',
    'no message is lost today',
  ])
    assert.ok(!PATTERNS.some((pattern) => pattern.test(text)), text);
});

test('a template gives an expression, an example and arguments for each wording', () => {
  const who = [
    ['we', () => 'us'],
    ['{int=1} of {string=a/b} is/are', (count, name) => `${name}×${count}`],
  ];
  const sentences = sentencesOf('{who} {int=2} step(s) from {word=home}', { who });
  assert.deepEqual(
    sentences.map(({ expression, example }) => [expression, example]),
    [
      ['we {int} step(s) from {word}', 'we 2 steps from home'],
      ['{int} of {string} is/are {int} step(s) from {word}', '1 of "a/b" is 2 steps from home'],
    ],
  );
  const text = String.raw`3 of "(\"x\")" are 1 step from here`;
  assert.deepEqual(sentences[1].read(text), ['("x")×3', 1, 'here']);
  assert.deepEqual([...patternOf(sentences).exec(text)], [text]);
});

test('traits follow from the definition and its arguments, not from words in the text', () => {
  assert.deepEqual(traitsOf('the "a" stage is cut off from its broker'), { acts: true, cutsBroker: true });
  assert.deepEqual(traitsOf('the stage is reconnected to its broker'), { acts: true });
  assert.deepEqual(traitsOf("the 'a' service always fails"), { acts: true });
  assert.deepEqual(traitsOf('the "a" service was called 0 times with "GET /b"'), { countedRoute: 'GET /b' });
  assert.deepEqual(traitsOf('the log mentions "error store holds"'), { needsNoInput: true });
  assert.deepEqual(traitsOf('the stage exits with status 0'), { needsNoInput: true });
  assert.equal(traitsOf('the stage exits with status 3').expectsFailingExit, true);
});

test('a law asked for by name has the traits of its own sentence', () => {
  const errorStore = { law: 'error-store', expectsBadInput: true };
  assert.deepEqual(traitsOf('it keeps the "error-store" law'), errorStore);
  assert.deepEqual(traitsOf('bad lines are handled as the contract says'), errorStore);
  assert.deepEqual(traitsOf('it keeps the "fits" law'), { law: 'fits' });
  assert.deepEqual(traitsOf('the contracts fit together'), { law: 'fits' });
});

test("the nearest step is a sentence of ours or the user's step, never our pattern", () => {
  const expressions = asWritten([...PATTERNS.map(String), 'the moon is full']);
  assert.equal(expressions.length, SENTENCES.length + 1);
  assert.equal(nearestStep('copy 3 is kiled', expressions), 'copy 3 is killed');
  assert.equal(nearestStep('the moon is ful', expressions), 'the moon is full');
});
