// Protobuf's rules of evolution. Numbers and types decide what a reader gets, and names do not.
import type { DescEnum, DescField, DescMessage } from '@bufbuild/protobuf';
import { stringifyJson } from '../../../core/json/stringify.ts';
import { type Json, member } from '../../../core/json/value.ts';
import { type Incompatibility, inside, type Parties } from '../native/incompatibility.ts';
import { INT32, type Range, spellInteger } from '../native/scalars.ts';
import {
  isRequired,
  plainValue,
  rangeOf,
  requiredPart,
  SPELT_AS_JSON,
  typeName,
  type ValueType,
  valueTypeOf,
  wrappedIn,
} from './values.ts';

export function protobufIncompatibilities(
  root: DescMessage,
  readersRoot: DescMessage,
  { from, to }: Parties,
): Incompatibility[] {
  const compared = new Map<DescMessage, Set<DescMessage>>();
  const broken = (rule: string, words: string, witness: Json): Incompatibility[] => [
    { path: [], rule, words, witness },
  ];

  function compareMessages(writer: DescMessage, reader: DescMessage): Incompatibility[] {
    const readers = compared.get(writer) ?? new Set();
    if (readers.has(reader)) return [];
    compared.set(writer, readers.add(reader));
    const base = requiredPart(writer);
    const inFields = writer.fields.flatMap((field) =>
      inside(field.name, compareField(field, reader), (part) => ({ ...base, [field.name]: part })),
    );
    const missing = reader.fields
      .filter(
        (field) =>
          isRequired(field) && !writer.fields.some((own) => own.number === field.number && isRequired(own)),
      )
      .map(({ name, number }) => ({
        path: [name],
        rule: 'required',
        words: `${to} requires field ${number}, and ${from} may leave it out.`,
        witness: base,
      }));
    const merged = reader.oneofs.flatMap((oneof) => {
      const [first, ...others] = writer.fields.filter(({ number }) =>
        oneof.fields.some((each) => each.number === number),
      );
      const second = others.find((other) => !other.oneof || other.oneof !== first?.oneof);
      if (!first || !second) return [];
      const words = `${from} may set both "${first.name}" and "${second.name}". In ${to} they are in the oneof "${oneof.name}", which keeps only one.`;
      const witness = { ...base, [first.name]: plainField(first), [second.name]: plainField(second) };
      return [{ path: [second.name], rule: 'oneof', words, witness }];
    });
    return [...inFields, ...missing, ...merged];
  }

  function compareField(field: DescField, reader: DescMessage): Incompatibility[] {
    const { name, number } = field;
    const namesake = reader.fields.find((each) => each.name === name);
    if (namesake && namesake.number !== number)
      return broken(
        'number',
        `It is field ${number} in ${from} and ${namesake.number} in ${to}, so its value is lost or lands in another field.`,
        plainField(field),
      );
    const other = reader.fields.find((each) => each.number === number);
    if (!other) return [];
    const type = valueTypeOf(field);
    if (field.fieldKind === 'list' && other.fieldKind !== 'list' && other.fieldKind !== 'map')
      return broken(
        'repeated',
        `Field ${number} is repeated in ${from}. ${to} takes one value, and loses the others.`,
        [plainValue(type), plainValue(type)],
      );
    const [was, is] = [entryOf(field), entryOf(other)];
    if ((field.fieldKind === 'map' || other.fieldKind === 'map') && was && is) {
      const [keys, values] = [compareTypes(was[0], is[0]), compareTypes(was[1], is[1])];
      const entry = (key: Json, value: Json): Json => entryIn(field, key, value);
      return [
        ...inside(undefined, keys, (key) => entry(key, plainValue(was[1]))),
        ...inside('*', values, (value) => entry(plainValue(was[0]), value)),
      ];
    }
    if (field.fieldKind === 'map' || other.fieldKind === 'map')
      return broken('type', `Field ${number} is a map in only one of ${from} and ${to}.`, plainField(field));
    return inField(field, compareTypes(type, valueTypeOf(other)));
  }

  function compareTypes(writer: ValueType, reader: ValueType): Incompatibility[] {
    const [was, is] = [typeName(writer), typeName(reader)];
    if (isMessage(writer) && isMessage(reader)) {
      const found = compareMessages(writer, reader);
      if (!SPELT_AS_JSON.has(was) && !wrappedIn(writer)) return found;
      // A well-known type is spelt as one value, and not by its fields.
      return found.map((each) => ({
        ...each,
        path: [],
        witness: member(each.witness, 'value') ?? plainValue(writer),
      }));
    }
    if (isEnum(writer) && isEnum(reader)) return compareEnums(writer, reader);
    if (was === is || (is === 'bytes' && (was === 'string' || isMessage(writer)))) return [];
    const [old, next] = [integersOf(writer), integersOf(reader)];
    if (!old || old.encoding !== next?.encoding)
      return broken('type', `${from} writes ${was}, which ${to} cannot read as ${is}.`, plainValue(writer));
    const [least, greatest] = next.range;
    const beyond = old.range[1] > greatest ? greatest + 1n : old.range[0] < least ? least - 1n : undefined;
    if (beyond === undefined) return [];
    return broken(
      'type',
      `${from} writes ${was}. ${to} reads ${is}, which changes a value that does not fit.`,
      spellInteger(beyond),
    );
  }

  function compareEnums(writer: DescEnum, reader: DescEnum): Incompatibility[] {
    return writer.values.flatMap(({ name, number }) => {
      const namesake = reader.values.find((each) => each.name === name);
      if (namesake && namesake.number !== number)
        return broken('number', `${name} is ${number} in ${from}, and ${namesake.number} in ${to}.`, name);
      if (reader.open || reader.values.some((each) => each.number === number)) return [];
      return broken(
        'enum',
        `${from} may write ${name}. The enum of ${to} is closed and has no value ${number}, so the field reads as unset.`,
        name,
      );
    });
  }

  return compareTypes(root, readersRoot);
}

