// All that the package exports, but for Cucumber's own functions.
import type { Resource } from '../contract/resources.ts';
import type { UsersLaw } from '../engine/users-law.ts';
import { register } from '../plugins/registry.ts';
import { STAGE_API, type StageApi } from '../scenario/api-types.ts';

export type { Resource } from '../contract/resources.ts';
export type { LawSession, PlainMessage, PlainTrial, UsersLaw } from '../engine/users-law.ts';
export type { NativeJson } from '../json/native.ts';
export type { Workspace } from '../plugins/workspace.ts';
export type { JsonReport } from '../report/json.ts';
export type { ResourceApi, ServiceApi, ServiceCall, StageApi } from '../scenario/api-types.ts';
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

/** The stage under test. Pass the `this` of a step, which must therefore be a `function` and not an arrow. */
export function stage(world: object): StageApi {
  const api = (world as { [STAGE_API]?: StageApi } | undefined)?.[STAGE_API];
  if (api) return api;
  throw new Error(
    'stage() needs the "this" of a step written as a function. Under plain cucumber-js, import "stagecheck/steps" too.',
  );
}
