import {
  type AvroEnum,
  type AvroRecord,
  type AvroScalar,
  type AvroType,
  type AvroUnion,
  branchName,
  describeType,
  needsName,
  shortName,
} from '../../../contract/schema/avro/types.ts';
import {
  bytesIn,
  floatIn,
  INT32,
  INT64,
  integerIn,
  textIn,
} from '../../../contract/schema/native/scalars.ts';
import { countIn } from '../../../contract/schema/native/times.ts';
import { isNumber, isObject, type Json, type JsonObject, member, members } from '../../../core/json/value.ts';
import { UnfitValue } from '../unfit-value.ts';
import { long, sized } from './binary.ts';

/** Is told of each field and symbol that the schema lacks. Says whether a newer schema could have it. */
export type OnUnknown = (type: AvroRecord | AvroEnum, name: string, value: Json) => boolean;

export function writeAvro(root: AvroType, whole: Json, onUnknown?: OnUnknown): Buffer {
  const parts: Buffer[] = [];
  const path: string[] = [];

  function writeAt(key: string, type: AvroType, value: Json | undefined): void {
    path.push(key);
    if (value === undefined) throw new UnfitValue(path, value, 'the field has no default');
    write(type, value);
    path.pop();
  }

  function write(type: AvroType, value: Json): void {
    const unfit = (): UnfitValue => new UnfitValue(path, value, `its type is ${describeType(type)}`);
    if (type.kind === 'union') {
      const [branch, inner] = chooseBranch(type, value) ?? [];
      if (!branch) throw unfit();
      parts.push(long(type.branches.indexOf(branch)));
      write(branch, inner as Json);
    } else if (type.kind === 'record') {
      if (!isObject(value)) throw unfit();
      for (const key of unknownKeys(type, value))
        if (!onUnknown?.(type, key, value[key] as Json))
          throw new UnfitValue([...path, key], value[key], `${type.name} has no such field`);
      for (const field of type.fields)
        writeAt(field.name, field.type, Object.hasOwn(value, field.name) ? value[field.name] : field.default);
    } else if ('items' in type) {
      if (type.kind === 'map' ? !isObject(value) : !Array.isArray(value)) throw unfit();
      const entries = members(value);
      if (entries.length > 0) parts.push(long(entries.length));
      for (const [key, item] of entries) {
        if (type.kind === 'map') parts.push(sized(Buffer.from(key)));
        writeAt(key, type.items, item);
      }
      parts.push(long(0));
    } else if (type.kind === 'enum') {
      const index = type.symbols.indexOf(value as string);
      if (index < 0 && !(typeof value === 'string' && onUnknown?.(type, value, value))) throw unfit();
      parts.push(long(index));
    } else {
      const bytes = scalarBytes(type, value);
      if (!bytes) throw unfit();
      parts.push(bytes);
    }
  }

  write(root, whole);
  return Buffer.concat(parts);
}

function unknownKeys({ fields }: AvroRecord, value: JsonObject): string[] {
  return Object.keys(value).filter((key) => !fields.some(({ name }) => name === key));
}

/** The branch that suits the value best. A value may also name its branch, as in Avro's own JSON encoding. */
function chooseBranch(union: AvroUnion, value: Json): [AvroType, Json] | undefined {
  const [[name, inner] = [], second] = isObject(value) ? members(value) : [];
  const named = union.branches.find(
    (each) => !second && [branchName(each), shortName(branchName(each))].includes(name ?? ''),
  );
  if (named && needsName(union, named)) return [named, inner as Json];
  const [[best, distance = Infinity] = []] = union.branches
    .filter((branch) => !needsName(union, branch))
    .map((branch) => [branch, distanceFrom(branch, value)] as const)
    .sort((a, b) => a[1] - b[1]);
  if (named && distance >= 1) return [named, inner as Json];
  return best && distance < Infinity ? [best, value] : undefined;
}

/** Below 1 where the type takes the value as it is, and Infinity where it cannot take it. */
function distanceFrom(type: AvroType, value: Json): number {
  const SECOND_BEST = 0.5;
  switch (type.kind) {
    case 'record': {
      if (!isObject(value)) return Infinity;
      const absent = type.fields.filter(({ name }) => member(value, name) === undefined);
      const lacking = absent.filter((field) => field.default === undefined);
      return unknownKeys(type, value).length + lacking.length + (absent.length > 0 ? SECOND_BEST / 2 : 0);
    }
    case 'map':
      return isObject(value) ? SECOND_BEST : Infinity;
    case 'array':
      return Array.isArray(value) ? 0 : Infinity;
    case 'enum':
      return typeof value === 'string' ? Number(!type.symbols.includes(value)) : Infinity;
    case 'union':
      return Infinity;
    default: {
      if (!scalarBytes(type, value)) return Infinity;
      const isSpeltAsText =
        type.logical?.time || (['string', 'bytes', 'fixed'].includes(type.kind) && !type.logical?.decimal);
      if (value !== null && typeof value !== 'boolean' && Boolean(isSpeltAsText) === isNumber(value))
        return 1;
      // A float or a double might round what another branch holds exactly, and any text is a string.
      return (
        { float: SECOND_BEST, double: SECOND_BEST / 2, string: SECOND_BEST / 2, bytes: SECOND_BEST }[
          type.kind as string
        ] ?? 0
      );
    }
  }
}

function scalarBytes(type: AvroScalar, value: Json): Buffer | undefined {
  const { time, decimal } = type.logical ?? {};
  switch (type.kind) {
    case 'null':
      return value === null ? Buffer.alloc(0) : undefined;
    case 'boolean':
      return typeof value === 'boolean' ? Buffer.of(Number(value)) : undefined;
    case 'int':
    case 'long': {
      const count = time ? countIn(value, time) : integerIn(value);
      const [least, greatest] = type.kind === 'int' ? INT32 : INT64;
      return count !== undefined && count >= least && count <= greatest ? long(count) : undefined;
    }
    case 'float':
    case 'double': {
      const number = floatIn(value, type.kind);
      if (number === undefined) return undefined;
      const bytes = Buffer.alloc(type.kind === 'float' ? 4 : 8);
      bytes[type.kind === 'float' ? 'writeFloatLE' : 'writeDoubleLE'](number);
      return bytes;
    }
    case 'string':
      return textIn(value) === undefined ? undefined : sized(Buffer.from(value as string));
    default: {
      const size = 'size' in type ? type.size : undefined;
      const unscaled = decimal && integerIn(value, decimal.scale);
      if (decimal && (unscaled === undefined || String(unscaled).replace('-', '').length > decimal.precision))
        return undefined;
      const bytes = unscaled === undefined ? bytesIn(value) : twosComplement(unscaled, size);
      return size === undefined ? bytes && sized(bytes) : bytes?.length === size ? bytes : undefined;
    }
  }
}

/** Big-endian, in at least `size` bytes. */
function twosComplement(integer: bigint, size = 1): Buffer {
  let width = size;
  while (BigInt.asIntN(8 * width, integer) !== integer) width++;
  return Buffer.from(
    BigInt.asUintN(8 * width, integer)
      .toString(16)
      .padStart(2 * width, '0'),
    'hex',
  );
}
