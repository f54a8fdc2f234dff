import { join, sep } from 'node:path';
import { globSync } from 'tinyglobby';
import { PACKAGE_ROOT } from '../../../contract/files/package-root.ts';

const STEP_FILES = ['{steps,features}/**/*.{ts,mts,cts,js,mjs,cjs}', '!**/*.{d,test}.ts', '!**/node_modules'];

/** The step files that `stagecheck test` loads by default. */
export function stepFilesIn(root: string): string[] {
  return globSync(STEP_FILES, { cwd: root, absolute: true }).filter(isUsers).sort();
}

/** False for the built-in steps and laws, which in stagecheck's own repository lie where a user's files would. */
export function isUsers(file: string): boolean {
  return !['steps', join('features', 'laws')].some((folder) =>
    file.startsWith(join(PACKAGE_ROOT, folder) + sep),
  );
}
