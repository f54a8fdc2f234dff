import type { Contract } from '../contract.ts';
import { traitsOf } from '../ports/wiring.ts';
import { isBatchJob, NEEDS_ALL_INPUT } from '../promises/batch-job.ts';
import { WINDOW_LAWS } from '../promises/names.ts';
import type { Stage } from '../stage.ts';

/** Marks as inapplicable the laws whose experiments would set the stage's inputs racing, or take no account of a join. */
export function contractAsJoined(stage: Stage, contract: Contract): Contract {
  const { inputs, wiring } = stage;
  if (inputs.size === 0) return contract;
  const [piped] =
    [...inputs].find(([name, wire]) => !traitsOf(wire) && contract.joins.get(name)?.isLookup) ?? [];
  const raced =
    piped !== undefined && traitsOf(wiring.input)
      ? `after a restart, its broker would deliver before the "${piped}" pipe was filled again`
      : undefined;
  const mayDropEvents =
    contract.aggregation && [...inputs.keys()].some((name) => contract.joins.get(name)?.type !== 'left');
  const byWindow = mayDropEvents ? [...WINDOW_LAWS, 'message-order', 'error-store'] : [];
  const inapplicable = {
    ...contract.inapplicable,
    ...Object.fromEntries(
      byWindow.map((law) => [law, 'windows are judged as if every event counted, as in a left join']),
    ),
    'scales-out': 'each copy would get only some of the messages of a named input',
    ...(raced && { 'at-least-once': raced, 'graceful-stop': raced }),
    ...(isBatchJob(stage) && { 'input-order': NEEDS_ALL_INPUT, pieces: NEEDS_ALL_INPUT }),
  };
  return { ...contract, inapplicable };
}