function isMessage(type: ValueType): type is DescMessage {
  return typeof type !== 'number' && type.kind === 'message';
}

function isEnum(type: ValueType): type is DescEnum {
  return typeof type !== 'number' && type.kind === 'enum';
}

/** Types with the same encoding can read each other's values, as far as their ranges allow. */
function integersOf(type: ValueType): { encoding: string; range: Range } | undefined {
  if (typeof type !== 'number') return isEnum(type) ? { encoding: 'varint', range: INT32 } : undefined;
  const name = typeName(type);
  const range = name === 'bool' ? ([0n, 1n] as const) : rangeOf(type);
  return range && { encoding: /^sint|fixed\d+/.exec(name)?.[0] ?? 'varint', range };
}

/** The types of the key and the value. On the wire, a map is a list of messages with those as fields 1 and 2. */
function entryOf(field: DescField): [ValueType, ValueType] | undefined {
  if (field.fieldKind === 'map') return [field.mapKey, valueTypeOf(field)];
  const [key, value] = [1, 2].map((number) => field.message?.fields.find((each) => each.number === number));
  return field.fieldKind === 'list' && key && value ? [valueTypeOf(key), valueTypeOf(value)] : undefined;
}

function entryIn(field: DescField, key: Json, value: Json): Json {
  if (field.fieldKind === 'map') return { [typeof key === 'string' ? key : stringifyJson(key)]: value };
  const nameOf = (number: number): string =>
    field.message?.fields.find((each) => each.number === number)?.name ?? '';
  return [{ [nameOf(1)]: key, [nameOf(2)]: value }];
}

export function plainField(field: DescField): Json {
  const value = plainValue(valueTypeOf(field));
  return field.fieldKind === 'map'
    ? entryIn(field, plainValue(field.mapKey), value)
    : field.fieldKind === 'list'
      ? [value]
      : value;
}

/** What was found in the type of a field, as found in the field, which may hold many values of that type. */
export function inField(field: DescField, found: Incompatibility[]): Incompatibility[] {
  if (field.fieldKind === 'map')
    return inside('*', found, (part) => entryIn(field, plainValue(field.mapKey), part));
  return field.fieldKind === 'list' ? inside('*', found, (part) => [part]) : found;
}
