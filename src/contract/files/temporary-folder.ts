import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SetupError } from './setup-error.ts';

/** Creates a folder and returns its real, absolute path, even if TMPDIR is relative. */
export function temporaryFolder(prefix: string): string {
  try {
    return realpathSync(mkdtempSync(join(tmpdir(), prefix)));
  } catch (error) {
    const problem = `cannot make a temporary folder: ${(error as Error).message}`;
    throw new SetupError(problem, 'Set TMPDIR to a folder that you can write to.');
  }
}
