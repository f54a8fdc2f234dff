// An input and an output, each as it would read under the other's Avro or Protobuf schema. What then differs is the stage's doing.

import { same } from '../../core/json/differences.ts';
import { memo } from '../../core/json/memo.ts';
import type { Path } from '../../core/json/pointer.ts';
import { isObject, type Json, type JsonObject, member, setMember } from '../../core/json/value.ts';
import { type Hint, hintOf } from '../../io/formats/hint.ts';
import { type Contract, hasWorkFor } from '../contract.ts';
import { type Meaning, meaningOf, nativesOf } from '../schema/native/native.ts';
import type { SchemaNode } from '../schema/node.ts';
import { partAt, placedAt } from './codecs.ts';

type Role = 'input' | 'output';
type RecordType = NonNullable<Meaning['record']>;
/** Whether to leave out a field that neither schema has, given the records that hold it on either side. */
type IsLeftOut = (key: string, own: RecordType[], other: RecordType[]) => boolean;

/** For pairing, which goes by the fields that the schemas have. */
export function asEvolved(contract: Contract, role: Role, value: Json): Json {
  const hints = hintsOf(contract)?.[role];
  return hints ? evolved(value, ...hints, role, () => true) : value;
}

/** Part of a message, as a user wrote it, in the spelling that its Avro or Protobuf type reads back in. */
export function respelt(part: Json, schema: SchemaNode, path: Path = []): Json {
  if (nativesOf(schema).length === 0) return part;
  const hint = path.reduce(
    (at, key) => (at.types.has('array') ? at.item(Number(key)) : at.member(key)),
    hintOf([schema]),
  );
  return evolved(part, hint, hint, 'output', () => false);
}

/** For `passthrough`. A newer writer's field stays in only where the stage must pass it on. */
export function bothAsEvolved(contract: Contract, input: Json, output: Json): [Json, Json] {
  const hints = hintsOf(contract);
  const isIntact = (): boolean =>
    contract.carries.length === 0 && same(input, output, { numbers: 'exact', ignore: contract.writes });
  if (!hints || isIntact()) return [input, output];
  const excused = new Set<string>();
  const mayDrop: IsLeftOut = (key, before, after) => {
    if (mustKeepUnknown(contract, input, before, after)) return false;
    excused.add(key);
    return true;
  };
  const mayHaveKept: IsLeftOut = (key, after, before) => excused.has(key) && mayDrop(key, before, after);
  return [
    evolved(input, ...hints.input, 'input', mayDrop),
    evolved(output, ...hints.output, 'output', mayHaveKept),
  ];
}

/**
 * A Protobuf message has room for unknown fields, as long as it stays of its type. An Avro record has none, so they
 * can be kept only by a stage that has no schema of its own for the output, and no reason to write the message anew.
 */
function mustKeepUnknown(
  contract: Contract,
  value: Json,
  before: RecordType[],
  after: RecordType[],
): boolean {
  const { codecs, input, output, writes, volatile, carries } = contract;
  const format = codecs?.input?.format;
  if (format !== codecs?.output?.format) return false;
  if (format?.name === 'protobuf')
    return before.some(({ name }) => after.some((other) => other.name === name));
  return (
    output === input &&
    (writes.length + volatile.length + carries.length === 0 || !hasWorkFor(contract, value))
  );
}

/** For each role, the hints of its own schema, and those of the other one at the places where its parts come or go. */
const hintsOf = memo(
  ({ codecs, input, output, carries }: Contract): Record<Role, [Hint, Hint]> | undefined => {
    if (!codecs?.input?.format.schemaFile && !codecs?.output?.format.schemaFile) return undefined;
    return {
      input: [
        hintOf([input]),
        hintOf([output, ...carries.map(({ from, to }) => placedAt(from, partAt(output, to)))]),
      ],
      output: [
        hintOf([output]),
        hintOf([input, ...carries.map(({ from, to }) => placedAt(to, partAt(input, from)))]),
      ],
    };
  },
);

const meaningAt = memo(({ nodes }: Hint) => {
  const meanings = nodes.map(meaningOf);
  const isUnion = nodes.some(
    ({ anyOf = [] }) =>
      anyOf.filter((each) => typeof each === 'object' && each.type && String(each.type) !== 'null').length >
      1,
  );
  return {
    records: meanings.flatMap(({ record }) => record ?? []),
    field: meanings.find(({ field }) => field)?.field,
    respell: (!isUnion && meanings.find(({ respell }) => respell)?.respell) || ((value: Json) => value),
  };
});

function evolved(value: Json, own: Hint, other: Hint, role: Role, isLeftOut: IsLeftOut): Json {
  if (own.nodes.length + other.nodes.length === 0) return value;
  const [here, there] = [meaningAt(own), meaningAt(other)];
  if (Array.isArray(value))
    return value.map((item, index) => evolved(item, own.item(index), other.item(index), role, isLeftOut));
  if (!isObject(value)) return there.respell(here.respell(value));
  const isRecord = here.records.length + there.records.length > 0;
  const copy: JsonObject = {};
  for (const [key, part] of Object.entries(value)) {
    const isUnknown = isRecord && !own.declares(key) && !other.declares(key);
    if (isUnknown && isLeftOut(key, here.records, there.records)) continue;
    if (part === null && role === 'input' && meaningAt(other.member(key)).field?.takesNullAsAbsent) continue;
    setMember(copy, key, evolved(part, own.member(key), other.member(key), role, isLeftOut));
  }
  // Where the output's type has no way to leave a field out, absence comes out as the default.
  for (const key of role === 'input' && there.records.length <= 1 ? other.names : []) {
    const { whenAbsent } = meaningAt(other.member(key)).field ?? {};
    if (whenAbsent !== undefined && member(copy, key) === undefined) setMember(copy, key, whenAbsent);
  }
  return copy;
}
