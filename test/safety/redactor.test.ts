import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { parsePointer } from '../../src/core/json/pointer.ts';
import { messageFromValue } from '../../src/core/message.ts';
import { PersonalData } from '../../src/core/redact/personal-data.ts';
import { Redactor } from '../../src/core/redact/redactor.ts';
import { isTelling, withoutCredentials } from '../../src/io/transports/credentials.ts';
import {
  commandShownAs,
  keepSecretsAmong,
  showCommand,
  withoutSecrets,
} from '../../src/io/transports/secrets.ts';

function knowing(values, generated = []) {
  const data = new PersonalData([parsePointer('/who')]);
  for (const who of generated) data.noteGiven({ ...messageFromValue({ who }), generated: true });
  for (const who of values) data.noteGiven(messageFromValue({ who }, 'traffic:1'));
  return new Redactor(data);
}

test('a stand-in keeps the type and the form, and nothing outside the place changes', () => {
  for (const [real, standIn] of [
    ['"ann@b.example"', '"xxx@x.xxxxxxx"'],
    ['"2024-03-09T23:59:07.250Z"', '"1111-11-11T11:11:11.111Z"'],
    ['"9b2f5c0e-7d4a-4e63-8f10-5a6b7c8d9e0f"', '"1a1a1a1a-1a1a-1a11-1a11-1a1a1a1a1a1a"'],
    ['"Łódź 東京 🎉\\n"', '"Ééxé 字字 😀\\n"'],
    ['9007199254740993', '1111111111111111'],
    ['-0.25', '-0.11'],
    ['{"sick":true,"kids":["Al",null,7]}', '{"sick":false,"kids":["Xx",null,1]}'],
  ])
    assert.equal(knowing([]).json(`{"n":42,"ok":true,"who":${real}}`), `{"n":42,"ok":true,"who":${standIn}}`);
  assert.equal(knowing(['someone']).json('{ "n" : 1.0 }'), '{ "n" : 1.0 }');
});

test('equal values stay equal, and different ones different', () => {
  assert.equal(knowing([]).json('{"who":["ann","bob","ann"]}'), '{"who":["xxx","xxy","xxx"]}');
});

test('a generated value is shown, unless it is someone’s too', () => {
  assert.equal(knowing(['Ann'], ['NaN', 'Ann']).json('{"who":["NaN","Ann"]}'), '{"who":["NaN","Xxx"]}');
  assert.equal(knowing(['Ann'], ['Ann &amp; co']).json('{"who":["&amp;","nn"]}'), '{"who":["&amp;","xx"]}');
});

test('in text that does not parse, an unknown value is found by its name', () => {
  for (const [text, shown] of [
    ['{"id":7,"who":"Al","n":', '{"id":7,"who":"Xx","n":'],
    ['{"id":7,"who": "unfinis', '{"id":7,"who": "xxxxxxx'],
    ['bad: "{\\"who\\":\\"Al\\",\\"n\\":5}"', 'bad: "{\\"who\\":\\"Xx\\",\\"n\\":5}"'],
    ["{'who': 42, 'n': 5}", "{'who': 11, 'n': 5}"],
    ['<m who="Al"><who>Al</who><n>5</n>', '<m who="Xx"><who>Xx</who><n>5</n>'],
  ])
    assert.equal(knowing([]).text(text), shown);
  assert.equal(knowing(['someone']).json('{"x":"someone","x":1}'), '{"x":1}');
  assert.equal(knowing(['someone']).line('\xff someone'), '\xff xxxxxxx');
});

test('what is shown of a copy depends on the form of the value alone, however it is spelt', () => {
  const ascii = (text) =>
    text.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const spellings = [
    (text) => text.toUpperCase(),
    (text) => ascii(JSON.stringify(text)),
    (text) => JSON.stringify(ascii(JSON.stringify(text))),
    (text) => String(new URLSearchParams({ q: text })),
    (text) => text.replace(/["&<]/g, (each) => `&#${each.charCodeAt(0)};`),
    (text) => `${[...text].slice(0, 5).join('')}…`,
  ];
  const PAIRS = ['gk', 'hm', 'GK', '47', '58', 'żł', '東京', '  ', '""', '@@', '//', '&&', '<<', '\n\n'].map(
    (pair) => [...pair],
  );
  const tails = fc.array(fc.constantFrom(...PAIRS), { maxLength: 30 });
  fc.assert(
    fc.property(tails, fc.constantFrom(...spellings), (tail, spell) => {
      const [one, other] = [0, 1].map(
        (side) => ['gh4', 'km7'][side] + tail.map((pair) => pair[side]).join(''),
      );
      const shown = (value) => knowing([value]).text(`(${spell(value)})`);
      assert.equal(shown(one), shown(other));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('credentials are known by their shape, and ordinary text is left alone', () => {
  for (const text of [
    'amqp://app:§@127.0.0.1/',
    'GET /a?n=1&access_token=§&m=2',
    'Authorization: Bearer §',
    '{"authorization":"Basic §","x-api-key":"§","accept":"text/plain"}',
    "curl -H 'Cookie: §' -v",
    "PGPASSWORD=§ run --client-secret § --password '§' --verbose",
  ]) {
    const secret = text.includes('Cookie') ? 'sid=abc; other=def' : 'hunter2';
    assert.equal(withoutCredentials(text.replaceAll('§', secret)), text.replaceAll('§', '***'));
  }
  assert.equal(withoutCredentials("run --password 'two words'"), "run --password '***'");
  for (const text of [
    'http://127.0.0.1:80/a@b',
    '/a?key=7',
    'run --token "$TOKEN" TOKEN=$T',
    'Unexpected token } in JSON',
  ])
    assert.equal(withoutCredentials(text), text);
  const names =
    'GITHUB_TOKEN AWS_SECRET_ACCESS_KEY STRIPE_KEY DB_PASS x-api-key PWD OLDPWD SSH_AUTH_SOCK PARTITION_KEY TOKEN_FILE';
  assert.deepEqual(names.split(' ').filter(isTelling), names.split(' ').slice(0, 5));
});

test('a secret goes whole: cut short, within another, or as the password of a header', () => {
  const basic = `Basic ${Buffer.from('me:sandpiper').toString('base64')}`;
  keepSecretsAmong({
    A_TOKEN: 'plover-1',
    B_TOKEN: 'plover-1-longer',
    authorization: basic,
    USE_TOKEN: 'true',
  });
  assert.equal(withoutSecrets('plover-1-longer sandpiper true sandp…'), '*** *** true ***…');
});

test('commands that differ only in a secret stay apart', () => {
  const commands = ['run --token first-one', 'run --token second-one'];
  const shown = commands.map(showCommand);
  assert.doesNotMatch(shown.join(), /one/);
  assert.deepEqual(shown.map(commandShownAs), commands);
});
