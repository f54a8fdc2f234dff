import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { globSync } from 'tinyglobby';
import { PACKAGE_ROOT } from '../contract/files/package-root.ts';
import { readText } from '../contract/files/read.ts';
import { SetupError } from '../contract/files/setup-error.ts';

const PLUGIN_FILES = ['plugins/**/*.{ts,mts,cts,js,mjs,cjs}', '!**/*.{d,test,spec}.*', '!**/node_modules'];
const IMPORTS_US = /["']stagecheck["']/;

const loading = new Map<string, Promise<void>>();

/** A project may keep the plugins of other tools in the same folder, and those must not be run. */
export function pluginFilesIn(root: string): string[] {
  return globSync(PLUGIN_FILES, { cwd: root, absolute: true })
    .filter((file) => IMPORTS_US.test(readText(file)))
    .sort();
}

/** Must be done before any contract or stage file of the project is read, since those may name what a plugin defines. */
export function loadPlugins(root: string): Promise<void> {
  const loaded = loading.get(root) ?? importAll(pluginFilesIn(root));
  loading.set(root, loaded);
  return loaded;
}

/** The projects whose plugins have been loaded. */
export function pluginRoots(): string[] {
  return [...loading.keys()];
}

async function importAll(files: string[]): Promise<void> {
  if (files.length > 0) await import(pathToFileURL(join(PACKAGE_ROOT, 'dist/src/plugins/user-code.js')).href);
  for (const file of files) {
    await import(pathToFileURL(file).href).catch((error: Error) => {
      throw new SetupError('this plugin could not be loaded', error?.message ?? String(error), { file });
    });
  }
}
