import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import { PNG } from 'pngjs';
import { ROOT, report } from '../support/cli.ts';

const cwd = join(ROOT, 'examples/images');
const read = (path) => readFileSync(join(cwd, path), 'utf8');
const chunks = (items, size) =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
const mean = (pixels) =>
  pixels[0].map((_, at) => Math.round(pixels.reduce((sum, each) => sum + each[at], 0) / pixels.length));

/** The operations once more, on rows of pixels, sharing nothing with the stages or the harness. */
const OPERATIONS = {
  crop: (rows) => rows.slice(0, 4).map((row) => row.slice(0, 4)),
  rotate: (rows) => rows[0].map((_, x) => rows.map((row) => row[x]).reverse()),
  greyscale: (rows) =>
    rows.map((row) =>
      row.map(([r, g, b, a]) => [...Array(3).fill(Math.round((299 * r + 587 * g + 114 * b) / 1000)), a]),
    ),
  resize: (rows) =>
    chunks(rows, 2).map((band) =>
      chunks([...band[0].keys()], 2).map((xs) => mean(band.flatMap((row) => xs.map((x) => row[x])))),
    ),
};

function rowsOf({ png }) {
  const { width, data } = PNG.sync.read(Buffer.from(png, 'base64'));
  return chunks(chunks([...data], 4), width);
}

const examples = read('contracts/images.ndjson')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const commuteOn = (rows, a, b) =>
  isDeepStrictEqual(OPERATIONS[a](OPERATIONS[b](rows)), OPERATIONS[b](OPERATIONS[a](rows)));
const commute = (a, b) => examples.every((image) => commuteOn(rowsOf(image), a, b));

test('each stage does what its operation does', async () => {
  for (const [name, operation] of Object.entries(OPERATIONS)) {
    const stage = await import(join(cwd, `stages/${name}/${name}.mjs`));
    for (const image of examples)
      assert.deepEqual(rowsOf(stage.default(image)), operation(rowsOf(image)), name);
  }
});

test('the feature and the README state every pair, as composing the operations has it', () => {
  const [, table] = read('features/order.feature').split('Scenario:');
  const claims = [...table.matchAll(/"(\w+)" and "(\w+)" (do not )?commute/g)];
  assert.equal(new Set(claims.map(([, a, b]) => String([a, b].sort()))).size, 6);
  for (const [claim, a, b, not] of claims) assert.equal(commute(a, b), !not, claim);
  for (const name of Object.keys(OPERATIONS)) {
    const [, partners = ''] = new RegExp(`^  ${name} +(?:commutes with ([^;]+);)?`, 'm').exec(
      read('README.md'),
    );
    const others = Object.keys(OPERATIONS).filter((other) => other !== name);
    assert.deepEqual(
      partners.match(/\w+/g) ?? [],
      others.filter((other) => commute(name, other)),
    );
  }
});

test('resize and rotate commute just where the height is even, or there is one row', () => {
  const rows = rowsOf(examples.find(({ name }) => name === 'sunset'));
  for (let height = 1; height <= rows.length; height++)
    for (const width of [5, 6]) {
      const part = rows.slice(0, height).map((row) => row.slice(0, width));
      assert.equal(commuteOn(part, 'resize', 'rotate'), height === 1 || height % 2 === 0);
    }
});

test("the images' features pass, and each witness is a true one", async () => {
  const { code, scenarios, notes } = await report(['test'], { cwd });
  assert.deepEqual(
    scenarios.filter(({ status }) => status !== 'passed'),
    [],
  );
  assert.deepEqual([code, notes.length], [0, 4]);
  for (const note of notes) {
    const [, a, b, witness] = /^"(\w+)" and "(\w+)" do not commute.*Sent:\s+(\{.*\})$/s.exec(note);
    assert.ok(!commuteOn(rowsOf(JSON.parse(witness)), a, b), note);
  }
});

test('the pipeline whose order is free keeps stage-order on generated messages', async () => {
  const { code, law } = await report(
    ['check', 'contracts/scan.pipeline.yaml', '--law', 'stage-order', '--seed', '1'],
    { cwd },
  );
  assert.deepEqual([code, law('stage-order').status], [0, 'held']);
});
