// Avro's rules of schema resolution: how a reader's schema takes what another schema wrote.
import type { Json, JsonObject } from '../../../core/json/value.ts';
import { type Incompatibility, inside, type Parties } from '../native/incompatibility.ts';
import { spellInteger } from '../native/scalars.ts';
import {
  type AvroField,
  type AvroRecord,
  type AvroType,
  type AvroUnion,
  describeType,
  inBranch,
  type Named,
  shortName,
} from './types.ts';
import { plainValue } from './values.ts';

const PROMOTIONS: Partial<Record<AvroType['kind'], AvroType['kind'][]>> = {
  int: ['long', 'float', 'double'],
  long: ['float', 'double'],
  float: ['double'],
  string: ['bytes'],
  bytes: ['string'],
};

/** Whether the reader takes this type, leaving aside what either holds. */
export function matches(writer: AvroType, reader: AvroType): boolean {
  if (writer.kind !== reader.kind && !PROMOTIONS[writer.kind]?.includes(reader.kind)) return false;
  if ('name' in writer && 'name' in reader && !answersTo(reader, writer.name)) return false;
  if ('size' in writer && 'size' in reader && writer.size !== reader.size) return false;
  const [was, is] = [writer, reader].map((type) => ('logical' in type ? type.logical : undefined));
  if (!was || !is) return true;
  // Libraries read milliseconds as microseconds, or move a decimal point, with no complaint.
  const [old, next] = [was.decimal, is.decimal];
  return old && next ? old.scale === next.scale && old.precision <= next.precision : was.name === is.name;
}

export function branchFor(writer: AvroType, { branches }: AvroUnion): AvroType | undefined {
  const fitting = branches.filter((branch) => matches(writer, branch));
  return fitting.find(({ kind }) => kind === writer.kind) ?? fitting[0];
}

/** The reader's field that takes the writer's field of this name. */
export function fieldFor(name: string, { fields }: AvroRecord): AvroField | undefined {
  return fields.find((field) => field.name === name) ?? fields.find(({ aliases }) => aliases.includes(name));
}

function answersTo({ name, aliases }: Named, writersName: string): boolean {
  return [name, ...aliases].some((each) => shortName(each) === shortName(writersName));
}

export function avroIncompatibilities(
  root: AvroType,
  readersRoot: AvroType,
  { from, to }: Parties,
): Incompatibility[] {
  const compared = new Map<AvroRecord, Set<AvroRecord>>();

  function compare(writer: AvroType, given: AvroType): Incompatibility[] {
    if (writer.kind === 'union')
      return writer.branches.flatMap((branch) =>
        inside(undefined, compare(branch, given), (part) => inBranch(writer, branch, part)),
      );
    const reader = given.kind === 'union' ? branchFor(writer, given) : given;
    if (!reader || !matches(writer, reader)) {
      const isRenamed = 'name' in writer && writer.kind === given.kind && writer.kind !== 'fixed';
      const remedy = isRenamed ? ' List the old name under "aliases".' : '';
      const words = `${from} writes ${describeType(writer)}, which ${to} cannot read as ${describeType(given)}.${remedy}`;
      return [{ path: [], rule: isRenamed ? 'name' : 'type', words, witness: tellingValue(writer) }];
    }
    if (writer.kind === 'record' && reader.kind === 'record') return compareRecords(writer, reader);
    if ('items' in writer && 'items' in reader)
      return inside('*', compare(writer.items, reader.items), (part) =>
        writer.kind === 'map' ? { a: part } : [part],
      );
    if (writer.kind !== 'enum' || reader.kind !== 'enum' || reader.default !== undefined) return [];
    return writer.symbols
      .filter((symbol) => !reader.symbols.includes(symbol))
      .map((symbol) => ({
        path: [],
        rule: 'symbols',
        words: `${from} may write "${symbol}". ${to} has no such symbol, and its enum has no "default".`,
        witness: symbol,
      }));
  }

  function compareRecords(writer: AvroRecord, reader: AvroRecord): Incompatibility[] {
    const readers = compared.get(writer) ?? new Set();
    if (readers.has(reader)) return [];
    compared.set(writer, readers.add(reader));
    const witness = plainValue(writer) as JsonObject;
    return reader.fields.flatMap((field) => {
      const source = writer.fields.find(({ name }) => fieldFor(name, reader) === field);
      if (source)
        return inside(source.name, compare(source.type, field.type), (part) => ({
          ...witness,
          [source.name]: part,
        }));
      const words = `${to} needs this field, and gives it no "default". ${from} does not write it.`;
      return field.default === undefined ? [{ path: [field.name], rule: 'default', words, witness }] : [];
    });
  }

  return compare(root, readersRoot);
}

/** A value that a narrower type could not hold. */
function tellingValue(type: AvroType): Json {
  const { decimal, time } = ('logical' in type && type.logical) || {};
  if (decimal) return spellInteger(10n ** BigInt(decimal.precision) - 1n, decimal.scale);
  return type.kind === 'long' && !time ? 2 ** 31 : (plainValue(type) ?? null);
}
