import { createRequire } from 'node:module';
import { dirname } from 'node:path';

/** The folder that stagecheck is installed in. */
export const PACKAGE_ROOT: string = dirname(
  createRequire(import.meta.url).resolve('stagecheck/package.json'),
);
