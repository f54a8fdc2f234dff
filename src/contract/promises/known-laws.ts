// What a contract may say about each law. This layer may not import src/laws, so the built-in laws are read from the
// contract's JSON Schema, which "npm run reference" generates from their definitions.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Json, JsonObject } from '../../core/json/value.ts';
import { registered } from '../../core/plugin-registry.ts';
import { PACKAGE_ROOT } from '../files/package-root.ts';

/** The JSON Schema of one parameter, with what `diff` needs to weigh a change to it. */
export type ParamSchema = JsonObject & {
  /** The direction in which a bound promises more. */
  'x-tighter'?: 'lower' | 'higher';
  /** Where it is not given, there is no bound at all. */
  'x-unbounded'?: boolean;
};

export interface LawDeclaration {
  name: string;
  /** `required`: the law is judged only if a contract promises it. `optional`: it is always judged, and may be promised. */
  promise?: 'required' | 'optional';
  /** The JSON Schema of the object that goes with its promise. */
  params?: { properties?: Record<string, ParamSchema>; required?: string[]; examples?: JsonObject[] };
  isWaivableAtPointer?: boolean;
}

export interface KnownLaw extends Omit<LawDeclaration, 'promise'> {
  isPromisable: boolean;
}

/** How a waiver at a pointer is spelt among the schema's examples. */
export const AT_POINTER = ' /pointer';

let builtIn: KnownLaw[] | undefined;

export function knownLaws(): KnownLaw[] {
  const ofPlugins = registered<LawDeclaration>('law').map(({ name, params }) => ({
    name,
    params,
    isPromisable: true,
  }));
  return [...(builtIn ??= readBuiltIn()), ...ofPlugins];
}

export function knownLaw(name: string): KnownLaw | undefined {
  return knownLaws().find((law) => law.name === name);
}

/** The whole schema of a law's parameters. A misspelt one is refused. */
export function paramsSchema({ params }: Pick<LawDeclaration, 'params'>): Json {
  return { type: 'object', additionalProperties: false, ...params } as Json;
}

function readBuiltIn(): KnownLaw[] {
  const { properties } = JSON.parse(readFileSync(join(PACKAGE_ROOT, 'schemas/contract.schema.json'), 'utf8'));
  const promisable: Record<string, LawDeclaration['params']> = properties.promises.items.properties;
  const waivable: string[] = properties.waive.propertyNames.examples;
  return waivable
    .filter((name) => !name.endsWith(AT_POINTER))
    .map((name) => ({
      name,
      params: promisable[name],
      isPromisable: name in promisable,
      isWaivableAtPointer: waivable.includes(name + AT_POINTER),
    }));
}
