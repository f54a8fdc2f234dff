import { valueAt } from '../../core/json/pointer.ts';
import { transportNamed, transportOf } from '../../io/transports/catalogue.ts';
import { requireOptions } from '../../io/transports/endpoint.ts';
import type { Traits } from '../../io/transports/transport.ts';
import { QUERY, type Query, readQuery } from '../databases/settings.ts';
import { type DataFile, textsAt } from '../files/data-file.ts';
import { SetupError } from '../files/setup-error.ts';
import { suggest } from '../files/suggest.ts';
import { loadSchemaAt } from '../schema/load.ts';
import { requireFixable } from './fixed-names.ts';
import type { KeySchema } from './key-codec.ts';

export const ROLES = ['input', 'output', 'errors'] as const;
export type Role = (typeof ROLES)[number];

/** How messages reach a stage, or leave it. */
export interface Wire {
  /** A transport's name; a standard stream; `reply`; or for errors, `output`. */
  transport: string;
  /** The address of the user's own broker, with `${…}` still to be filled in. */
  address?: string;
  /** The queue, topic or subject, and the consumer group, where the stage's source fixes them. */
  name?: string;
  group?: string;
  options: Record<string, string>;
  /** Where keys are not plain text. */
  keySchema?: KeySchema;
  /** Where the messages are rows in the stage's database. */
  query?: Query;
}

export type Wiring = Record<Role, Wire>;

export const STDIO: Wiring = {
  input: { transport: 'stdin', options: {} },
  output: { transport: 'stdout', options: {} },
  errors: { transport: 'stderr', options: {} },
};

/** A named pipe, which is what a named input or output has unless it is wired to a transport. */
export const FIFO: Wire = { transport: 'fifo', options: {} };

export const FILE: Wire = { transport: 'file', options: {} };

type Named = 'inputs' | 'outputs';

const BUILT_IN: Record<Role | Named, string[]> = {
  inputs: [FIFO.transport],
  outputs: [FIFO.transport, QUERY],
  input: ['stdin'],
  output: ['stdout', 'stderr', 'reply', QUERY],
  errors: ['stdout', 'stderr', 'reply', 'output', QUERY],
};

/** `undefined` for a built-in wire, such as a standard stream or a reply. */
export function traitsOf({ transport, options }: Wire): Traits | undefined {
  const traits = transportNamed(transport);
  return traits?.given ? { ...traits, ...traits.given(options) } : traits;
}

/** Otherwise the input is a stream of bytes, which line ends or frames cut into messages. */
export function takesWholeMessages({ input }: Wiring): boolean {
  const traits = traitsOf(input);
  return traits !== undefined && !traits.isStream;
}

export function sharesOutput({ output, errors }: Wiring): boolean {
  return (
    errors.transport === 'output' ||
    (errors.transport.startsWith('std') && errors.transport === output.transport)
  );
}

export type EnvelopePart = 'keys' | 'headers' | 'properties';

/** The wire that really carries a role's messages: replies come by the input's. */
export function carrierWireOf(wiring: Wiring, role: Role): Wire {
  const { transport } = wiring[role];
  if (transport === 'output') return carrierWireOf(wiring, 'output');
  return wiring[transport === 'reply' ? 'input' : role];
}

export function whyNoEnvelope(wiring: Wiring, role: Role, part: EnvelopePart): string | undefined {
  const wire = carrierWireOf(wiring, role);
  const traits = traitsOf(wire);
  return traits?.[part] ? undefined : `${traits?.title ?? wire.transport} has no ${part}`;
}

export function readWiring(source: DataFile): Wiring {
  const [input, output, errors] = ROLES.map((role) => readWire(source, [role], STDIO[role])) as [
    Wire,
    Wire,
    Wire,
  ];
  // A dead letter keeps the key of its message.
  const keySchema = errors.keySchema ?? (traitsOf(errors)?.keys ? input.keySchema : undefined);
  const wiring = { input, output, errors: keySchema ? { ...errors, keySchema } : errors };
  const replying = ROLES.find((role) => wiring[role].transport === 'reply');
  if (replying && !traitsOf(input)?.replies) {
    const problem = `${traitsOf(input)?.title ?? input.transport} has no replies`;
    throw new SetupError(
      problem,
      `Wire "${replying}" to a stream or a transport.`,
      source.locate([replying]),
    );
  }
  return wiring;
}

/** The wire of each input or output that the contract names. */
export function readNamedWires(
  source: DataFile,
  key: Named,
  names: string[],
  usual = FIFO,
): Map<string, Wire> {
  const stray = Object.keys(valueAt(source.value, [key]) ?? {}).find((name) => !names.includes(name));
  if (stray === undefined) return new Map(names.map((name) => [name, readWire(source, [key, name], usual)]));
  const remedy = names.length > 0 ? suggest(stray, names) : `Add it under "${key}" in the contract.`;
  throw new SetupError(
    `the contract names no ${key.slice(0, -1)} "${stray}"`,
    remedy,
    source.locate([key, stray]),
  );
}

function readWire(source: DataFile, path: [Role] | [Named, string], usual: Wire): Wire {
  const [role] = path;
  const written = valueAt(source.value, path) ?? usual.transport;
  const {
    transport = '',
    address,
    name,
    group,
    keySchema,
    ...options
  } = typeof written === 'string' ? { transport: written } : textsAt(source, path);
  const at = source.locate(path);
  const isBuiltIn = BUILT_IN[role].includes(transport);
  if (isBuiltIn && transport === QUERY) return { transport, options: {}, query: readQuery(source, path) };
  const broker = isBuiltIn ? undefined : transportOf(transport, at, BUILT_IN[role]).broker;
  const [extra] = isBuiltIn ? Object.keys(options) : [];
  if (extra !== undefined || (address !== undefined && !broker))
    throw new SetupError(`${transport} takes no "${extra ?? 'address'}"`, 'Remove it.', at);
  if (!isBuiltIn) requireOptions(transport, options, at);
  const wire = { transport, address, name, group, options };
  requireFixable(wire, role.startsWith('input'), (key) => source.locate([...path, key]));
  return keySchema === undefined ? wire : { ...wire, keySchema: readKeySchema(source, path, wire) };
}

function readKeySchema(source: DataFile, wirePath: string[], wire: Wire): KeySchema {
  const path = [...wirePath, 'keySchema'];
  const at = source.locate(path);
  if (!traitsOf(wire)?.keys) throw new SetupError(`${wire.transport} has no keys`, 'Remove "keySchema".', at);
  return {
    schema: loadSchemaAt(source, path),
    hasRegistry: valueAt(source.value, ['registry']) === true,
    at,
  };
}
