// Measures diff on public data, beside json-schema-diff: tsc && tsx bench/diff.ts DATA_FOLDER [PART…]
// The parts are wikimedia, github, cli and suite.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { Worker } from 'node:worker_threads';
import { globSync } from 'tinyglobby';
import { parse } from 'yaml';
import { readDataFile } from '../src/contract/files/data-file.ts';
import { loadSchemaAt, loadSchemaValue } from '../src/contract/schema/load.ts';
import { accepts } from '../src/contract/schema/validator.ts';
import { parseJson } from '../src/core/json/parse.ts';
import { inclusionOf } from '../src/tools/diff/schemas/inclusion.ts';

const require = createRequire(import.meta.url);
const SHARE = Number(process.env.DIFF_SHARE ?? 10);
const PATIENCE_MS = 10_000;
const [folder, ...parts] = process.argv.slice(2);
if (!folder) throw new Error('Give the folder of public data that docs/accuracy.md describes.');
const data = resolve(folder);
const files = (pattern: string) =>
  globSync(pattern, { cwd: data, absolute: true }).sort((a, b) =>
    a.localeCompare(b, 'en', { numeric: true }),
  );
const median = (numbers: number[]) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];
const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);
const counted = (words: string[]) =>
  [...new Set(words)]
    .sort()
    .map((word) => `${words.filter((each) => each === word).length} ${word}`)
    .join(', ');

/** Both tools get the same JSON text. json-schema-diff refuses the https spelling of the draft's address. */
const textOf = (schema: object) =>
  JSON.stringify({ ...schema, $schema: 'http://json-schema.org/draft-07/schema#' });

function wikimediaPairs() {
  const all = files('wikimedia-events/**/*.yaml').filter((file) => /\d+\.\d+\.\d+\.yaml$/.test(file));
  const read = (file: string) => textOf(parse(readFileSync(file, 'utf8')));
  return all
    .slice(1)
    .flatMap((file, index) =>
      dirname(file) === dirname(all[index]) ? [{ name: file, old: read(all[index]), next: read(file) }] : [],
    );
}

/** Each changes the definition of a user, which every event's `sender` refers to. */
const MUTATIONS = [
  ['compatible', (user) => Object.assign(user.properties, { pronouns: { type: 'string' } })],
  ['compatible', (user) => user.required.pop()],
  ['breaking', (user) => user.required.push('email')],
  ['breaking', (user) => Object.assign(user.properties.id, { type: 'string' })],
  ['breaking', (user) => user.properties.type.enum.pop()],
  ['breaking', (user) => Object.assign(user.properties.login, { pattern: '^[a-z]+$' })],
];

function githubPairs() {
  const { definitions } = require('@octokit/webhooks-schemas');
  const events = ['push$event', 'star$created', 'issues$opened'];
  return events.flatMap((event) => {
    const used = {};
    const collect = (schema: object) => {
      for (const [, name] of JSON.stringify(schema).matchAll(/"#\/definitions\/([^"]+)"/g))
        if (!used[name]) collect((used[name] = definitions[name]));
    };
    collect(definitions[event]);
    const old = textOf({ ...definitions[event], definitions: used });
    return MUTATIONS.map(([expected, mutate], index) => {
      const schema = JSON.parse(old);
      mutate(schema.definitions.user);
      return { name: `${event} ${index}`, old, next: textOf(schema), expected };
    });
  });
}

function ours({ old, next }) {
  const load = (text: string) => loadSchemaValue(parseJson(text), { file: 'schema.json' });
  return inclusionOf(load(old), load(next)).verdict;
}

/** In a thread that stays warm, and is only replaced when a pair outlasts our patience. */
const THEIR_THREAD = `
  const { parentPort } = require('node:worker_threads');
  const { diffSchemas } = require(${JSON.stringify(require.resolve('json-schema-diff'))});
  parentPort.on('message', ({ old, next }) =>
    diffSchemas({ sourceSchema: JSON.parse(old), destinationSchema: JSON.parse(next) }).then(
      ({ removalsFound }) => parentPort.postMessage(removalsFound ? 'breaking' : 'compatible'),
      () => parentPort.postMessage('unanswered'),
    ));
  parentPort.postMessage('ready');`;

async function startThread() {
  const started = new Worker(THEIR_THREAD, { eval: true, execArgv: [] });
  await once(started, 'message');
  return started;
}
let thread = await startThread();

async function theirs({ old, next }) {
  thread.postMessage({ old, next });
  try {
    return (await once(thread, 'message', { signal: AbortSignal.timeout(PATIENCE_MS) }))[0];
  } catch {
    await thread.terminate();
    thread = await startThread();
    return 'unanswered';
  }
}

