import { dirname, resolve } from 'node:path';
import { covers, type Places } from '../core/json/places.ts';
import { type Path, parsePointer, valueAt } from '../core/json/pointer.ts';
import type { Json } from '../core/json/value.ts';
import type { JsonMessage } from '../core/message.ts';
import { personalDataIn } from '../core/redact/personal-data.ts';
import type { Codec } from '../io/formats/codec.ts';
import { readAggregation } from './aggregates/read-aggregation.ts';
import { withTypedTimes } from './aggregates/typed-times.ts';
import { watermarkSchema } from './aggregates/watermark-schema.ts';
import type { Contract, ErrorHandling, Policy } from './contract.ts';
import { type DataFile, textAt } from './files/data-file.ts';
import { type Location, SetupError } from './files/setup-error.ts';
import { joinKeysOf } from './inputs/join.ts';
import { readJoins } from './inputs/read-joins.ts';
import { refuseMistypedRedact } from './mistyped-redact.ts';
import { readEnvelope } from './ports/read-envelope.ts';
import { readPromises } from './promises/promises.ts';
import { readWaivers } from './promises/waivers.ts';
import { readRules } from './rules/rule.ts';
import { asCondition } from './schema/content.ts';
import { loadSchemaAt } from './schema/load.ts';
import type { SchemaNode } from './schema/node.ts';
import { readRetrying } from './services/retrying.ts';
import { isRoute, ROUTE_REMEDY, type Route, type Service } from './services/service.ts';
import { readSettingsFile } from './settings-file.ts';
import { findFiles, readTraffic } from './traffic.ts';

type AsWritten = Partial<
  Pick<Contract, 'description' | 'kind' | 'numbers' | 'generate' | 'maxBytes' | 'stateful'> &
    Record<'reads' | 'writes' | 'volatile' | 'redact', string[]> &
    Record<'carries' | 'schemas', Record<string, string>> &
    Record<'examples' | 'preamble', string | string[]> & {
      id: string | string[];
      errors: {
        original?: string;
        reason?: string | { header: string };
        attempts?: number;
        requeues?: boolean;
        invalid?: Policy;
        exhausted?: Policy;
      };
      services: Record<string, { env?: string; url?: string; routes?: Record<string, Partial<Route>> }>;
    }
> & { stage: string };

type SchemaReader = (...path: string[]) => SchemaNode | undefined;

/** Restricted, since it becomes part of the name of a queue or a topic. */
const PORT_NAME = /^[\w-]{1,24}$/;
const MAIN_PORTS = { inputs: ['input', 'output'], outputs: ['output', 'errors'] };

export function loadContract(path: string, namedAt?: Location): Contract {
  const source = readSettingsFile(resolve(path), 'contract', namedAt);
  const written = source.value as unknown as AsWritten;
  const redact = (written.redact ?? []).map(parsePointer);
  // Turn redaction on before any message is read, since a parse error quotes the message.
  personalDataIn(redact);
  const folder = dirname(source.file);
  const schemaFolders = Object.fromEntries(
    Object.entries(written.schemas ?? {}).map(([prefix, copy]) => [prefix, resolve(folder, copy)]),
  );
  const schema: SchemaReader = (...at) =>
    valueAt(source.value, at) === undefined ? undefined : loadSchemaAt(source, at, schemaFolders);
  const input = schema('input') ?? true;
  const output = schema('output');
  const filesOf = (key: 'examples' | 'preamble'): string[] =>
    [written[key] ?? []].flat().flatMap((pattern) => findFiles(pattern, [folder], source.locate([key])));
  const read = (files: string[], codec?: Codec): JsonMessage[] =>
    files.flatMap((file) => readTraffic(file, input, codec));
  const exampleFiles = filesOf('examples');
  let examples: JsonMessage[] | undefined;

  const inputs = namedPorts('inputs', source, schema);
  const joins = readJoins(source, input, inputs);
  const aggregation = readAggregation(source);
  const controls = [schema('control'), watermarkSchema(aggregation)].filter((each) => each !== undefined);

  const contract: Contract = {
    name: written.stage,
    file: source.file,
    version: textAt(source, ['version']),
    description: written.description,
    kind: written.kind ?? 'map',
    aggregation: aggregation && withTypedTimes(aggregation, input, output ?? input),
    input,
    output: output ?? input,
    inputs,
    joins,
    outputs: namedPorts('outputs', source, schema),
    id: written.id === undefined ? undefined : [written.id].flat().map(parsePointer),
    when: asCondition(schema('when')),
    keeps: asCondition(schema('keeps')),
    control: controls.length > 1 ? { anyOf: controls } : controls[0],
    reads: written.reads && withPlaces(written.reads.map(parsePointer), joinKeysOf({ joins })),
    writes: (written.writes ?? (written.carries ? [''] : [])).map(parsePointer),
    redact,
    volatile: (written.volatile ?? []).map(parsePointer),
    carries: Object.entries(written.carries ?? {}).map(([to, from]) => ({
      to: parsePointer(to),
      from: parsePointer(from),
    })),
    rules: readRules(source),
    envelope: readEnvelope(source, { input, output }, schema),
    numbers: written.numbers ?? 'double',
    examples(codec) {
      const messages = codec ? read(exampleFiles, codec) : (examples ??= read(exampleFiles));
      if (exampleFiles.length > 0 && messages.length === 0)
        refuse(source, ['examples'], 'the examples hold no message', 'Record some, or remove "examples".');
      return messages;
    },
    preamble: read(filesOf('preamble')),
    generate: written.generate ?? 'schema',
    maxBytes: written.maxBytes,
    ...readPromises(source),
    stateful: written.stateful ?? false,
    errors: errorHandling(written, source),
    services: services(written, source, schema),
    waivers: readWaivers(source),
    schemaFolders,
  };
  if ([...joins.values()].some(({ isOnce }) => isOnce)) contract.dropsRepeats = true;
  const ofPartners = contract.rules.find(({ uses }) => uses.has('inputs'));
  if (ofPartners && (joins.size === 0 || joins.size < inputs.size)) {
    const problem = `the rule "${ofPartners.name}" uses "inputs", and nothing says which message each one meets`;
    refuse(source, ['rules', ofPartners.name], problem, 'Say how each named input joins, under "joins".');
  }
  if (contract.keeps !== undefined && contract.kind !== 'filter') {
    refuse(
      source,
      ['keeps'],
      `"keeps" is for filters, and this is a ${contract.kind}`,
      'Add "kind: filter".',
    );
  }
  if (contract.rules.length > 0 && contract.kind === 'aggregate') {
    const problem = 'a rule is about one message, and the outputs of an aggregate come from many';
    refuse(source, ['rules'], problem, 'Say what it computes under "aggregate".');
  }
  if (contract.generate === 'examples' && exampleFiles.length === 0) {
    refuse(source, ['generate'], 'there are no examples to generate from', 'Add "examples: [FILE]".');
  }
  if (contract.carries.some(({ to, from }) => [...to, ...from].includes('*'))) {
    refuse(
      source,
      ['carries'],
      '"carries" takes no "*"',
      'Carry the whole array or object, or name each key.',
    );
  }
  refuseMistypedRedact(contract, (index) => source.locate(['redact', String(index)]));
  return contract;
}

