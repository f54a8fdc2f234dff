// The generator makes up keys, and other ones for each seed. A pointer through such a key says nothing lasting.

import { type Contract, readableExamples } from '../../contract/contract.ts';
import { type Fault, inputOf } from '../../core/fault.ts';
import { memo } from '../../core/json/memo.ts';
import { formatPointer, type Path, walk } from '../../core/json/pointer.ts';
import type { Json } from '../../core/json/value.ts';
import { namesOf } from '../../generate/corpus/hazards.ts';

const keysIn = (value: Json): string[] => [...walk(value)].flatMap(([path]) => path.slice(-1));

const usersKeys = memo(
  (contract: Contract) =>
    new Set([...namesOf(contract), ...readableExamples(contract).flatMap(({ value }) => keysIn(value))]),
);

/** The pointer to a place, unless one of its keys was made up for these inputs. */
export function namedPointer(contract: Contract, place: Path, inputs: Json[]): string | undefined {
  const sent = new Set(inputs.flatMap(keysIn));
  const isMadeUp = place.some((key) => sent.has(key) && !usersKeys(contract).has(key));
  return isMadeUp ? undefined : formatPointer(place);
}

/** Where in a message a fault shows, if that is a field that is the same for any seed. */
export function pointerOf(contract: Contract, fault: Fault): string | undefined {
  const inputs = inputOf(fault).map(({ value = null }) => value);
  return (fault.place && namedPointer(contract, fault.place, inputs)) || undefined;
}
