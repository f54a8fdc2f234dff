import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import dockerignore from '@balena/dockerignore';
import { create } from 'tar';

/** The Dockerfile's folder as a tar archive, without what Docker would ignore. */
export function packBuildContext(dockerfile: string): Readable {
  const context = dirname(dockerfile);
  const ignoreFile = [`${dockerfile}.dockerignore`, join(context, '.dockerignore')].find(existsSync);
  const patterns = ignoreFile ? readFileSync(ignoreFile, 'utf8') : '';
  // Docker takes these signs literally, and the library would read them as parts of a regular expression.
  const rules = dockerignore.default({ ignorecase: false }).add(patterns.replace(/(?<!\\)[+(){}|]/g, '\\$&'));
  const hasExceptions = /^\s*!/m.test(patterns);
  // The engine needs both, and itself keeps them out of the image if they are listed.
  const alwaysSent = [basename(dockerfile), '.dockerignore'];

  const pathsIn = (folder: string): string[] =>
    readdirSync(join(context, folder), { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      const isSent = alwaysSent.includes(path) || !rules.ignores(path);
      const within = entry.isDirectory() && (isSent || hasExceptions) ? pathsIn(path) : [];
      return isSent || within.length > 0 ? [path, ...within] : [];
    });
  // Without "./", tar would take a name that starts with "@" for an archive to copy from.
  const paths = pathsIn('.').map((path) => `./${path}`);
  return Readable.from(create({ cwd: context, noDirRecurse: true }, paths));
}
