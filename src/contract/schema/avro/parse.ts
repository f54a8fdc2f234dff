import { type Path, valueAt } from '../../../core/json/pointer.ts';
import { stringifyJson } from '../../../core/json/stringify.ts';
import { isObject, type Json, type JsonObject } from '../../../core/json/value.ts';
import type { DataFile } from '../../files/data-file.ts';
import { SetupError } from '../../files/setup-error.ts';
import { suggest } from '../../files/suggest.ts';
import { DAY, type TimeType } from '../native/times.ts';
import {
  type AvroEnum,
  type AvroField,
  type AvroRecord,
  type AvroType,
  branchName,
  describeType,
  type Logical,
  type Named,
  PRIMITIVES,
} from './types.ts';
import { plainValue, spellDefault } from './values.ts';

/** The named types by their full names. */
export type AvroNames = Map<string, AvroType>;

const NAME = /^[A-Za-z_]\w*$/;
const NAME_REMEDY = 'Use letters, digits and "_", and start with a letter.';
const UNITS = { millis: 1_000_000n, micros: 1000n, nanos: 1n };
/** Each logical type of time, after the type that it annotates. */
const TIMES = new Map<string, TimeType>([
  ['int date', { shape: 'date', unit: DAY }],
  ['int time-millis', { shape: 'time', unit: UNITS.millis }],
  ['long time-micros', { shape: 'time', unit: UNITS.micros }],
  ...Object.entries(UNITS).flatMap(([name, unit]): [string, TimeType][] => [
    [`long timestamp-${name}`, { shape: 'instant', unit }],
    [`long local-timestamp-${name}`, { shape: 'local', unit }],
  ]),
]);

