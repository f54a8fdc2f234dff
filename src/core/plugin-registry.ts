export type PluginKind = 'law' | 'format' | 'transport' | 'resource';

export interface Named {
  name: string;
}

/** A project may load this module twice, as CommonJS and as an ES module, and both copies must share one list. */
const REGISTRY = Symbol.for('stagecheck.plugins');

function registry(): [PluginKind, Named][] {
  return ((globalThis as { [REGISTRY]?: [PluginKind, Named][] })[REGISTRY] ??= []);
}

/** Adds a user's definition, and gives it back. */
export function register<Definition extends Named>(kind: PluginKind, definition: Definition): Definition {
  if (!/^[a-z][a-z\d-]*$/.test(definition?.name ?? ''))
    throw new Error(`A ${kind} needs a "name" of lower-case letters, digits and "-".`);
  registry().push([kind, definition]);
  return definition;
}

export function registered<Definition extends Named>(kind: PluginKind): Definition[] {
  return registry().flatMap(([each, definition]) => (each === kind ? [definition as Definition] : []));
}
