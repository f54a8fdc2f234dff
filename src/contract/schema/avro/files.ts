import { globSync } from 'tinyglobby';
import { walk } from '../../../core/json/pointer.ts';
import { member } from '../../../core/json/value.ts';
import { readDataFile } from '../../files/data-file.ts';
import { readText } from '../../files/read.ts';
import { shortName } from './types.ts';

export function avroFilesNear(cwd: string): string[] {
  return globSync('**/*.avsc', { cwd, absolute: true, deep: 4, ignore: ['**/node_modules'] }).sort(
    (a, b) => a.split('/').length - b.split('/').length || a.localeCompare(b),
  );
}

/** Whether the file declares a type of this full name. */
export function declaresName(file: string, fullName: string): boolean {
  const name = shortName(fullName);
  const text = readText(file);
  if (!text.includes(`${name}"`) || !text.includes(fullName.slice(0, -name.length - 1))) return false;
  return [...walk(readDataFile(file).value)].some(
    ([, part]) =>
      ['record', 'enum', 'fixed'].includes(String(member(part, 'type'))) &&
      [name, fullName].includes(String(member(part, 'name'))),
  );
}
