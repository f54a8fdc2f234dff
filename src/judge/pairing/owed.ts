import type { Contract } from '../../contract/contract.ts';
import { repeatKey, repeatSpotter } from '../../contract/promises/repeats.ts';
import type { Message } from '../../core/message.ts';
import type { Outcome } from './pair.ts';

/** For each outcome, the inputs that must be answered: those that are no repeats, and had their partners. */
export function owedInputs(outcomes: Outcome[], contract: Contract): Message[][] {
  return withoutRepeated(outcomes, contract).map((inputs, at) => {
    const unmet = outcomes[at]?.unmet;
    return unmet?.length ? inputs.filter((input) => !unmet.includes(input)) : inputs;
  });
}

/** Of several inputs with one id, any one may be answered. */
function withoutRepeated(outcomes: Outcome[], contract: Contract): Message[][] {
  if (!contract.dropsRepeats) return outcomes.map(({ inputs }) => inputs);
  const isSilent = ({ outputs, stored }: Outcome): boolean => outputs.length + stored.length === 0;
  const answered = new Set(
    outcomes.flatMap((outcome) =>
      isSilent(outcome) ? [] : outcome.inputs.map((input) => repeatKey(contract, input)),
    ),
  );
  answered.delete(undefined);
  const isRepeat = repeatSpotter(contract);
  return outcomes.map((outcome) =>
    outcome.inputs.filter(
      (input) => !isRepeat(input) && !(isSilent(outcome) && answered.has(repeatKey(contract, input))),
    ),
  );
}
