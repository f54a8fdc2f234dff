import { WHOLE } from '../../core/json/delimiter.ts';
import { memo } from '../../core/json/memo.ts';
import { type Path, valueAt } from '../../core/json/pointer.ts';
import { isObject } from '../../core/json/value.ts';
import { type FormatChoice, formatNamed, JSON_FORMAT, parseFormat } from '../../io/formats/catalogue.ts';
import { type Codec, codecOf } from '../../io/formats/codec.ts';
import { hintOf } from '../../io/formats/hint.ts';
import type { Contract } from '../contract.ts';
import { QUERY } from '../databases/settings.ts';
import type { DataFile } from '../files/data-file.ts';
import { SetupError } from '../files/setup-error.ts';
import { stageOfInput } from '../inputs/as-main-input.ts';
import { nativesOf } from '../schema/native/native.ts';
import type { SchemaNode } from '../schema/node.ts';
import type { Stage } from '../stage.ts';
import { ROLES, type Role, traitsOf, type Wire } from './wiring.ts';

export type Formats = Record<Role, FormatChoice>;
/** A wire that carries JSON has none. */
export type Codecs = Partial<Record<Role, Codec>>;

export const ALL_JSON: Formats = { input: JSON_FORMAT, output: JSON_FORMAT, errors: JSON_FORMAT };

/** Reads a row with a key for every column, even where its cell is empty. */
const NULL_IF_EMPTY: SchemaNode = { additionalProperties: { type: ['string', 'null'] } };

export function readFormats(source: DataFile): Formats {
  const [input, output, errors] = ROLES.map((role) => {
    const path = typeof valueAt(source.value, ['format']) === 'string' ? ['format'] : ['format', role];
    // Rows have no format.
    if (isQuery(source, role)) return JSON_FORMAT;
    return parseFormat((valueAt(source.value, path) as string | undefined) ?? 'json', source.locate(path));
  }) as [FormatChoice, FormatChoice, FormatChoice];
  const formats = { input, output, errors };
  return valueAt(source.value, ['registry']) === true ? withRegistry(formats, source) : formats;
}

/** The registry is for the wires in Avro or Protobuf. Only where there are none is it for those in JSON. */
function withRegistry(formats: Formats, source: DataFile): Formats {
  const hasSchemas = ({ name }: FormatChoice): boolean => formatNamed(name)?.schemaFile !== undefined;
  const isForJson = !hasSchemas(formats.input) && !hasSchemas(formats.output);
  const roles = ROLES.filter(
    (role) =>
      !isQuery(source, role) && (hasSchemas(formats[role]) || (isForJson && formats[role].name === 'json')),
  );
  if (roles.some((role) => role !== 'errors'))
    return {
      ...formats,
      ...Object.fromEntries(roles.map((role) => [role, { ...formats[role], hasRegistry: true }])),
    };
  const problem = `a schema registry has no schemas for ${formats.input.name}`;
  throw new SetupError(
    problem,
    'Use the format avro, protobuf or json, or remove "registry".',
    source.locate(['registry']),
  );
}

function isQuery(source: DataFile, role: Role): boolean {
  return valueAt(source.value, [role, 'transport']) === QUERY;
}

export function hasRegistry({ formats }: Stage): boolean {
  return ROLES.some((role) => formats[role].hasRegistry);
}

/** From `FORMAT`, or `INPUT,OUTPUT`, or `INPUT,OUTPUT,ERRORS`. */
export function parseFormats(words: string): Formats {
  const all = words.split(/,(?![^{]*\})/).map((word) => parseFormat(word.trim()));
  if (all.length > ROLES.length)
    throw new SetupError(`"${words}" names too many formats`, 'Write one, or INPUT,OUTPUT as in text,json.');
  const [input = JSON_FORMAT, output = input, errors = output] = all;
  return { input, output, errors };
}

/** The reverse of `parseFormats`. `undefined` if every wire is JSON. */
export function describeFormats(stage: Stage | undefined): string | undefined {
  if (!stage || isAllJson(stage)) return undefined;
  return ROLES.map((role) => stage.formats[role])
    .map(({ name, argument }) => (argument ? `${name}:${argument}` : name))
    .join();
}

export function isAllJson({ formats }: Stage): boolean {
  return ROLES.every((role) => formats[role].name === 'json' && !formats[role].hasRegistry);
}

export const codecsOf: (stage: Stage) => Codecs = memo(makeCodecs);

/** The codecs of the input, the output, and each `inputs.NAME` and `outputs.NAME`, where they have one. */
export const codecsByPort = memo((stage: Stage): Map<string, Codec> => {
  const { input, output } = codecsOf(stage);
  // Named outputs are JSON beside a format of text, whose root or columns would not suit them.
  const named = output?.format.binary && output.format.spoil ? [...stage.contract.outputs] : [];
  const all: [string, Codec | undefined][] = [
    ['input', input],
    ['output', output],
    ...[...stage.inputs.keys()].map((name): [string, Codec | undefined] => [
      `inputs.${name}`,
      codecsOf(stageOfInput(stage, name)).input,
    ]),
    ...named.map(([name, schema]): [string, Codec | undefined] => [
      `outputs.${name}`,
      codecOfNamed(stage, stage.outputs.get(name) as Wire, schema),
    ]),
  ];
  return new Map(all.filter((entry): entry is [string, Codec] => entry[1] !== undefined));
});

