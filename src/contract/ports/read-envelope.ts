import { type Path, parsePointer, valueAt } from '../../core/json/pointer.ts';
import { isObject, type Json, members } from '../../core/json/value.ts';
import { hintOf } from '../../io/formats/hint.ts';
import { type DataFile, textAt, textsAt } from '../files/data-file.ts';
import { SetupError } from '../files/setup-error.ts';
import { type HeaderSchemas, headersDescribedWith } from '../schema/header-schemas.ts';
import type { SchemaNode } from '../schema/node.ts';
import { type EnvelopeRules, type Labels, NO_ENVELOPE } from './envelope.ts';
import { headerHint } from './header-values.ts';
import { allowsHeader } from './label-limits.ts';
import { whyNotProperty } from './properties.ts';

interface AsWritten {
  key?: string;
  outputKey?: string;
  headers?: Json;
  properties?: Json;
  passes?: { key?: boolean; headers?: string[]; properties?: string[] };
}

const POINTER = /^\/([^~]|~[01])*$/;

/** `messages` are the contract's `input` and its own `output`. `schemaAt` loads the schema under a key of the file. */
export function readEnvelope(
  source: DataFile,
  messages: { input: SchemaNode; output?: SchemaNode },
  schemaAt: (key: string) => SchemaNode | undefined,
): EnvelopeRules {
  const { key, outputKey, headers, properties, passes } = source.value as AsWritten;
  const headerSchemas = (role: 'input' | 'output'): HeaderSchemas | undefined => {
    const schema = schemaAt(`${role}Headers`);
    if (schema === undefined) return headersDescribedWith(messages[role]);
    refuseMapOfNames(source, `${role}Headers`, schema);
    return schema === true ? undefined : [{ payload: true, headers: schema }];
  };
  const [inputHeaders, outputHeaders] = [headerSchemas('input'), headerSchemas('output')];
  if (
    [key, outputKey, headers, properties, passes, inputHeaders, outputHeaders].every(
      (each) => each === undefined,
    )
  )
    return NO_ENVELOPE;
  const rules: EnvelopeRules = {
    key: key === undefined ? undefined : parsePointer(key),
    outputKey: outputKey === undefined ? undefined : parsePointer(outputKey),
    headers: labelsAt(source, 'headers', messages.input),
    properties: labelsAt(source, 'properties', messages.input),
    inputHeaders,
    outputHeaders,
    passesKey: passes?.key ?? false,
    passesHeaders: passes?.headers ?? [],
    passesProperties: passes?.properties ?? [],
  };
  refuseUnfitTexts(source, rules);
  return rules;
}

/** A header may well be a path, as a CloudEvent's source is. So a text is a pointer only if it names a field of the input. */
function labelsAt(source: DataFile, part: 'headers' | 'properties', input: SchemaNode): Labels {
  const { names, types } = hintOf([input]);
  const known = [textAt(source, ['key']), valueAt(source.value, ['id'])].flat();
  const isPointer = (text: string): boolean => {
    if (!POINTER.test(text)) return false;
    const [first = ''] = parsePointer(text);
    return names.includes(first) || (types.has('array') && /^\d+$/.test(first)) || known.includes(text);
  };
  return Object.fromEntries(
    Object.entries(textsAt(source, [part])).map(([name, text]) => [
      name,
      isPointer(text) ? parsePointer(text) : text,
    ]),
  );
}

/** Read as a schema, `{ tenant: { type: string } }` would allow anything. */
function refuseMapOfNames(source: DataFile, key: string, schema: SchemaNode): void {
  const written = valueAt(source.value, [key]) ?? null;
  const { types } = headerHint(schema);
  const saysNothing = isObject(written) && members(written).length > 0 && Object.keys(schema).length === 0;
  if (!saysNothing && (types.size === 0 || types.has('object'))) return;
  refuse(
    source,
    [key],
    `"${key}" must be the schema of an object, which holds all the headers`,
    'Write it as in { required: [tenant], properties: { tenant: { type: string } } }.',
  );
}

function refuseUnfitTexts(source: DataFile, { headers, properties, inputHeaders }: EnvelopeRules): void {
  for (const [name, text] of Object.entries(headers))
    if (typeof text === 'string' && inputHeaders?.every((each) => !allowsHeader(each.headers, name, text)))
      refuse(
        source,
        ['headers', name],
        `the header "${name}" is sent as "${text}", which its schema does not allow`,
        'Change one of them.',
      );
  for (const [name, text] of Object.entries(properties)) {
    const why = typeof text === 'string' && whyNotProperty(name, text);
    if (why) refuse(source, ['properties', name], `the property "${name}" cannot be "${text}"`, `It ${why}.`);
  }
}

function refuse(source: DataFile, path: Path, problem: string, remedy: string): never {
  throw new SetupError(problem, remedy, source.locate(path));
}
