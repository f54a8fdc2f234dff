// The stages in other languages, held against the TypeScript ones on lines that JSON parsers disagree about.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { parse } from 'yaml';
import { same } from '../../src/core/json/differences.ts';
import { parseJson } from '../../src/core/json/parse.ts';
import { needs, ROOT, run } from '../support/cli.ts';

const FIELDS = [
  '"n":[9007199254740993,-9223372036854775808,123456789012345678901234567890,0.30000000000000004,1e999,-0]',
  '"o":[{},[],{"0":1,"1":2},null,false,""],"":{"":0},"__proto__":{"lang":"fr"}',
  '"Links":7,"LANG":"fr","Resolved":1,"resolved":["old"],"deep":{"links":1,"lang":"fr","resolved":2}',
  String.raw`"\u0000key":"\u0000 \u2028 \ud83c\udf89 \ud800 \\ud800 \"},{: \\","\udc00":1`,
  `"text":"\u2028 e\u0301 <>&/ ${'é☃🎉\\n'.repeat(100_000)}"`,
  `"deep":${'[{"a":'.repeat(300)}1${'}]'.repeat(300)}`,
  String.raw` "res\u006flved" : 1 , "l\u0061ng" : "\u0065n" `,
  '"lang":"fr","lang":"en"',
  ...['null', '7', '["en"]', '""', '"EN"', String.raw`"en\u0000"`].map((lang) => `"lang":${lang}`),
];
const LINKS = [
  ...['[]', 'null', '{}', '{"0":"a"}', '"a"', '["a",null]', '["a",1]', '[["a"]]', '[""]', '["1","01","1"]'],
  `["https://t.example/~a b+!'()*%20?é=🎉&#"]`,
  ...['down', 'reset', 'garbled', 'null', 'empty', 'moved'].map((trouble) => `["a","${trouble}","b"]`),
];
const OTHER_LINES = [
  ...['', ' \t', '{}', '[]', 'null', '1e999', '"text"', '{"id":1}\r', '{"id":1}\0', '\ufeff{}', '{} {}'],
  ...['01', '1.', '-', 'NaN', 'TRUE', '"\t"', '"\\x"', '"\\u12"', '[1,]', '1,'].map((bad) => `{"a":${bad}}`),
];
const INPUT = Buffer.concat([
  Buffer.from([0xff, 0xc3, 0x28, 0x0a]),
  Buffer.from(
    [
      ...FIELDS.flatMap((fields) => [`{${fields}}`, `{${fields},"links":["a"]}`]),
      ...LINKS.map((links) => `{"id":1,"links":${links}}`),
      ...OTHER_LINES,
    ].join('\n'),
  ),
]);

/** Runs a shell command in a stage's folder, beside a shortener on which some links are in trouble. */
async function behaviourOf(stage, command) {
  const calls = [];
  const server = createServer((request, response) => {
    calls.push(request.url);
    const link = request.url.split('=')[1];
    if (link === 'reset') return request.socket.resetAndDestroy();
    response.writeHead({ down: 503, moved: 302 }[link] ?? 200, { location: '/resolve?url=new' });
    response.end({ garbled: '<html>', null: 'null', empty: '{}' }[link] ?? JSON.stringify({ url: link }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { code, stdout, stderr } = await run('sh', ['-c', command], {
    cwd: join(ROOT, 'stages', stage),
    env: { SHORTENER_URL: `http://127.0.0.1:${server.address().port}` },
    input: INPUT,
  }).finally(() => server.close());
  assert.equal(code, 0, stderr);
  const lines = (text) => text.split('\n').slice(0, -1);
  return { outputs: lines(stdout), stored: lines(stderr).map((line) => JSON.parse(line).message), calls };
}

for (const [original, twin, toolchain] of [
  ['links', 'links-php', 'php'],
  ['links', 'links-go', 'go'],
  ['filter', 'filter-cpp', 'c++'],
]) {
  test(`${twin} passes on, stores and asks just what ${original} does`, needs(toolchain), async () => {
    const file = parse(readFileSync(join(ROOT, 'stages', twin, 'stage.yaml'), 'utf8'));
    const expected = await behaviourOf(original, `"${process.execPath}" --import tsx ${original}.ts`);
    const actual = await behaviourOf(twin, `${file.build ?? 'true'} && ${file.run}`);
    assert.deepEqual(actual.stored, expected.stored);
    assert.deepEqual(actual.calls, expected.calls);
    assert.equal(actual.outputs.length, expected.outputs.length);
    for (const [index, line] of actual.outputs.entries()) {
      assert.ok(same(parseJson(line), parseJson(expected.outputs[index])), line.slice(0, 300));
    }
  });
}
