// Imported before users' steps and plugins, so that they may be TypeScript and may import us from anywhere.
import Module from 'node:module';
import { register as registerCommonJs } from 'tsx/cjs/api';
import { register as registerModules } from 'tsx/esm/api';
import { resolve, SHARED_PACKAGES } from './resolve-hook.ts';

/** What the types of Node 20 do not show. */
const loader = Module as unknown as {
  registerHooks(hooks: { resolve: typeof resolve }): void;
  _resolveFilename(request: string, ...rest: unknown[]): string;
};

registerModules();
registerCommonJs();

// Steps must register with the copy of Cucumber that runs, whichever copy their own folder would find.
if (Number.parseInt(process.versions.node, 10) >= 26) {
  loader.registerHooks({
    resolve: (specifier, context, next) => {
      const path = context.conditions.includes('require') && SHARED_PACKAGES.get(specifier);
      return path ? next(path, context) : resolve(specifier, context, next);
    },
  });
} else {
  // Node 20 has no public way to redirect `require`.
  Module.register('./resolve-hook.js', import.meta.url);
  const resolveFilename = loader._resolveFilename;
  loader._resolveFilename = (request, ...rest) =>
    SHARED_PACKAGES.get(request) ?? resolveFilename.call(Module, request, ...rest);
}
