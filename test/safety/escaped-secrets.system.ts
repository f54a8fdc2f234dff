import assert from 'node:assert/strict';
import { test } from 'node:test';
import { messageFromValue } from '../../src/core/message.ts';
import { PersonalData } from '../../src/core/redact/personal-data.ts';
import { Redactor } from '../../src/core/redact/redactor.ts';
import { withoutCredentials } from '../../src/io/transports/credentials.ts';
import { keepSecret, withoutKnownSecrets } from '../../src/io/transports/secrets.ts';

const hex = (code, width) => code.toString(16).padStart(width, '0');
const nonAscii = (spell) => (text) => text.replace(/[^ -~]/gu, (each) => spell(each.codePointAt(0), each));
const bytes = (spell) => nonAscii((_, each) => [...Buffer.from(each)].map(spell).join(''));
const inJson = (text) => JSON.stringify(text).slice(1, -1);
const asciiJson = (text) => inJson(text).replace(/[^ -~]/g, (unit) => `\\u${hex(unit.charCodeAt(0), 4)}`);
const ESCAPINGS = {
  asciiJson,
  doubleJson: (text) => inJson(asciiJson(text)),
  python: (text) =>
    nonAscii((code) =>
      code < 256 ? `\\x${hex(code, 2)}` : code < 65536 ? `\\u${hex(code, 4)}` : `\\U${hex(code, 8)}`,
    )(inJson(text)),
  rust: nonAscii((code) => `\\u{${hex(code, 1)}}`),
  hexBytes: bytes((byte) => `\\x${hex(byte, 2)}`),
  octal: bytes((byte) => `\\${byte.toString(8)}`),
  percent: encodeURIComponent,
  doublePercent: (text) => encodeURIComponent(encodeURIComponent(text)),
  form: (text) => String(new URLSearchParams({ '': text })).slice(1),
  numericEntities: nonAscii((code) => `&#${code};`),
  namedEntities: (text) => text.replaceAll('&', '&amp;').replaceAll('ä', '&auml;').replaceAll('"', '&quot;'),
  mojibake: (text) => asciiJson(Buffer.from(text).toString('latin1')),
};

test('a credential is hidden however it is escaped, and the text around it stays', () => {
  for (const secret of ['Fak3pässw0rd', 'ä1 "Fak3"&Ł😀', 'Fak3\\new%41ä']) {
    keepSecret(secret);
    for (const [name, escaped] of Object.entries(ESCAPINGS))
      assert.equal(
        withoutKnownSecrets(`caf\\xe9 <${escaped(secret)}>`),
        'caf\\xe9 <***>',
        `${name} ${secret}`,
      );
  }
  assert.equal(withoutKnownSecrets('cut Fak3p\\u00e4ss…'), 'cut ***…');
});

test('a redacted value is hidden however it is escaped', () => {
  const data = new PersonalData([['name']]);
  for (const name of ['Jägär Łäk', 'Eddie']) data.noteGiven(messageFromValue({ name }), true);
  for (const [name, escaped] of Object.entries(ESCAPINGS)) {
    const shown = new Redactor(data).text(`got ${escaped('Jägär Łäk')} today`);
    assert.match(shown, /^got [^Jgrk]+ today$/, name);
  }
  assert.doesNotMatch(new Redactor(data).text("LIKE '%Eddie%'"), /Ed|die/);
});

test('a credential in a field is hidden by its shape', () => {
  for (const shape of [
    '{"password":"§","user":"ann"}',
    '{\\"db_password\\": \\"§\\", \\"user\\": \\"ann\\"}',
    "{'api_key': b'§'}",
    '{"clientSecret"=>"§"}',
    "{ accessToken: '§' }",
    'password = "§"',
    'db:\n  password: §\n  user: ann',
    'X-Auth-Token: §',
    '<password>§</password>',
    '{&quot;password&quot;:&quot;§&quot;}',
  ])
    for (const secret of ['swordfish', 'hunter2!x'])
      assert.equal(withoutCredentials(shape.replace('§', secret)), shape.replace('§', '***'));
  for (const shape of ['{User:ann Password:§}', '[password] => §', '{"token": "§"}', 'curl -u ann:§ x'])
    assert.equal(withoutCredentials(shape.replace('§', 'hunter22')), shape.replace('§', '***'));
  assert.equal(withoutCredentials('{"password":"a \\"b\\" \'c\\\\","n":1}'), '{"password":"***","n":1}');
});

test('ordinary words stay', () => {
  for (const text of [
    'invalid token: unexpected end of input',
    'wrong password: please try again',
    'password: required',
    'Unexpected token: }',
    '{"token":"running","max_token":100,"password":null,"secret":true}',
    '{"password":"","user":"ann"}',
    '{"password": {"type": "string"}}',
    '{"tokens":"abc12345","bypass":"road1234"}',
    'if token == other123:',
  ])
    assert.equal(withoutCredentials(text), text);
});
