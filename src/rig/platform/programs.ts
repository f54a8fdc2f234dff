import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

export function findOnPath(program: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return folders.map((folder) => resolve(folder, program)).find((file) => existsSync(file));
}
