// Measures the schema loader and validator on public data: tsx bench/schemas.ts DATA_FOLDER
import { dirname, join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { readDataFile } from '../src/contract/files/data-file.ts';
import { loadSchemaAt, loadSchemaFile } from '../src/contract/schema/load.ts';
import { accepts } from '../src/contract/schema/validator.ts';

if (!process.argv[2]) throw new Error('Give the folder of public data that docs/accuracy.md describes.');
const data = resolve(process.argv[2]);
const files = (pattern: string, cwd = data) => globSync(pattern, { cwd, absolute: true }).sort();
const META_SCHEMAS = {
  draft4: 'http://json-schema.org/draft-04/schema#',
  draft6: 'http://json-schema.org/draft-06/schema#',
  draft7: 'http://json-schema.org/draft-07/schema#',
  'draft2019-09': 'https://json-schema.org/draft/2019-09/schema',
  'draft2020-12': 'https://json-schema.org/draft/2020-12/schema',
};

function tally(title: string, cases: Iterable<[string, () => boolean]>) {
  const misses = [];
  let total = 0;
  for (const [name, isRight] of cases) {
    total++;
    try {
      if (!isRight()) misses.push(name);
    } catch (error) {
      misses.push(`${name}: ${error.message.split('\n')[0]}`);
    }
  }
  const right = total - misses.length;
  console.log(`${title}: ${right} of ${total} (${((100 * right) / total).toFixed(2)}%)`);
  for (const miss of misses) console.log(`  ${miss.replace(`${data}/`, '')}`);
}

function* testSuite(cases: string) {
  const folders = { 'http://localhost:1234/': join(data, 'json-schema-test-suite/remotes') };
  for (const [draft, $schema] of Object.entries(META_SCHEMAS)) {
    for (const file of files(`json-schema-test-suite/tests/${draft}/${cases}`)) {
      const source = readDataFile(file);
      for (const [index, group] of source.value.entries()) {
        // The suite names the draft by folder, where a user's file would name it in $schema.
        if (typeof group.schema === 'object') group.schema.$schema ??= $schema;
        let schema: ReturnType<typeof loadSchemaAt>;
        for (const test of group.tests) {
          const isRight = () => {
            schema ??= loadSchemaAt(source, [String(index), 'schema'], folders);
            return accepts(schema, test.data) === test.valid;
          };
          yield [`${file}: ${group.description}: ${test.description}`, isRight];
        }
      }
    }
  }
}

const loaded = new Map();
function schemaIn(file: string) {
  if (!loaded.has(file)) loaded.set(file, loadSchemaFile(file, '.'));
  return loaded.get(file);
}
const compiles = (file: string) => typeof accepts(schemaIn(file), {}) === 'boolean';

function fitsItsExamples(file: string) {
  return (
    compiles(file) && (schemaIn(file).examples ?? []).every((example) => accepts(schemaIn(file), example))
  );
}

function isJudgedRightly(file: string) {
  const schema = schemaIn(join(dirname(file), '../schema.json'));
  return accepts(schema, readDataFile(file).value) === dirname(file).endsWith('/valid');
}

const each = (pattern: string, isRight: (file: string) => boolean) =>
  files(pattern).map((file) => [file, () => isRight(file)]);

tally('Wikimedia schemas, with their examples', each('wikimedia-events/**/*.yaml', fitsItsExamples));
tally('SchemaStore schemas', each('schemastore/*/schema.json', compiles));
tally('SchemaStore documents', each('schemastore/*/{valid,invalid}/*', isJudgedRightly));
tally('JSON-Schema-Test-Suite, required cases', testSuite('*.json'));
tally('JSON-Schema-Test-Suite, optional cases of formats', testSuite('optional/format/*.json'));
