import { join, sep } from 'node:path';
import { globSync } from 'tinyglobby';
import { PACKAGE_ROOT } from '../../../contract/files/package-root.ts';

const STEP_FILES = ['{steps,features}/**/*.{ts,mts,cts,js,mjs,cjs}', '!**/*.{d,test}.ts', '!**/node_modules'];

/** Those that `test` loads without being asked. */
export function stepFilesIn(root: string): string[] {
  return globSync(STEP_FILES, { cwd: root, absolute: true }).filter(isUsers).sort();
}

/** In stagecheck's own repository, the vocabulary and the laws stand where a user's steps and features would. */
export function isUsers(file: string): boolean {
  return !['steps', join('features', 'laws')].some((folder) =>
    file.startsWith(join(PACKAGE_ROOT, folder) + sep),
  );
}
