import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { AT_POINTER, paramsSchema } from '../../src/contract/promises/known-laws.ts';
import { BUILT_IN_LAWS } from '../../src/laws/catalogue.ts';
import { ROOT } from './page.ts';

export const CONTRACT_SCHEMA = 'schemas/contract.schema.json';

/** The contract's schema, with the names and parameters of the laws brought up to date. */
export function contractSchema() {
  const schema = JSON.parse(readFileSync(join(ROOT, CONTRACT_SCHEMA), 'utf8'));
  const promisable = BUILT_IN_LAWS.filter(({ promise }) => promise);
  const summaryOf = ({ about }) => /^.*?\.(?=\s|$)/s.exec(about)[0].replace(/\s+/g, ' ');
  Object.assign(schema.properties.promises.items, {
    examples: promisable.filter(({ params }) => !params?.required).map(({ name }) => name),
    properties: Object.fromEntries(
      promisable.map((law) => [law.name, { description: summaryOf(law), ...paramsSchema(law) }]),
    ),
  });
  schema.properties.waive.propertyNames = {
    examples: BUILT_IN_LAWS.flatMap(({ name, isWaivableAtPointer }) => [
      name,
      ...(isWaivableAtPointer ? [name + AT_POINTER] : []),
    ]),
  };
  return schema;
}
