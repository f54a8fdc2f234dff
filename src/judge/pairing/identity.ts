import { type Contract, placesWaived } from '../../contract/contract.ts';
import { asRow } from '../../contract/databases/as-stored.ts';
import { idAt, idPartsOf } from '../../contract/id.ts';
import { asEvolved } from '../../contract/ports/as-evolved.ts';
import { retypedAsInput } from '../../contract/ports/retyped.ts';
import { covers, coversAll, outside, type Places } from '../../core/json/places.ts';
import { type Path, startsWith, valueAt } from '../../core/json/pointer.ts';
import type { Json } from '../../core/json/value.ts';

/** What tells messages apart, on one side of a stage. */
export interface Side {
  id(value: Json): Json | undefined;
  /** The parts of a message that the stage must leave unchanged. */
  content(value: Json): Json;
  contentBesidesId(value: Json): Json;
}

export interface Identity {
  input: Side;
  output: Side;
  /** False where the stage may write the id, so that a match on it could be chance. */
  isIdFixed: boolean;
}

/** The parts of a message that may differ between input and output. */
export function changeable(contract: Contract): Places {
  return [...contract.writes, ...contract.volatile, ...contract.carries.map(({ to }) => to)];
}

/** Whether the stage may change all of a message, so that only an id could pair an output with its input. */
export function leavesNothing(contract: Contract): boolean {
  return coversAll(changeable(contract)) && contract.carries.length === 0;
}

export function identityOf(contract: Contract): Identity {
  const { carries } = contract;
  const free = [...changeable(contract), ...placesWaived(contract, 'passthrough')];
  const parts = idPartsOf(contract);

  const side = (id: Places, carried: Path[], typed = (value: Json) => value): Side => {
    const content = (value: Json, besides: Places): Json => [
      outside(value, [...free, ...besides]) ?? null,
      ...carried.map((path) => {
        const within = besides
          .filter((place) => startsWith(place, path))
          .map((place) => place.slice(path.length));
        return outside(valueAt(value, path) ?? null, within) ?? null;
      }),
    ];
    return {
      id: (value) => (id.length > 0 ? idAt(typed(value), id) : undefined),
      content: (value) => content(typed(value), []),
      contentBesidesId: (value) => content(typed(value), id),
    };
  };
  return {
    input: side(
      parts.map(({ input }) => input),
      carries.map(({ from }) => from),
      (value) => asRow(contract, 'input', asEvolved(contract, 'input', value)),
    ),
    output: side(
      parts.map(({ output }) => output),
      carries.map(({ to }) => to),
      (value) => retypedAsInput(contract, asRow(contract, 'output', asEvolved(contract, 'output', value))),
    ),
    isIdFixed: parts.length > 0 && parts.every(({ input, isCarried }) => isCarried || !covers(free, input)),
  };
}
