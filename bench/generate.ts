// Measures generation on public schemas, beside json-schema-faker: tsx bench/generate.ts DATA_FOLDER [--alone]
// It measures the build, which is what users run: tsx makes every closure dearer. Run `npm run build` first.
import { createRequire } from 'node:module';
import { relative, resolve } from 'node:path';
import { generateSync } from 'json-schema-faker';
import { globSync } from 'tinyglobby';
import { readDataFile } from '../dist/src/contract/files/data-file.js';
import { loadSchemaAt, loadSchemaFile } from '../dist/src/contract/schema/load.js';
import { accepts } from '../dist/src/contract/schema/validator.js';
import { fromNative, toNative } from '../dist/src/core/json/native.js';
import { canonical } from '../dist/src/core/json/stringify.js';
import { describeObstacle, generateValue } from '../dist/src/generate/values/value.js';

const MESSAGES = 100;
/** A schema counts as served when all its messages are valid, and this many of them differ. */
const VARIED = 50;
/** Either generator is stopped after this long on one schema, and keeps what it has made. */
const PATIENCE_MS = 2000;

if (!process.argv[2]) throw new Error('Give the folder of public data that docs/accuracy.md describes.');
const data = resolve(process.argv[2]);
const isAlone = process.argv.includes('--alone');

function* githubEvents() {
  const file = createRequire(import.meta.url).resolve('@octokit/webhooks-schemas/schema.json');
  const source = readDataFile(file);
  const { definitions } = toNative(source.value);
  for (const name of Object.keys(definitions).filter((each) => /\$(?!$)/.test(each))) {
    const load = () => loadSchemaFile(`${file}#/definitions/${name}`, '.');
    yield { name, load, raw: { ...definitions[name], definitions: usedBy(definitions[name], definitions) } };
  }
}

/** So that json-schema-faker does not pay for the definitions of other events. */
function usedBy(schema, definitions, used = {}) {
  for (const [, name] of JSON.stringify(schema).matchAll(/"#\/definitions\/([^"]+)"/g))
    if (!used[name]) usedBy((used[name] = definitions[name]), definitions, used);
  return used;
}

/** Processor time, which other work on the machine disturbs less than it does the clock. */
function now() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function* inFiles(pattern: string) {
  for (const file of globSync(pattern, { cwd: data, absolute: true }).sort()) {
    const source = readDataFile(file);
    const raw = JSON.parse(
      JSON.stringify(toNative(source.value), (_, v) => (typeof v === 'bigint' ? Number(v) : v)),
    );
    yield { name: relative(data, file), load: () => loadSchemaAt(source, []), raw };
  }
}

const GENERATORS = {
  stagecheck(schema, _raw, seed: number) {
    const { value, obstacle } = generateValue(schema, seed);
    if (obstacle) throw new Error(describeObstacle(obstacle));
    return value;
  },
  ...(isAlone ? {} : { 'json-schema-faker': (_schema, raw, seed: number) => generateSync(raw, { seed }) }),
};

function trial(generate, schema, raw) {
  const made = [];
  let problem = '';
  const start = now();
  for (let seed = 1; seed <= MESSAGES && (seed % 10 > 0 || now() - start < PATIENCE_MS); seed++) {
    try {
      made.push(generate(schema, raw, seed));
    } catch (error) {
      problem ||= error.message;
    }
  }
  const ms = now() - start;
  const values = generate === GENERATORS.stagecheck ? made : made.map(fromNative);
  const valid = values.filter((value) => accepts(schema, value)).map((value) => canonical(value));
  const bytes = valid.reduce((sum, text) => sum + text.length, 0);
  return { ms, valid: valid.length, distinct: new Set(valid).size, bytes, problem };
}

function measure(title: string, schemas) {
  const trials = Object.fromEntries(Object.keys(GENERATORS).map((name) => [name, []]));
  let total = 0;
  console.log(title);
  for (const { name, load, raw } of schemas) {
    total++;
    let schema: ReturnType<typeof loadSchemaAt>;
    try {
      schema = load();
      // Both are judged by this validator, so neither pays for compiling it. Only stagecheck pays for running it.
      accepts(schema, {});
    } catch (error) {
      console.log(`  ${name} does not load: ${error.message.split('\n')[0]}`);
      continue;
    }
    for (const [generator, generate] of Object.entries(GENERATORS))
      trials[generator].push(trial(generate, schema, raw));
    const ours = trials.stagecheck.at(-1);
    if (!isServed(ours))
      console.log(`  ${name}: ${ours.valid} valid, ${ours.distinct} distinct. ${ours.problem}`);
  }
  for (const [generator, each] of Object.entries(trials)) {
    const sum = (key: string) => each.reduce((all, one) => all + one[key], 0);
    const served = each.filter(isServed).length;
    const rates = each.map(({ valid, ms }) => (1000 * valid) / ms).sort((a, b) => a - b);
    console.log(
      `  ${generator}: served ${served} of ${total} (${((100 * served) / total).toFixed(1)}%),`,
      `all valid for ${each.filter(({ valid }) => valid === MESSAGES).length},`,
      `${Math.round((1000 * sum('valid')) / sum('ms'))} valid messages/s (median schema ${Math.round(rates[rates.length >> 1])}),`,
      `${Math.round(sum('bytes') / sum('valid'))} bytes each`,
    );
  }
}

function isServed({ valid, distinct }) {
  return valid === MESSAGES && distinct >= VARIED;
}

measure('GitHub events', githubEvents());
measure('Wikimedia events', inFiles('wikimedia-events/**/*.yaml'));
measure('SchemaStore', inFiles('schemastore/*/schema.json'));
