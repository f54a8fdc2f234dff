import { execSync } from 'node:child_process';
import { join } from 'node:path';
import { project, ROOT } from '../test/support/cli.ts';

/** The last version that made every run in turn. */
export const EARLIER = 'f6cc241';

let folder = process.env.EARLIER_BUILD;

/** The command that starts that version. It is built on first use. */
export function earlierStagecheck(): string {
  if (!folder) {
    folder = project();
    execSync(`git archive ${EARLIER} | tar -x -C "${folder}"`, { cwd: ROOT });
    execSync('npm ci --silent && npm run --silent build', { cwd: folder });
  }
  return `"${process.execPath}" "${join(folder, 'dist/src/cli/main.js')}"`;
}
