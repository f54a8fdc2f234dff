// Sets up editors to validate a new project's YAML and to autocomplete its steps.
import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PACKAGE_ROOT } from '../../contract/files/package-root.ts';

type Files = Record<string, string | Buffer>;

const INSTALLED = 'node_modules/stagecheck';
export const EDITOR_SETTINGS_FILE = '.vscode/settings.json';
export const EDITOR_SETTINGS = {
  'cucumber.glue': [`${INSTALLED}/dist/glue.js`, '{steps,features}/**/*.{ts,mts,cts,js,mjs,cjs}'],
};

/** The files of a project in `root`, with a schema line on each YAML file, and settings unless it has its own. */
export function forEditors(files: Files, root: string): Files {
  const installed = installedFor(root);
  const entries = Object.entries(files).map(([path, content]) => {
    const sort = /(contract|stage)\.yaml$/.exec(path)?.[1];
    if (!sort) return [path, content];
    // A relative path works on a colleague's machine too.
    const folder = installed ? relative(join(root, dirname(path)), installed) : pathToFileURL(PACKAGE_ROOT);
    return [path, `# yaml-language-server: $schema=${folder}/schemas/${sort}.schema.json\n${content}`];
  });
  // An editor looks for steps only inside the folder that it has open.
  if (installed === join(root, INSTALLED) && !existsSync(join(root, EDITOR_SETTINGS_FILE)))
    entries.push([EDITOR_SETTINGS_FILE, `${JSON.stringify(EDITOR_SETTINGS, null, 2)}\n`]);
  return Object.fromEntries(entries);
}

/** The nearest installed stagecheck. Symlinks are not resolved: pnpm's point to a folder named after the version. */
function installedFor(folder: string): string | undefined {
  if (existsSync(join(folder, INSTALLED))) return join(folder, INSTALLED);
  return dirname(folder) === folder ? undefined : installedFor(dirname(folder));
}