function refuse(source: DataFile, path: Path, problem: string, remedy: string): never {
  throw new SetupError(problem, remedy, source.locate(path));
}

function optionalPointer(pointer: string | undefined): Path | undefined {
  return pointer === undefined ? undefined : parsePointer(pointer);
}

function withPlaces(places: Places, more: Places): Places {
  return [...places, ...more.filter((place) => !covers(places, place))];
}

function namedPorts(key: 'inputs' | 'outputs', source: DataFile, schema: SchemaReader): Contract['outputs'] {
  const names = Object.keys(valueAt(source.value, [key]) ?? {});
  const unfit = names.find((name) => !PORT_NAME.test(name) || MAIN_PORTS[key].includes(name));
  if (unfit !== undefined) {
    const remedy = `Use up to 24 letters, digits, "-" and "_", other than "${MAIN_PORTS[key].join('" and "')}".`;
    refuse(source, [key, unfit], `an ${key.slice(0, -1)} cannot be named "${unfit}"`, remedy);
  }
  return new Map(names.map((name) => [name, schema(key, name) ?? true]));
}

function errorHandling({ errors }: AsWritten, source: DataFile): ErrorHandling | undefined {
  if (!errors) return undefined;
  const { attempts, requeues, invalid, exhausted } = errors;
  const reason = typeof errors.reason === 'string' ? errors.reason : undefined;
  const reasonHeader = typeof errors.reason === 'object' ? errors.reason.header : undefined;
  const original = errors.original ?? (reasonHeader && '');
  if (original === undefined && (reason !== undefined || invalid === 'store' || exhausted === 'store')) {
    const remedy = 'Say where a record holds the message, as in "original: /message".';
    refuse(source, ['errors'], '"errors.original" is missing', remedy);
  }
  return {
    original: optionalPointer(original),
    reason: optionalPointer(reason),
    reasonHeader,
    attempts,
    requeues,
    ...readRetrying(source),
    invalid: invalid ?? 'store',
    exhausted: exhausted ?? 'store',
  };
}

function services(written: AsWritten, source: DataFile, schema: SchemaReader): Service[] {
  return Object.entries(written.services ?? {}).map(([name, { env, url, routes = {} }]) => ({
    name,
    env,
    url,
    response: schema('services', name, 'response'),
    routes: Object.entries(routes).map(([pattern, route]) => {
      const at = ['services', name, 'routes', pattern];
      if (!isRoute(pattern)) refuse(source, at, `"${pattern}" is not a route`, ROUTE_REMEDY);
      const { status = 200, headers = {}, faults = true } = route;
      return {
        pattern,
        status,
        headers,
        faults,
        bulk: route.bulk,
        body: route.body as Json,
        response: schema(...at, 'response'),
      };
    }),
  }));
}
