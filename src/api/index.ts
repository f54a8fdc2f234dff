// All that the package exports, but for Cucumber's own functions.
import type { Resource } from '../contract/resources.ts';
import { register } from '../core/plugin-registry.ts';
import type { UsersLaw } from '../engine/users-law.ts';
import { STAGE_API, type StageApi } from '../gherkin/api-types.ts';
import type { FormatDefinition } from '../io/formats/format.ts';
import type { Transport } from '../io/transports/transport.ts';

export type { Resource } from '../contract/resources.ts';
export type { NativeJson } from '../core/json/native.ts';
export type { LawSession, PlainMessage, PlainTrial, UsersLaw } from '../engine/users-law.ts';
export type { ResourceApi, ServiceApi, ServiceCall, StageApi } from '../gherkin/api-types.ts';
export type { FormatContext, FormatDefinition, Framing } from '../io/formats/format.ts';
export { FormatError } from '../io/formats/format-error.ts';
export type { Broker, Recipe } from '../io/transports/broker.ts';
export type { Endpoint } from '../io/transports/endpoint.ts';
export type { Channel, Delivery, Transport } from '../io/transports/transport.ts';
export type { Workspace } from '../plugins/workspace.ts';
export type { JsonReport } from '../report/json.ts';
export { type CheckOptions, check } from './check.ts';

/** Adds a law. Call it in a file under `plugins/`. */
export function defineLaw<Params = Record<string, never>>(law: UsersLaw<Params>): UsersLaw<Params> {
  return register('law', law);
}

/** Adds something that stages may need beside their messages, such as a database. Call it in a file under `plugins/`. */
export function defineResource<State, Options = Record<string, unknown>>(
  resource: Resource<State, Options>,
): Resource<State, Options> {
  return register('resource', resource);
}

/** Adds a way for messages to reach a stage and leave it. Call it in a file under `plugins/`. */
export function defineTransport(transport: Transport): Transport {
  return register('transport', transport);
}

/** Adds a message format. Call it in a file under `plugins/`. */
export function defineFormat(format: FormatDefinition): FormatDefinition {
  return register('format', format);
}

/** The stage under test. Pass the `this` of a step, which must therefore be a `function` and not an arrow. */
export function stage(world: object): StageApi {
  const api = (world as { [STAGE_API]?: StageApi } | undefined)?.[STAGE_API];
  if (api) return api;
  throw new Error(
    'stage() needs the "this" of a step written as a function. Under plain cucumber-js, import "stagecheck/steps" too.',
  );
}
