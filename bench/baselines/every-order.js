// Pipes the stages together in each order, and compares the outputs. node every-order.js ONE_IN STAGE...
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';

const [oneIn, ...names] = process.argv.slice(2);
const orders = (items) =>
  items.length < 2
    ? [items]
    : items.flatMap((item, at) => orders(items.toSpliced(at, 1)).map((rest) => [item, ...rest]));

let first;
for (const order of orders(names).filter((_, index) => index % oneIn === 0)) {
  const output = execSync(
    `cat orders.ndjson | ${order.map((name) => `node stages/${name}/stage.js`).join(' | ')}`,
  );
  const values = String(output)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  first ??= values;
  assert.deepEqual(values, first);
}
