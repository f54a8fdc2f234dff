import { parsePointer } from '../../core/json/pointer.ts';
import { member, members } from '../../core/json/value.ts';
import { TOMBSTONE } from '../../core/tombstone.ts';
import type { Waiver } from '../contract.ts';
import { isConfined } from '../files/confinement.ts';
import type { DataFile } from '../files/data-file.ts';
import { SetupError } from '../files/setup-error.ts';
import { suggest } from '../files/suggest.ts';
import { knownLaws } from './known-laws.ts';
import { FRAMING_NAMES, HAZARD_NAMES, SPELLING_NAMES, UNKNOWN_ENUM } from './names.ts';

/** Reads `waive`. A stage file (`only`) may waive only whole laws, since the contract alone decides what is generated. */
export function readWaivers(source: DataFile, only?: 'laws'): Waiver[] {
  return members(member(source.value, 'waive')).map(([key, reason]) => {
    const refuse = (problem: string, remedy: string): never => {
      throw new SetupError(problem, remedy, source.locate(['waive', key]));
    };
    const [, name = '', pointer] = /^([^\s/]*)\s*(\/.*)?$/s.exec(key) ?? [];
    const laws = knownLaws().filter((law) => !pointer || law.isWaivableAtPointer);
    const others: string[] = pointer
      ? []
      : [...HAZARD_NAMES, ...FRAMING_NAMES, ...SPELLING_NAMES, UNKNOWN_ENUM, TOMBSTONE];
    const names = [...laws.map((law) => law.name), ...others];
    if (only && (pointer || others.includes(name)))
      refuse(`a stage file cannot waive "${key}"`, 'It waives whole laws. Put this one in the contract.');
    if (name === '' && pointer)
      refuse(`"${key}" names no law`, `Put the law first, as in "passthrough ${key}".`);
    // Another repository may waive a law of its own plugins.
    if (!names.includes(name) && !isConfined())
      refuse(
        pointer ? `"${name}" cannot be waived at a pointer` : `there is no law or hazard "${key}" to waive`,
        suggest(name, names),
      );
    return { name, at: pointer === undefined ? undefined : parsePointer(pointer), reason: String(reason) };
  });
}
