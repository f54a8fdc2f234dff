// A "person" is a stage that someone plays by hand, in place of a program.
import { members } from '../core/json/value.ts';
import type { DataFile } from './files/data-file.ts';
import { SetupError } from './files/setup-error.ts';
import type { Subject } from './subject.ts';

/** Stands for a stage in `--stage CONTRACT=person`. */
export const PERSON = 'person';

const KEYS = ['$schema', 'contract', 'description', 'person', 'format'];

export function hasPerson({ stages }: Subject): boolean {
  return stages.some(({ command }) => 'person' in command);
}

/** A person has no process to wire, start or stop. */
export function readPerson(source: DataFile): { person: true } {
  const [key] = members(source.value).find(([each]) => !KEYS.includes(each)) ?? [];
  if (key) throw new SetupError(`a person takes no "${key}"`, 'Remove it.', source.locate([key]));
  return { person: true };
}