async function race(title: string, pairs, tools) {
  const rows = [];
  for (const pair of pairs) {
    const row = [];
    for (const tool of tools) {
      const start = performance.now();
      const verdict = await tool(pair);
      row.push({
        verdict,
        ms: performance.now() - start,
        isWrong: pair.expected && ![pair.expected, 'unanswered'].includes(verdict),
      });
    }
    if (row[0].verdict === 'unknown' || row[0].isWrong) console.log(`  ${row[0].verdict}: ${pair.name}`);
    rows.push(row);
  }
  console.log(`${title}: ${pairs.length} pairs`);
  const answered = rows.filter((row) => row.every(({ verdict }) => verdict !== 'unanswered'));
  const times = [0, 1].map((side) => answered.map((row) => row[side].ms));
  for (const [side, name] of ['stagecheck', 'json-schema-diff'].entries()) {
    const wrong = pairs[0].expected ? `; ${rows.filter((row) => row[side].isWrong).length} wrong` : '';
    const speed = `median ${median(times[side])?.toFixed(1)} ms, total ${sum(times[side]).toFixed(0)} ms`;
    console.log(`  ${name}: ${counted(rows.map((row) => row[side].verdict))}${wrong}; ${speed}`);
  }
  if (answered.length === 0) return;
  const ratio = (of) => (of(times[1]) / of(times[0])).toFixed(1);
  console.log(
    `  speed, on the ${answered.length} that both answered: ${ratio(median)}x by median, ${ratio(sum)}x by total`,
  );
}

function asProcess(...words: string[]) {
  return ({ old, next }) => {
    const scratch = mkdtempSync(join(tmpdir(), 'diff-bench-'));
    writeFileSync(join(scratch, 'old.json'), old);
    writeFileSync(join(scratch, 'new.json'), next);
    const { status } = spawnSync(process.execPath, [...words, 'old.json', 'new.json'], {
      cwd: scratch,
      stdio: 'ignore',
      timeout: PATIENCE_MS,
    });
    rmSync(scratch, { recursive: true });
    return ['compatible', 'breaking'][status] ?? (status === null ? 'unanswered' : 'unknown');
  };
}

/** One in `SHARE` of the ordered pairs of the suite's schemas, with all its instances as possible refutations. */
function suite() {
  const folders = { 'http://localhost:1234/': join(data, 'json-schema-test-suite/remotes') };
  const instances = new Map();
  const schemas = files('json-schema-test-suite/tests/draft2020-12/*.json').flatMap((file) => {
    const source = readDataFile(file);
    return source.value.flatMap((group, index: number) => {
      for (const test of group.tests) instances.set(JSON.stringify(test.data), test.data);
      try {
        const node = loadSchemaAt(source, [String(index), 'schema'], folders);
        // Where the validator itself is wrong, it is no oracle.
        return group.tests.every((test) => accepts(node, test.data) === test.valid)
          ? [{ node, name: group.description }]
          : [];
      } catch {
        return [];
      }
    });
  });
  const accepted = schemas.map(({ node }) => [...instances.values()].map((value) => accepts(node, value)));
  const verdicts = schemas.flatMap((old, a) =>
    schemas.flatMap((next, b) => {
      if ((a + b) % SHARE !== 0) return [];
      const { verdict } = inclusionOf(old.node, next.node, { strict: true });
      const isRefuted = accepted[a].some((fits, index) => fits && !accepted[b][index]);
      if (verdict !== 'compatible' || !isRefuted) return verdict;
      console.log(`  wrongly compatible: "${old.name}" in "${next.name}"`);
      return 'WRONGLY compatible';
    }),
  );
  console.log(
    `JSON-Schema-Test-Suite: ${schemas.length} schemas, ${instances.size} instances, ${verdicts.length} pairs\n  ${counted(verdicts)}`,
  );
}

const isWanted = (part: string) => parts.length === 0 || parts.includes(part);
if (isWanted('wikimedia')) await race('Wikimedia, neighbouring versions', wikimediaPairs(), [ours, theirs]);
if (isWanted('github')) await race('GitHub events, mutated', githubPairs(), [ours, theirs]);
if (isWanted('cli')) {
  const commands = [
    asProcess(resolve(import.meta.dirname, '../dist/src/cli/main.js'), 'diff'),
    asProcess(require.resolve('json-schema-diff/bin/json-schema-diff')),
  ];
  await race(
    'Whole process, Wikimedia',
    wikimediaPairs().filter((_, index) => index % 3 === 0),
    commands,
  );
  await race(
    'Whole process, GitHub',
    githubPairs().filter((_, index) => index % 4 === 0),
    commands,
  );
}
await thread.terminate();
if (isWanted('suite')) suite();
