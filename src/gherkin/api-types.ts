import type { CallFault } from '../contract/services/retrying.ts';
import type { NativeJson } from '../core/json/native.ts';

/** The key of a World's `StageApi`. It is a global symbol, since users' steps may load a second copy of stagecheck. */
export const STAGE_API: unique symbol = Symbol.for('stagecheck.api');

/**
 * The stage under test, for your own steps. What you do through it is recorded like our steps, so it can be shrunk.
 * The methods that look at results end the run if no Given or When follows; otherwise they wait for `count` items.
 * A turn starts at each action, so send in Given and When steps, and look in Then steps.
 */
export interface StageApi {
  /** Chooses the stage, as `Given the "NAME" stage` does. */
  use(name: string): void;
  /** Sends each value as one line of JSON. Use a `bigint` for an integer past 2^53. */
  send(...messages: unknown[]): Promise<void>;
  /** The same, to a named input. */
  sendTo(input: string, ...messages: unknown[]): Promise<void>;
  /** Sends bytes as they are. No line end is added. */
  sendRaw(bytes: string | Uint8Array): Promise<void>;
  /** What came out in this turn. An integer past 2^53 is a `bigint`. */
  received<T = NativeJson>(count?: number): Promise<T[]>;
  /** What went to the error store in this turn. */
  stored(count?: number): Promise<{ original: NativeJson; reason?: NativeJson }[]>;
  /** The last lines that the stage logged. */
  log(): Promise<string[]>;
  service(name: string): ServiceApi;
  resource(name: string): ResourceApi;
}

export interface ResourceApi {
  /** The resource's contents: at the end of the run, or now if a Given or When follows. */
  snapshot<T = NativeJson>(): Promise<T>;
  /** Triggers one of the faults that the resource defines. */
  fault(name: string): Promise<void>;
}

export interface ServiceApi {
  answers(body: unknown, options?: { route?: string; status?: number }): Promise<void>;
  /** Default: every call, with status 503, or 429 where `retryAfter` gives the seconds for that header. */
  fails(options?: {
    route?: string;
    status?: CallFault;
    times?: number | 'always';
    retryAfter?: number;
  }): Promise<void>;
  /** Every call since the scenario began. */
  calls(count?: number): Promise<ServiceCall[]>;
}

export interface ServiceCall {
  method: string;
  url: string;
  /** By their names in lower case. */
  headers: Record<string, string | string[] | undefined>;
  body: NativeJson;
  /** How the service answers it: a status, or a way to fail such as `'reset'`. */
  status?: CallFault;
}
