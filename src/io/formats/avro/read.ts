import { isUtf8 } from 'node:buffer';
import { branchFor, fieldFor, matches } from '../../../contract/schema/avro/resolution.ts';
import {
  type AvroRecord,
  type AvroScalar,
  type AvroType,
  describeType,
  inBranch,
} from '../../../contract/schema/avro/types.ts';
import { spellBytes, spellLong } from '../../../contract/schema/avro/values.ts';
import { spellFloat } from '../../../contract/schema/native/scalars.ts';
import { MAX_DEPTH, MOST_CONTAINERS } from '../../../core/json/limits.ts';
import { formatPointer } from '../../../core/json/pointer.ts';
import { type Json, type JsonObject, setMember } from '../../../core/json/value.ts';
import { FormatError } from '../format-error.ts';
import type { Cursor } from './binary.ts';

/**
 * Reads one value by its writer's schema, under the reader's names and with the reader's defaults. Fields and symbols that
 * the reader lacks are kept for the laws to see, unless it `dropsUnknown` as Avro's own readers do.
 */
export function readAvro(cursor: Cursor, root: AvroType, readersRoot?: AvroType, dropsUnknown = false): Json {
  const path: string[] = [];
  // Items such as null take no bytes, so the length of the message does not bound their number.
  let itemsLeft = MOST_CONTAINERS;

  function refuse(problem: string): never {
    throw new FormatError(`${formatPointer(path) || 'it'} ${problem}`);
  }

  function readAt(key: string, writer: AvroType, reader: AvroType | undefined): Json {
    if (path.push(key) > MAX_DEPTH / 2) throw new FormatError('it is nested too deep');
    const value = read(writer, reader);
    path.pop();
    return value;
  }

  function read(writer: AvroType, reader: AvroType | undefined): Json {
    if (writer.kind === 'union') {
      const branch = writer.branches[cursor.count()] ?? refuse('is of no branch of its union');
      return reader ? read(branch, reader) : inBranch(writer, branch, read(branch, undefined));
    }
    if (reader?.kind === 'union') {
      const branch = branchFor(writer, reader) ?? reader.branches.find(({ kind }) => kind === writer.kind);
      if (branch) return inBranch(reader, branch, read(writer, branch));
    }
    if (writer.kind === 'record') return readRecord(writer, reader?.kind === 'record' ? reader : undefined);
    if ('items' in writer) {
      const entries: [string, Json][] = [];
      const readersItems = reader && 'items' in reader ? reader.items : undefined;
      for (let count = cursor.blockCount(); count > 0; count = cursor.blockCount()) {
        if ((itemsLeft -= count) < 0) refuse('has too many items');
        while (count-- > 0) {
          const key = writer.kind === 'map' ? textOf(cursor.sized()) : String(entries.length);
          entries.push([key, readAt(key, writer.items, readersItems)]);
        }
      }
      return writer.kind === 'map' ? Object.fromEntries(entries) : entries.map(([, item]) => item);
    }
    // The value would look right in JSON, and a consumer with the contract's schema would fail on it.
    const isAlike = !reader || writer.kind === 'null' || (writer.kind === 'enum' && reader.kind === 'enum');
    if (!isAlike && !matches(writer, reader))
      refuse(`was written as ${describeType(writer)}, which cannot be read as ${describeType(reader)}`);
    if (writer.kind !== 'enum') return readScalar(writer, (isAlike ? writer : reader) as AvroScalar);
    const symbol = writer.symbols[cursor.count()] ?? refuse('is no symbol of its enum');
    const isDropped = dropsUnknown && reader?.kind === 'enum' && !reader.symbols.includes(symbol);
    return (isDropped && reader.default) || symbol;
  }

  function readRecord(writer: AvroRecord, reader: AvroRecord | undefined): Json {
    const record: JsonObject = {};
    for (const { name, type } of writer.fields) {
      const field = reader && fieldFor(name, reader);
      const value = readAt(name, type, field?.type);
      const isDropped = reader && !field && (dropsUnknown || value === null);
      if (!isDropped) setMember(record, field?.name ?? name, value);
    }
    for (const { name, default: usual } of reader && reader !== writer ? reader.fields : [])
      if (usual !== undefined && !Object.hasOwn(record, name)) setMember(record, name, usual);
    return record;
  }

  function readScalar(writer: AvroScalar, { kind, logical }: AvroScalar): Json {
    switch (writer.kind) {
      case 'null':
        return null;
      case 'boolean':
        return [false, true][cursor.take(1).readUInt8()] ?? refuse('is not a boolean');
      case 'int':
      case 'long':
        return spellLong(cursor.long(), logical);
      case 'float':
        return spellFloat(cursor.take(4).readFloatLE(), 'float');
      case 'double':
        return spellFloat(cursor.take(8).readDoubleLE(), 'double');
      default: {
        const bytes = 'size' in writer ? cursor.take(writer.size) : cursor.sized();
        return kind === 'string' ? textOf(bytes) : spellBytes(bytes, logical);
      }
    }
  }

  function textOf(bytes: Buffer): string {
    return isUtf8(bytes) ? bytes.toString() : refuse('is a string that is not UTF-8');
  }

  return read(root, readersRoot);
}
