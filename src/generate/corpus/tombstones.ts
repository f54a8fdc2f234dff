import { type Contract, readableExamples, waiverOf } from '../../contract/contract.ts';
import { keyFor } from '../../contract/ports/envelope.ts';
import type { SchemaNode } from '../../contract/schema/node.ts';
import { isValidInput } from '../../contract/validity.ts';
import { type JsonMessage, type Message, messageFromValue } from '../../core/message.ts';
import { TOMBSTONE, tombstoneFor } from '../../core/tombstone.ts';

/** The positions of the messages that are deleted: one early, so that small batches have one, and the rest far apart. */
const DELETED = { first: 2, every: 40, most: 12 };
/** Every other tombstone comes this many messages late. */
const LATE_BY = 5;
/** A key that a regression feature could not hold. */
const UNQUOTABLE = /[\p{C}\p{Zl}\p{Zp}\\]|.{200}/u;

/** Whether the input has tombstones, and its schema names `null`, or else the examples that stand for the schema do. */
export function expectsTombstones(contract: Contract): boolean {
  if (!contract.tombstones?.input || waiverOf(contract, TOMBSTONE)) return false;
  const isNamed =
    contract.generate === 'schema'
      ? namesNull(contract.input)
      : readableExamples(contract).some(({ value }) => value === null);
  return isNamed && isValidInput(contract, messageFromValue(null));
}

/**
 * Generated messages with tombstones among them, if the stage expects those. Each has the
 * key of an earlier message, and one deletes a key that is gone already.
 */
export function withTombstones(contract: Contract, generated: JsonMessage[]): JsonMessage[] {
  if (!contract.tombstones?.input || contract.aggregation) return generated;
  const values = generated.filter(({ value }) => value !== null);
  if (!expectsTombstones(contract)) return values;
  const after = new Map<number, string[]>();
  let deletions = 0;
  const keyed = values.map((message, at) => {
    const isDeleted = (at - Math.min(DELETED.first, values.length - 1)) % DELETED.every === 0;
    if (!isDeleted || deletions >= DELETED.most) return message;
    const own = keyFor(contract.envelope, message);
    const key = own ?? String(at + 1);
    if (deletions > 0 && UNQUOTABLE.test(key)) return message;
    after.set(
      Math.min(at + (deletions % 2) * LATE_BY, values.length - 1),
      deletions++ === 2 ? [key, key] : [key],
    );
    return own === undefined ? { ...message, key } : message;
  });
  // A sink would rightly leave no row for a message that is deleted, which the laws would take for a loss.
  const deleted = new Set(contract.query ? [...after.values()].flat() : []);
  return keyed.flatMap((message, at) => [
    ...(deleted.has(message.key ?? keyFor(contract.envelope, message) ?? '') ? [] : [message]),
    ...(after.get(at) ?? []).map(generatedTombstone),
  ]);
}

/** The bad line for a schema that refuses `null`: a tombstone for the key of one of these valid messages. */
export function badTombstone(contract: Contract, [first]: readonly Message[]): JsonMessage[] {
  if (waiverOf(contract, TOMBSTONE)) return [];
  return [generatedTombstone((first && keyFor(contract.envelope, first)) ?? '1')];
}

function generatedTombstone(key: string): JsonMessage {
  return { ...tombstoneFor(key), origin: 'a tombstone', hazard: TOMBSTONE, generated: true };
}

/** A schema with no `type` accepts `null` too, but its author had objects in mind. */
function namesNull(schema: SchemaNode | undefined, seen = new Set<SchemaNode>()): boolean {
  if (typeof schema !== 'object' || seen.has(schema)) return false;
  const { type = [], enum: values = [], $ref, allOf = [], anyOf = [], oneOf = [] } = schema;
  if (type.includes('null') || values.includes(null) || schema.const === null) return true;
  return [$ref?.target, ...allOf, ...anyOf, ...oneOf].some((each) => namesNull(each, seen.add(schema)));
}
