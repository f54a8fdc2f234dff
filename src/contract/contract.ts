import type { Places } from '../core/json/places.ts';
import { coversAll } from '../core/json/places.ts';
import type { Path } from '../core/json/pointer.ts';
import type { NumberMode } from '../core/json/stringify.ts';
import type { Json } from '../core/json/value.ts';
import type { JsonMessage } from '../core/message.ts';
import type { Codec } from '../io/formats/codec.ts';
import type { Traits } from '../io/transports/transport.ts';
import type { Aggregation } from './aggregates/aggregation.ts';
import type { DatabaseSettings, Query } from './databases/settings.ts';
import { SetupError } from './files/setup-error.ts';
import type { Join } from './inputs/join.ts';
import type { Codecs } from './ports/codecs.ts';
import type { Leg } from './ports/encodings.ts';
import type { EnvelopeRules } from './ports/envelope.ts';
import type { Ends } from './ports/keyed-wires.ts';
import type { Role } from './ports/wiring.ts';
import type { LawName } from './promises/names.ts';
import type { PromiseParams } from './promises/promises.ts';
import type { Rule } from './rules/rule.ts';
import type { SchemaFolders } from './schema/library.ts';
import type { SchemaNode } from './schema/node.ts';
import { accepts } from './schema/validator.ts';
import type { Retrying } from './services/retrying.ts';
import type { Service } from './services/service.ts';

export type Kind = 'map' | 'filter' | 'expand' | 'aggregate';
export type Policy = 'store' | 'drop' | 'pass' | 'exit';

export interface ErrorHandling extends Retrying {
  /** Absent where the stage has policies but no store. */
  original?: Path;
  reason?: Path;
  /** In place of `reason`, the header of a record that holds it. */
  reasonHeader?: string;
  attempts?: number;
  /** The stage retries by putting the message back on its queue, so `attempts` counts deliveries of a message. */
  requeues?: boolean;
  invalid: Policy;
  exhausted: Policy;
}

export interface Waiver {
  /** The name of a law, a hazard, a framing variant or an era of event times. */
  name: string;
  /** The one place where a law is waived. */
  at?: Path;
  reason: string;
}

/** What a stage promises, whatever its language or transport. `schemas/contract.schema.json` describes each key. */
export interface Contract {
  name: string;
  file: string;
  version?: string;
  description?: string;
  kind: Kind;
  aggregation?: Aggregation;
  input: SchemaNode;
  output: SchemaNode;
  /** The named inputs, besides the main one. */
  inputs: ReadonlyMap<string, SchemaNode>;
  /** How each named input joins the main one, where the contract says. */
  joins: ReadonlyMap<string, Join>;
  /** The named outputs, besides the main one. */
  outputs: ReadonlyMap<string, SchemaNode>;
  /** Where a message has each part of its id. Never empty. */
  id?: Places;
  when?: SchemaNode;
  keeps?: SchemaNode;
  control?: SchemaNode;
  reads?: Places;
  writes: Places;
  volatile: Places;
  /** Personal data, which no report may show. */
  redact: Places;
  carries: { to: Path; from: Path }[];
  rules: Rule[];
  /** In a pipeline, which has no rules of its own, those of its stages. */
  stageRules?: Rule[];
  envelope: EnvelopeRules;
  numbers: NumberMode;
  /** The recorded examples, read on first use. They need not fit `input`. */
  examples(codec?: Codec): JsonMessage[];
  preamble: JsonMessage[];
  generate: 'schema' | 'examples';
  /** What generated messages must fit besides `input`, for the sake of their headers or of a pipeline's later stages. */
  pinned?(): SchemaNode[];
  maxBytes?: number;
  promises: LawName[];
  params: PromiseParams;
  /** The stage, or a stage of the pipeline, promises `deduplicates` or `unique-jobs`, or writes to a table. */
  dropsRepeats?: boolean;
  stateful: boolean;
  errors?: ErrorHandling;
  services: Service[];
  waivers: Waiver[];
  schemaFolders: SchemaFolders;
  /** The laws, hazards and framing variants that do not apply to this stage, each with the reason. */
  inapplicable?: Partial<Record<string, string>>;
  /** The longest message to generate for one stage's transports. */
  longestLine?: number;
  /** Where the message `null` is a tombstone. */
  tombstones?: Ends;
  /** On partitions, two messages keep their order only if they have the same key at these ends. */
  orderedByKey?: Ends;
  /** What the transports of one stage can carry beside a message. */
  carriers?: Partial<Record<Role, Traits>>;
  /** The codecs of the stage's wires that are not JSON. */
  codecs?: Codecs;
  legs?: Leg[];
  /** The engines of the stages' databases. */
  databases?: DatabaseSettings['engine'][];
  /** For a sink, the query whose rows are its outputs. */
  query?: Query;
}

export function hasWorkFor(contract: Contract, value: Json): boolean {
  return accepts(contract.when ?? true, value);
}

/** Whether the stage may rewrite the whole message, so that nothing has to pass through. */
export function mayWriteAll({ writes, carries, when }: Contract): boolean {
  return coversAll(writes) && carries.length === 0 && when === undefined;
}

export function isControl(contract: Contract, value: Json | undefined): boolean {
  return value !== undefined && accepts(contract.control ?? false, value);
}

/** The waiver of a whole law, hazard or framing variant. */
export function waiverOf(contract: Contract, name: string): Waiver | undefined {
  return contract.waivers.find((waiver) => waiver.name === name && !waiver.at);
}

export function placesWaived(contract: Contract, law: LawName): Places {
  return contract.waivers.flatMap(({ name, at }) => (name === law && at ? [at] : []));
}

export function readableExamples(contract: Contract): JsonMessage[] {
  try {
    return contract.examples(contract.codecs?.input);
  } catch (error) {
    // The error is reported by whichever step needs the examples.
    if (error instanceof SetupError) return [];
    throw error;
  }
}