/** It has the format of the main output and its own schema. With no registry and no schema of that format, it is JSON. */
function codecOfNamed(stage: Stage, wire: Wire, schema: SchemaNode): Codec | undefined {
  const codec = codecOf(stage.formats.output, [schema], { isStream: isStream(wire) });
  return codec && lacksSchema(codec) ? undefined : codec;
}

function isStream(wire: Wire): boolean {
  return wire.transport !== 'reply' && (traitsOf(wire) ?? { isStream: true }).isStream === true;
}

/** With a registry, an output says which schema wrote it. */
function lacksSchema({ format, context: { schema, isInput, hasRegistry } }: Codec): boolean {
  if (!format.schemaFile || (hasRegistry && !isInput)) return false;
  return !nativesOf(schema).some((native) => native.format === format.name);
}

/**
 * A field that passes through keeps its type, so each codec also takes type hints from the stage's other schemas
 * and from the rest of the pipeline.
 */
function makeCodecs(stage: Stage): Codecs {
  const { contract, formats, neighbours = [] } = stage;
  const { input, output, carries, errors } = contract;
  const others = [contract, ...neighbours].flatMap(schemasOf);
  const carried = carries.map(({ to, from }) => placedAt(to, partAt(input, from)));
  const record = placedAt(errors?.original ?? [], input);
  const hasHeader = [formats.input, formats.output].some(({ name }) => formatNamed(name)?.header);
  const fieldsIn = hasHeader ? inputFields(stage) : [];
  const fieldsOut = hasHeader ? [...new Set([...fieldsIn, ...hintOf([output, ...carried]).names])] : [];
  return {
    input: codecFor(stage, 'input', [input, ...others], fieldsIn),
    output: codecFor(stage, 'output', [output, ...carried, ...others], fieldsOut),
    errors: codecOf(formats.errors, [record], { isStream: false, isRecord: true }),
  };
}

/** The fields of the examples come first, in their order, since a stage may take its columns by position. */
function inputFields({ name, contract, formats }: Stage): string[] {
  const { input, when = true, keeps = true, control = true, preamble } = contract;
  const hasHeader = formatNamed(formats.input.name)?.header;
  const examples = contract.examples(codecOf(formats.input, [hasHeader ? NULL_IF_EMPTY : input]));
  const seen = [...examples, ...preamble].flatMap(({ value }) => (isObject(value) ? Object.keys(value) : []));
  const fields = [...new Set([...seen, ...hintOf([input, when, keeps, control]).names])];
  if (fields.length > 0 || !hasHeader) return fields;
  throw new SetupError(
    `the input of "${name}" has a header, and its contract names no field`,
    'List the fields under "properties" in "input", or give "examples".',
    { file: contract.file },
  );
}

function codecFor(
  stage: Stage,
  role: 'input' | 'output',
  schemas: SchemaNode[],
  fields: string[],
): Codec | undefined {
  const wire = stage.wiring[role];
  const codec = codecOf(stage.formats[role], schemas, {
    isStream: isStream(wire),
    isInput: role === 'input',
    fields,
  });
  if (codec && lacksSchema(codec))
    throw new SetupError(
      `the ${role} of "${stage.name}" is in ${codec.title}, and its contract gives no such schema for it`,
      `Write "${role}: ${codec.format.schemaFile}", or change the "format" of the stage.`,
      { file: stage.contract.file },
    );
  if (isStream(wire) && codec?.delimiter === WHOLE)
    throw new SetupError(
      `the ${role} of "${stage.name}" is a stream of bytes, and the binary format "${codec.format.name}" has no framing`,
      'Give the format a "framing", or use a transport that carries whole messages. See docs/reference/api.md.',
    );
  return codec;
}

function schemasOf({ input, when = true, keeps = true, control = true, output }: Contract): SchemaNode[] {
  return [input, when, keeps, control, output];
}

export function placedAt(path: Path, schema: SchemaNode): SchemaNode {
  return path.reduceRight((inner: SchemaNode, key) => ({ properties: { [key]: inner } }), schema);
}

export function partAt(schema: SchemaNode | undefined, path: Path, seen = new Set<SchemaNode>()): SchemaNode {
  const [key, ...rest] = path;
  if (key === undefined || typeof schema !== 'object' || seen.has(schema))
    return key === undefined ? (schema ?? true) : true;
  const { $ref, allOf = [], anyOf = [], oneOf = [], properties = {}, items, additionalProperties } = schema;
  const own = Object.hasOwn(properties, key) ? properties[key] : (items ?? additionalProperties);
  const beside = [$ref?.target, ...allOf, ...anyOf, ...oneOf];
  return { anyOf: [partAt(own, rest), ...beside.map((each) => partAt(each, path, seen.add(schema)))] };
}
