import { type Path, parsePointer, startsWith } from '../../core/json/pointer.ts';
import type { Contract } from '../contract.ts';
import { paramsOf } from './promises.ts';

/** How the publisher of a stage that promises `fills-gaps` numbers its messages, and replays them. */
export interface Numbering {
  sequence: Path;
  /** Where an output has the number. */
  sequenceOut: Path;
  first: number;
  service: string;
  /** A path and query, with `{from}` and perhaps `{to}`. */
  replay: string;
  messagesAt: Path;
  latest: string;
  latestAt: Path;
}

type AsWritten = Record<Exclude<keyof Numbering, 'first' | 'sequenceOut'>, string> & { first: number };

export function numberingOf(contract: Contract): Numbering | undefined {
  const params = paramsOf<AsWritten>(contract, 'fills-gaps');
  if (params.sequence === undefined || params.service === undefined) return undefined;
  const sequence = parsePointer(params.sequence);
  const carried = contract.carries.find(({ from }) => startsWith(sequence, from));
  return {
    sequence,
    sequenceOut: carried ? [...carried.to, ...sequence.slice(carried.from.length)] : sequence,
    first: params.first ?? 1,
    service: params.service,
    replay: params.replay ?? '/replay?from={from}&to={to}',
    messagesAt: parsePointer(params.messagesAt ?? ''),
    latest: params.latest ?? '/latest',
    latestAt: parsePointer(params.latestAt ?? '/latest'),
  };
}
