import { isDeepStrictEqual } from 'node:util';
import { type Keywords, type SchemaNode, withChildren } from '../../contract/schema/node.ts';
import type { FreeTree } from './indexed/free-tree.ts';

/** A key, or `EACH_ITEM`. */
type Step = string | typeof EACH_ITEM;

const EACH_ITEM = Symbol('each item');
/** The keywords whose schemas apply to the same value. */
const IN_PLACE = ['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else', 'dependentSchemas'];

/**
 * The output schema without what the input schema has tested already. It gives the same answers for an output that
 * equals a valid input outside the free places.
 */
export function leftToTest(
  output: SchemaNode,
  input: SchemaNode,
  free: FreeTree,
  path: Step[] = [],
): SchemaNode {
  if (free.isFree || typeof output === 'boolean') return output;
  if (free.isFixed && guarantees(input, path, output)) return true;
  if (free.isFixed && path.length > 0) return output;
  const inPlace = (schema: SchemaNode): SchemaNode => leftToTest(schema, input, free, path);
  const left: Keywords = withChildren(output, (child, keyword) =>
    IN_PLACE.includes(keyword) ? inPlace(child) : child,
  );
  const { $ref, properties, items, prefixItems } = output;
  if ($ref) left.$ref = { ...$ref, target: inPlace($ref.target) };
  if (properties)
    left.properties = Object.fromEntries(
      Object.entries(properties).map(([key, each]) => [
        key,
        leftToTest(each, input, free.within(key), [...path, key]),
      ]),
    );
  if (items && !prefixItems && free.withinEach)
    left.items = leftToTest(items, input, free.withinEach, [...path, EACH_ITEM]);
  return left;
}

/** Whether, in any value that fits `known`, whatever stands at the path fits `wanted`. */
function guarantees(known: SchemaNode | undefined, path: Step[], wanted: SchemaNode): boolean {
  if (typeof known !== 'object') return false;
  const [step, ...rest] = path;
  if (step === undefined ? isDeepStrictEqual(known, wanted) : guarantees(under(known, step), rest, wanted))
    return true;
  const does = (each: SchemaNode | undefined): boolean => guarantees(each, path, wanted);
  return Boolean(
    does(known.$ref?.target) ||
      known.allOf?.some(does) ||
      known.anyOf?.every(does) ||
      known.oneOf?.every(does),
  );
}

function under({ properties = {}, items, prefixItems }: Keywords, step: Step): SchemaNode | undefined {
  if (step === EACH_ITEM) return prefixItems ? undefined : items;
  return Object.hasOwn(properties, step) ? properties[step] : undefined;
}
