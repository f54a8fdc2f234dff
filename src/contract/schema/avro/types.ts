import type { Json, JsonObject } from '../../../core/json/value.ts';
import type { TimeType } from '../native/times.ts';

export const PRIMITIVES = ['null', 'boolean', 'int', 'long', 'float', 'double', 'bytes', 'string'] as const;

/** An Avro schema after parsing. Names are resolved, so the graph may have cycles. */
export type AvroType =
  | AvroScalar
  | AvroRecord
  | AvroEnum
  | AvroUnion
  | { kind: 'array' | 'map'; items: AvroType; written: JsonObject };

export type AvroScalar = { logical?: Logical; written: JsonObject } & (
  | { kind: (typeof PRIMITIVES)[number] }
  | (Named & { kind: 'fixed'; size: number })
);

export interface Logical {
  name: string;
  time?: TimeType;
  decimal?: { precision: number; scale: number };
}

export interface Named {
  /** With its namespace. */
  name: string;
  aliases: string[];
  /** The declaration as it stands in its file. */
  written: JsonObject;
}

export interface AvroRecord extends Named {
  kind: 'record';
  fields: AvroField[];
}

export interface AvroField extends Named {
  type: AvroType;
  /** In our own spelling. */
  default?: Json;
}

export interface AvroEnum extends Named {
  kind: 'enum';
  symbols: string[];
  default?: string;
}

export interface AvroUnion {
  kind: 'union';
  branches: AvroType[];
}

export function shortName(fullName: string): string {
  return fullName.slice(fullName.lastIndexOf('.') + 1);
}

/** What tells a branch from the others of its union. */
export function branchName(type: AvroType): string {
  return 'name' in type ? type.name : type.kind;
}

export function describeType(type: AvroType): string {
  if (type.kind === 'union') return type.branches.map(describeType).join(' or ');
  const { name, decimal } = ('logical' in type && type.logical) || {};
  if (name) return decimal ? `decimal(${decimal.precision}, ${decimal.scale})` : name;
  if (type.kind === 'fixed') return `fixed ${type.name} of ${type.size} bytes`;
  return 'name' in type ? `${type.kind} ${type.name}` : type.kind;
}

/** Values in a union are plain, except that records with the same fields go under their names: nothing else tells them apart. */
export function needsName({ branches }: AvroUnion, branch: AvroType): boolean {
  const namesOf = ({ fields }: AvroRecord): string => String(fields.map(({ name }) => name).sort());
  return (
    branch.kind === 'record' &&
    branches.some(
      (other) => other !== branch && other.kind === 'record' && namesOf(other) === namesOf(branch),
    )
  );
}

export function inBranch(union: AvroUnion, branch: AvroType, value: Json): Json {
  return needsName(union, branch) ? { [shortName(branchName(branch))]: value } : value;
}

/** The schema as one document that needs no other. If it `isBare`, it has only what decides the bytes on the wire. */
export function avroDocument(root: AvroType, isBare = false): Json {
  const declared = new Set<string>();
  function documentOf(type: AvroType): Json {
    if (type.kind === 'union') return type.branches.map(documentOf);
    const rest: JsonObject = { ...(isBare ? {} : type.written), type: type.kind };
    if ('items' in type)
      return { ...rest, [type.kind === 'map' ? 'values' : 'items']: documentOf(type.items) };
    if (!('name' in type)) return Object.keys(rest).length > 1 ? rest : type.kind;
    if (declared.has(type.name)) return type.name;
    declared.add(type.name);
    const name = shortName(type.name);
    const namespace = type.name.slice(0, -name.length).replace(/\.$/, '');
    const named = { ...rest, name, ...((namespace || type !== root) && { namespace }) };
    if (type.kind === 'fixed') return { ...named, size: type.size };
    if (type.kind === 'enum') return { ...named, symbols: type.symbols };
    const fields = type.fields.map((field) => ({
      ...(isBare ? {} : field.written),
      name: field.name,
      type: documentOf(field.type),
    }));
    return { ...named, fields };
  }
  return documentOf(root);
}
