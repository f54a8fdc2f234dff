import { createRequire, type ResolveHook } from 'node:module';
import { fileURLToPath } from 'node:url';

const require = createRequire(import.meta.url);
const ALREADY_LOADED = fileURLToPath(new URL('./already-loaded.js', import.meta.url));

/** Where `require` finds each of the packages that a step file must share with the run. */
export const SHARED_PACKAGES: ReadonlyMap<string, string> = new Map([
  ['@cucumber/cucumber', require.resolve('@cucumber/cucumber')],
  ['stagecheck', require.resolve('stagecheck')],
  ['stagecheck/steps', ALREADY_LOADED],
]);

export const resolve: ResolveHook = (specifier, context, next) =>
  next(specifier, SHARED_PACKAGES.has(specifier) ? { ...context, parentURL: import.meta.url } : context);
