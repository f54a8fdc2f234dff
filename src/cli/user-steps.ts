// Imported before users' step files, in each process that runs scenarios.
import Module, { createRequire, register } from 'node:module';
import { setDefaultTimeout } from '@cucumber/cucumber';
import { register as registerCommonJs } from 'tsx/cjs/api';
import { register as registerModules } from 'tsx/esm/api';
import { OURS } from './resolve-hook.ts';

type Resolver = { _resolveFilename(request: string, ...rest: unknown[]): string };

const require = createRequire(import.meta.url);

registerModules();
registerCommonJs();

// Steps must register with the copy of Cucumber that runs, whichever copy their own folder would find.
register('./resolve-hook.js', import.meta.url);
const paths = new Map(OURS.map((name) => [name, require.resolve(name)]));
const resolver = Module as unknown as Resolver;
const resolveFilename = resolver._resolveFilename;
resolver._resolveFilename = (request, ...rest) =>
  paths.get(request) ?? resolveFilename.call(Module, request, ...rest);

// The vocabulary is always imported. A CommonJS support file that asks for it too would get a second copy from tsx.
const vocabulary = require.resolve('stagecheck/steps');
require.cache[vocabulary] ??= Object.assign(new Module(vocabulary), { loaded: true });

// A user's step may wait for a stage that has to be built first, and the rig bounds that wait itself.
setDefaultTimeout(120_000);
