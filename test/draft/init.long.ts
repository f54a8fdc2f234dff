import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { parse } from 'yaml';
import { project, report, stagecheck } from '../support/cli.ts';
import { nodeStage } from '../support/stages.ts';

const traffic = (id = (index) => `"o-${index}"`) =>
  Array.from({ length: 60 }, (_, index) => {
    const order = {
      status: ['new', 'paid', 'void'][index % 3],
      note: ` Note ${index} `,
      customer: { name: `Name ${index % 7}`, country: index % 2 ? 'de' : 'fr' },
      items:
        index % 4
          ? [
              { sku: `a${index}`, cents: 100 + index },
              { sku: `b${index}`, cents: index },
            ]
          : undefined,
    };
    return `{"id":${id(index)},${JSON.stringify(order).slice(1)}`;
  }).join('\n');

/** Adds a field to the text of the line, so that every other value stays as it is. */
const SET =
  'const set = (line, key, value) => out(line.replace(new RegExp(`,"${key}":[^,}]*(?=}$)`), "").replace(/}\\s*$/, `,"${key}":${JSON.stringify(value)}}`));';
const TOTAL = 'm.items.reduce((sum, item) => sum + item.cents % 1000, 0)';

async function draft(body, messages = traffic()) {
  const cwd = project({ 'in.ndjson': messages, 'stage.mjs': nodeStage(body, SET) });
  const { code, output } = await stagecheck(['init', 'in.ndjson', '--', 'node', 'stage.mjs'], { cwd });
  assert.notEqual(code, 2, output);
  return {
    code,
    output,
    cwd,
    contract: parse(readFileSync(join(cwd, 'contracts/stage.contract.yaml'), 'utf8')),
  };
}

test('with no arguments it writes a project that passes, and it overwrites nothing', async () => {
  const cwd = project();
  const codes = [];
  for (const command of ['init', 'test', 'check', 'init'])
    codes.push((await stagecheck([command], { cwd })).code);
  assert.deepEqual(codes, [0, 0, 0, 2]);
});

test('a sound map: every clause is found, and check and test pass at once', async () => {
  const { code, output, contract, cwd } = await draft(
    `if (m.items) set(line, 'total', ${TOTAL}); else out(line)`,
  );
  const { stage: _, input: __, output: ___, examples: ____, ...clauses } = contract;
  assert.deepEqual(clauses, {
    kind: 'map',
    id: '/id',
    when: { required: ['items'] },
    reads: ['/items'],
    writes: ['/total'],
    rules: { total: 'has(output.total)' },
    promises: ['ordered', 'idempotent', 'streaming'],
    errors: { original: '/message', reason: '/error' },
  });
  assert.equal(code, 0, output);
  const tested = await report(['test'], { cwd });
  assert.deepEqual([tested.code, tested.scenarios.length], [0, 4]);
});

test('a stage that leaves a value that is already there reads it', async () => {
  const { code, output, contract } = await draft(
    "if (Object.hasOwn(m, 'paid')) out(line); else set(line, 'paid', m.status === 'paid')",
  );
  assert.deepEqual([code, contract.reads, contract.writes], [0, ['/status', '/paid'], ['/paid']], output);
});

test('a filter on a nested field', async () => {
  const { code, contract } = await draft('if (m.customer.country === "de") out(line)');
  assert.deepEqual(
    [code, contract.kind, contract.reads, contract.writes],
    [0, 'filter', ['/customer/country'], undefined],
  );
});

test('an expand that changes the shape and stamps the time', async () => {
  const { code, output, contract, cwd } = await draft(
    'for (const { sku } of m.items ?? []) out({ order: m.id, sku, at: Date.now() })',
  );
  assert.deepEqual(
    [contract.kind, contract.writes, contract.carries, contract.volatile],
    ['expand', [''], { '/order': '/id' }, ['/at']],
  );
  assert.equal(code, 0, output);
  assert.equal(contract.rules.count, '!has(input.items) || size(outputs) == size(input.items)');
  assert.equal((await report(['test'], { cwd })).code, 0);
  writeFileSync(join(cwd, 'stage.mjs'), nodeStage('out({})'));
  assert.equal((await stagecheck(['check', '--law', 'conforms'], { cwd })).code, 1);
});

test('a rounded id and a dropped field are findings, and not in the contract', async () => {
  const { code, output, contract, cwd } = await draft(
    'out({ ...m, note: undefined, paid: m.status === "paid" })',
    traffic((index) => 1874919424000000001n + BigInt(index)),
  );
  assert.deepEqual([code, contract.kind, contract.writes], [1, 'map', ['/paid']]);
  assert.match(output, /An integer came out rounded/);
  assert.match(output, /A field was dropped/);
  assert.equal((await report(['test'], { cwd })).code, 1);
});

test('trimming one field is its job, and trimming all text is damage', async () => {
  const trimAll = 'out(JSON.stringify(m, (_, value) => (typeof value === "string" ? value.trim() : value)))';
  const [one, all] = await Promise.all(
    ['out({ ...m, note: m.note.trim() })', trimAll].map((body) => draft(body)),
  );
  assert.deepEqual([one.contract.writes, all.contract.writes], [['/note'], undefined]);
  assert.match(all.output, /White space inside a string was changed/);
});

test('a command that gives no JSON leaves no files', async () => {
  const cwd = project({ 'in.ndjson': traffic() });
  const { code, output } = await stagecheck(['init', 'in.ndjson', '--', 'true'], { cwd });
  assert.match(output, /nothing to learn from/);
  assert.deepEqual([code, (await stagecheck(['check'], { cwd })).code], [2, 2]);
});

test('a stage file with text for input gets a contract, and keeps its own place', async () => {
  const cwd = project({
    'in.log': 'GET /a\nPUT /b\nGET /c\nPOST /d\n',
    'stages/verb/stage.yaml': 'contract: verbs\nrun: cut -d" " -f1\nformat: { input: text, output: text }\n',
  });
  const { code, output } = await stagecheck(['init', 'in.log', 'stages/verb/stage.yaml'], { cwd });
  assert.equal(code, 0, output);
  assert.deepEqual(parse(readFileSync(join(cwd, 'contracts/verbs.contract.yaml'), 'utf8')).rules, {
    output: 'output == input.split(" ")[0]',
  });
  assert.equal((await report(['test'], { cwd })).code, 0);
});

test('in a wide schema, values that the traffic lacks still show what the stage reads and writes', async () => {
  const part = (index) =>
    Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`field${at}`, 1 + index + at]));
  const messages = Array.from({ length: 30 }, (_, index) =>
    JSON.stringify({
      id: `m-${index}`,
      ...Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`part${at}`, part(index)])),
      ...(index % 2 ? { review: { state: { isDraft: false } } } : {}),
    }),
  );
  const { output, contract } = await draft(
    `const size = m.part7.field9 === 0 ? "none" : "some";
     const more = { ...(m.review?.state?.isDraft && { skip: "yes" }), ...(m.part3.field3 > 5000 && { big: "yes" }) };
     const rest = line.replace(/,"(size|skip|big)":"\\w*"/g, "").replace(/}\\s*$/, "");
     out(rest + "," + JSON.stringify({ size, ...more }).slice(1));`,
    messages.join('\n'),
  );
  assert.deepEqual(contract.writes.toSorted(), ['/big', '/size', '/skip'], output);
  assert.ok(contract.reads?.includes('/part7/field9') ?? true, output);
  assert.doesNotMatch(output, /✗ (reads|rules|conforms)/);
});
