import assert from 'node:assert/strict';
import { test } from 'node:test';
import { dialects, generateMessages } from '@cucumber/gherkin';
import { IdGenerator } from '@cucumber/messages';
import { planRun } from '../../src/gherkin/features/plan.ts';
import { ScenarioFilter } from '../../src/gherkin/features/scenario-filter.ts';

const isStep = (text) => /^(it starts|it gets \d+|it gets ".*"|it gets:)$/.test(text);

/** In `text`, " / " stands for a line end. */
function plan(text, { lines = [], names = [], tags = [] } = {}) {
  const envelopes = generateMessages(
    text.replaceAll(' / ', '\n'),
    'a.feature',
    'text/x.cucumber.gherkin+plain',
    {
      includeSource: true,
      includeGherkinDocument: true,
      includePickles: true,
      newId: IdGenerator.incrementing(),
    },
  );
  assert.equal(
    envelopes.find(({ parseError }) => parseError),
    undefined,
  );
  return planRun(envelopes, new ScenarioFilter([{ file: 'a.feature', lines }], names, tags), isStep);
}

const SOUND = 'Scenario: ok / Given it starts';
const outline = (steps, table = '| id | / | 1 |') =>
  `Feature: f / Scenario Outline: o / ${steps} / Examples: / ${table}`;
const sending = (text, table) => outline(`Given it gets: / """ / ${text} / """`, table);

for (const [text, line, why] of [
  ['# Feature: f', 1, /has no feature/],
  ['Feature: f / Some prose.', 1, /"Feature: f" has no scenarios/],
  [`Feature: f / ${SOUND} / Rule: r`, 4, /"Rule: r" has no scenarios/],
  ['Feature: f / Background: / Given it starts / Scenario: todo', 4, /"Scenario: todo" has no steps/],
  ['Feature: f / Scenario: s / given an unknown step', 3, /exactly "Given "/],
  [
    'Feature: f / Scenario: s / Prose. / # a comment /  / when it starts / Then it gets 1',
    6,
    /exactly "When "/,
  ],
  ['Feature: f / Scenario: s / Gvien it starts / Then it gets 1', 3, /exactly "Given "/],
  ['Feature: f / Scenario: s / Given: it starts / Then it gets 1', 3, /exactly "Given "/],
  ['Feature: f / Scenario: s / Given\u00a0it starts / Then it gets 1', 3, /no-break space/],
  ['Feature: f / Scenario: s / and it starts / Then it gets 1', 3, /exactly "And "/],
  [`Feature: f / Background: / GIVEN it starts / ${SOUND}`, 3, /exactly "Given "/],
  [`Feature: f / Scenario : s / Given an unknown step / ${SOUND}`, 2, /exactly "Scenario:"/],
  [`Feature: f / background: / Given it starts / ${SOUND}`, 2, /exactly "Background:"/],
  [`Feature: f / Scenario with no colon / Given it starts / ${SOUND}`, 3, /Put it under .*"Scenario:"/],
  ['# language: fr / Fonctionnalité: f / Scénario : s / Soit it starts', 3, /exactly "Scénario:"/],
  ['# language: de / Funktion: f / Szenario: s / Given it starts / Dann it gets 1', 4, /no keyword .* "de"/],
  [outline('given it gets <id> / Then it starts'), 3, /exactly "Given "/],
  [outline('Given it gets <id>', '| id |'), 4, /"Examples:" has no rows/],
  [`${outline('Given it gets <id>')} / Examples: more`, 7, /"Examples: more" has no rows/],
  ['Feature: f / Scenario Outline: o / Given it gets "<id>"', 3, /Add "Examples:"/],
  [outline('Given it gets <id> / And it gets "<lang>"'), 4, /<lang> is no column/],
  [outline('Given it gets: / | <id> | / | <ID> |'), 5, /Did you mean "id"/],
  [sending('{"text": "hello <nmae>"}', '| name | / | a |'), 5, /Did you mean "name"/],
  [sending('{"id": <number>}'), 5, /<number> is no column/],
  [sending('<order><idd></order>'), 5, /<idd> is no column/],
  [
    `${sending('a <id> b <to>', '| id | to | / | 1 | 2 |')} / Examples: / | id | / | 1 |`,
    5,
    /<to> is no column/,
  ],
]) {
  test(`refused: ${text}`, () => {
    const { errors } = plan(text);
    assert.equal(errors.length, 1, errors.join('\n'));
    assert.match(errors[0], new RegExp(`^a.feature:${line}: `));
    assert.match(errors[0], why);
  });
}

for (const text of [
  `Feature: f / Given a post, links are found / When it fails, it says so / * it starts / ${SOUND}`,
  `Feature: f / background: we had an outage / example: a post / When one comes, it is kept. / ${SOUND}`,
  'Feature: f / Scenario: s / when the service is down we retry / and it starts / Given it starts',
  `Feature: f / Background: / ${SOUND}`,
  'Feature: f / Scenario: s / Given it gets "<id>"',
  sending('<ids><item><id></item><empty/><a href="x">y</a></ids>'),
  sending(
    '{"id": <id>, "html": "<br>", "to": "Ann <ann@example.com>", "type": "List<String>"}',
    '| id | why | / | 1 | a |',
  ),
  outline('Given it gets: / | <id> | <item> |'),
]) {
  test(`accepted: ${text}`, () => assert.deepEqual(plan(text).errors, []));
}

test('a lost step is found in every language', () => {
  for (const [language, { feature, scenario, given, then }] of Object.entries(dialects)) {
    const written = (keyword) =>
      `# language: ${language} / ${feature[0]}: f / ${scenario[0]}: s / ${keyword}it starts / ${then.at(-1)}it gets 1`;
    const keyword = given.at(-1);
    assert.deepEqual(plan(written(keyword)).errors, [], language);
    if (keyword.toLowerCase() !== keyword)
      assert.match(plan(written(keyword.toLowerCase())).errors[0] ?? '', /^a.feature:4: /, language);
  }
});

test('only what is selected is held to this, and a selection must select something', () => {
  const text = `${outline('Given it gets <id>')} / @wip / Examples: / @wip / Scenario: todo / @fast / ${SOUND}`;
  const tags = ['not @wip'];
  assert.deepEqual(plan(text, { tags }), { selection: ['a.feature:12', 'a.feature:6'], errors: [] });
  assert.deepEqual(plan(text, { lines: [6] }), { selection: ['a.feature:6'], errors: [] });
  assert.equal(plan(text, { tags: ['@wip'] }).errors.length, 2);
  for (const [filter, why] of [
    [{ lines: [12, 13] }, /^a.feature:13: no scenario starts on this line\n.*such as 12/],
    [{ names: ['ok', 'ko'] }, /^No scenario was found for --name ko/],
    [{ tags: ['@fsat'] }, /^No scenario was found for --tags \(@fsat\)\n.*@fast/],
    [{ names: ['ok'], lines: [6] }, /^No scenario was found to run/],
  ])
    assert.match(plan(text, filter).errors.join(), why);
  assert.throws(() => plan(text, { tags: ['@a and'] }), /--tags @a and cannot be read/);
});