/** Parses the schema at `start`, and adds its types to `names`. `declare` may add a name that is missing there. */
export function parseAvro(
  source: DataFile,
  start: Path,
  names: AvroNames = new Map(),
  declare?: (fullName: string) => void,
): AvroType {
  const fields: [AvroField, Path][] = [];
  const own = new Set<string>();

  function refuse(path: Path, problem: string, remedy: string): never {
    throw new SetupError(problem, remedy, source.locate(path));
  }

  function typeAt(path: Path, namespace: string): AvroType {
    const written = valueAt(source.value, path);
    if (typeof written === 'string') return typeNamed(written, {}, path, namespace);
    if (Array.isArray(written)) return unionAt(path, written, namespace);
    if (!isObject(written) || written.type === undefined)
      return refuse(
        path,
        written === undefined ? `"${path.at(-1)}" is missing` : 'this is not an Avro type',
        'Write a name such as "string" or "null" in quotes, a list for a union, or an object with a "type".',
      );
    const { type: kind } = written;
    if (kind === 'array' || kind === 'map')
      return { kind, written, items: typeAt([...path, kind === 'map' ? 'values' : 'items'], namespace) };
    if (kind === 'record' || kind === 'error') return recordAt(path, namedAt(path, written, namespace));
    if (kind === 'enum') return declared(path, enumAt(path, namedAt(path, written, namespace)));
    if (kind === 'fixed') {
      const { size } = written;
      if (typeof size !== 'number' || !Number.isInteger(size) || size < 0)
        refuse([...path, 'size'], 'a fixed needs a "size"', 'Give its number of bytes.');
      return declared(path, {
        kind,
        size,
        logical: logicalAt(path, written),
        ...namedAt(path, written, namespace),
      });
    }
    return typeof kind === 'string'
      ? typeNamed(kind, written, path, namespace)
      : typeAt([...path, 'type'], namespace);
  }

  function typeNamed(name: string, written: JsonObject, path: Path, namespace: string): AvroType {
    const kind = PRIMITIVES.find((each) => each === name);
    if (kind) return { kind, written, logical: logicalAt(path, written) };
    const fullName = qualified(name, namespace);
    if (!names.has(fullName) && !names.has(name)) declare?.(fullName);
    const remedy = ['record', 'enum', 'fixed', 'array', 'map'].includes(name)
      ? `Put it in an object of its own: "type": { "type": "${name}", … }.`
      : `Declare it earlier, or in a .avsc file beside this one. ${suggest(name, [...PRIMITIVES, ...names.keys()])}`;
    return names.get(fullName) ?? names.get(name) ?? refuse(path, `there is no type "${name}"`, remedy);
  }

  function unionAt(path: Path, written: Json[], namespace: string): AvroType {
    const branches = written.map((_, index) => typeAt([...path, String(index)], namespace));
    if (branches.some(({ kind }) => kind === 'union'))
      refuse(path, 'a union holds a union', 'Make one list of them.');
    refuseRepeats(path, branches.map(branchName), 'branch');
    return { kind: 'union', branches };
  }

  function namedAt(path: Path, written: JsonObject, outer: string): Named {
    const { name, namespace = outer, aliases } = written;
    if (typeof name !== 'string') refuse(path, 'this has no "name"', 'Give it one.');
    if (!NAME.test(name.split('.').at(-1) ?? ''))
      refuse([...path, 'name'], `"${name}" is not a name in Avro`, NAME_REMEDY);
    return {
      name: qualified(name, String(namespace ?? '')),
      aliases: Array.isArray(aliases) ? aliases.map(String) : [],
      written,
    };
  }

  function declared<Type extends AvroType & Named>(path: Path, type: Type): Type {
    if (own.has(type.name))
      refuse([...path, 'name'], `"${type.name}" is declared twice`, 'Write just its name the second time.');
    own.add(type.name);
    names.set(type.name, type);
    return type;
  }

  function enumAt(path: Path, named: Named): AvroEnum {
    const symbols = listAt(path, named, 'symbols').map(String);
    const odd = symbols.find((symbol) => !NAME.test(symbol));
    if (odd !== undefined) refuse([...path, 'symbols'], `"${odd}" is not a symbol in Avro`, NAME_REMEDY);
    refuseRepeats([...path, 'symbols'], symbols, 'symbol');
    const usual = symbols.find((symbol) => symbol === named.written.default);
    if (usual === undefined && named.written.default !== undefined)
      refuse(
        [...path, 'default'],
        'the default of this enum is not one of its symbols',
        'Choose one of them.',
      );
    return { kind: 'enum', ...named, symbols, default: usual };
  }

  function recordAt(path: Path, named: Named): AvroRecord {
    const record = declared<AvroRecord>(path, { kind: 'record', ...named, fields: [] });
    const namespace = named.name.replace(/\.?[^.]*$/, '');
    record.fields = listAt(path, named, 'fields').map((written, index) => {
      const at = [...path, 'fields', String(index)];
      if (!isObject(written)) refuse(at, 'this is not a field', 'Write { "name": …, "type": … }.');
      const field = {
        ...namedAt(at, { ...written, namespace: '' }, ''),
        written,
        type: typeAt([...at, 'type'], namespace),
      };
      fields.push([field, at]);
      return field;
    });
    refuseRepeats(
      [...path, 'fields'],
      record.fields.map(({ name }) => name),
      'field',
    );
    return record;
  }

  function listAt(path: Path, { name, written }: Named, key: string): Json[] {
    const list = written[key];
    return Array.isArray(list)
      ? list
      : refuse([...path, key], `"${name}" has no list of "${key}"`, 'Give it one.');
  }

  function refuseRepeats(path: Path, all: string[], noun: string): void {
    const at = all.findIndex((name, index) => all.indexOf(name) < index);
    if (at >= 0)
      refuse([...path, String(at)], `the ${noun} "${all[at]}" is given twice`, 'Remove or rename one.');
  }

  /** A logical type that is unknown, or is on the wrong type, is ignored, as the specification says. */
  function logicalAt(
    path: Path,
    { type, logicalType: name, precision, scale = 0 }: JsonObject,
  ): Logical | undefined {
    if (typeof name !== 'string') return undefined;
    const time = TIMES.get(`${type} ${name}`);
    if (time || (name === 'uuid' && type === 'string')) return { name, time };
    if (name !== 'decimal' || (type !== 'bytes' && type !== 'fixed')) return undefined;
    const decimal = { precision: Number(precision), scale: Number(scale) };
    if (
      Object.values(decimal).every(Number.isInteger) &&
      decimal.scale >= 0 &&
      decimal.precision >= (decimal.scale || 1)
    )
      return { name, decimal };
    const remedy = 'Give "precision", its number of digits, and a "scale" that is no larger.';
    return refuse([...path, 'precision'], 'this decimal has no valid precision and scale', remedy);
  }

  const root = typeAt(start, '');
  for (const [field, at] of fields) {
    const { name, type, written } = field;
    if (type.kind === 'record' && plainValue(type) === undefined)
      refuse(at, `"${name}" holds itself, so no message could end`, 'Put it in a union with "null".');
    if (written.default === undefined) continue;
    field.default = spellDefault(type, written.default);
    if (field.default === undefined)
      refuse(
        [...at, 'default'],
        `the default of "${name}", ${stringifyJson(written.default)}, is not of its type, ${describeType(type)}`,
        written.default === null ? 'Make the type a union with "null".' : 'Change one of them.',
      );
  }
  return root;
}

function qualified(name: string, namespace: string): string {
  return name.includes('.') || !namespace ? name : `${namespace}.${name}`;
}
