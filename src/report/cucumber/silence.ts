import { join } from 'node:path';
import { Writable } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { PACKAGE_ROOT } from '../../contract/files/package-root.ts';

/** For a run of Cucumber whose own report nobody reads: its format, and its streams. */
export const SILENT_FORMAT: string = pathToFileURL(
  join(PACKAGE_ROOT, 'dist/src/report/cucumber/silent-format.js'),
).href;
export const nowhere: Writable = new Writable({ write: (_chunk, _encoding, done) => done() });
