import { createHash } from 'node:crypto';
import type { Contract } from '../../contract/contract.ts';
import { SetupError } from '../../contract/files/setup-error.ts';
import {
  headerOf,
  isSameName,
  labelText,
  markOf,
  namedIn,
  overlaid,
  pointersAmong,
} from '../../contract/ports/envelope.ts';
import { asDeclared, headerHint, headerValues } from '../../contract/ports/header-values.ts';
import { canCarryHeader } from '../../contract/ports/label-limits.ts';
import { headerSchemasFor } from '../../contract/schema/header-schemas.ts';
import type { Keywords, SchemaNode } from '../../contract/schema/node.ts';
import { accepts } from '../../contract/schema/validator.ts';
import { memo } from '../../core/json/memo.ts';
import { outside, valuesIn } from '../../core/json/places.ts';
import { withValueAt } from '../../core/json/pointer.ts';
import { canonical } from '../../core/json/stringify.ts';
import { type Json, members } from '../../core/json/value.ts';
import type { Envelope, Message } from '../../core/message.ts';
import { type Style, VARIED } from '../values/search.ts';
import { describeObstacle, generateValue } from '../values/value.ts';

/** An empty header is left to the schema's `enum`: many clients take it for none. */
const STYLE: Style = { ...VARIED, mayStray: false, span: 1_000_000_000, shuns: (value) => value === '' };
const TRIES = 8;

const asObject = memo((schema: Keywords): Keywords => ({ type: ['object'], allOf: [schema] }));

/** Adds the headers that the input's schema describes, and gives each its type. One that must pass through gets a mark. */
export function withGeneratedHeaders(contract: Contract, message: Message, set: Envelope): Envelope {
  const { inputHeaders, passesHeaders } = contract.envelope;
  const marksFor = (names: string[]): Envelope => ({
    headers: Object.fromEntries(
      names.map((name) => [name, headerOf(message.envelope, name) ?? markOf(message, name)]),
    ),
  });
  if (!inputHeaders || !contract.carriers?.input?.headers) return overlaid(marksFor(passesHeaders), set);
  const seed = seedOf(contract, message.headersLike ?? message);
  const schemas = headerSchemasFor(inputHeaders, message.value);
  const tried: Envelope[] = [];
  // The headers that are set may rule out some of what is generated, or a scenario may set a wrong one on purpose.
  for (let turn = seed; turn < seed + TRIES; turn++) {
    const schema = schemas[turn % schemas.length] as SchemaNode;
    const { names } = headerHint(schema);
    const undeclared = passesHeaders.filter((name) => !names.some((each) => isSameName(each, name)));
    const headers = generated(contract, schema, turn);
    if (!headers) continue;
    const envelope = typed(overlaid(overlaid(marksFor(undeclared), { headers }), set), schema);
    if (accepts(schema, headerValues(envelope, schema, contract.carriers.input))) return envelope;
    tried.push(envelope);
  }
  if (tried[0]) return tried[0];
  throw new SetupError(
    `${contract.carriers.input.title} cannot carry the headers that the schema asks for`,
    'Give the header a value under "headers", or a narrower schema.',
    { file: contract.file },
  );
}

/** `undefined` if the transport cannot carry one of them. */
function generated(contract: Contract, schema: SchemaNode, seed: number): Record<string, string> | undefined {
  if (schema === true) return {};
  const { envelope, carriers, file } = contract;
  const { names, required } = headerHint(schema);
  const wanted = names.filter((name) => envelope.passesHeaders.some((each) => isSameName(each, name)));
  const { value, obstacle } = generateValue(schema && asObject(schema), seed, {
    ...STYLE,
    wanted: wanted.map((name) => [name]),
  });
  if (obstacle)
    throw new SetupError(
      `cannot make headers that fit their schema: ${describeObstacle(obstacle)}`,
      'Add "examples" to the schema.',
      { file },
    );
  // An optional header that is taken from a field is absent when the field is.
  const taken = Object.fromEntries(pointersAmong(envelope.headers));
  const texts = members(value)
    .filter(([name]) => required.includes(name) || !namedIn(taken, name))
    .filter(([name]) => !carriers?.input?.reservedHeaders?.test(name))
    .map(([name, part]): [string, string] => [name, plausible(contract, name, labelText(part))]);
  return texts.every(([, text]) => canCarryHeader(carriers?.input, text))
    ? Object.fromEntries(texts)
    : undefined;
}

/** Frameworks choose their decoder by this header, so a made-up word there would make every message a bad one. */
function plausible({ codecs }: Contract, name: string, text: string): string {
  const isMadeUp = /^content[-_]?type$/i.test(name) && !text.includes('/');
  return isMadeUp ? (codecs?.input?.format.contentType ?? 'application/json') : text;
}

function typed(envelope: Envelope, schema: SchemaNode): Envelope {
  const hint = headerHint(schema);
  const declared = Object.entries(envelope.headers ?? {})
    .map(([name, text]) => [name, asDeclared(text, hint.member(name))] as const)
    .filter(([, value]) => typeof value !== 'string');
  return { ...envelope, typedHeaders: { ...Object.fromEntries(declared), ...envelope.typedHeaders } };
}

/**
 * A stage may work a header into its result. Laws change what lies outside `reads`, or send an output in again, and
 * expect the same result, so the headers must not change with those fields.
 */
function seedOf({ reads, writes, volatile }: Contract, { value, bytes }: Message): number {
  const read = valuesIn(value, reads ?? [[]]).reduce<Json>(
    (whole, [path, part]) => withValueAt(whole, path, part),
    {},
  );
  const text = value === undefined ? bytes : canonical(outside(read, [...writes, ...volatile]) ?? read);
  return createHash('md5').update(text).digest().readUInt32BE();
}
