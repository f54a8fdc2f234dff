import type { Contract } from '../../contract/contract.ts';
import { isValidInput } from '../../contract/validity.ts';
import type { History } from '../../core/script/history.ts';
import { wasWritten } from '../../judge/checks/passthrough.ts';
import { pair } from '../../judge/pairing/pair.ts';

const LONGEST_BYTES = 20_000;

/** A real input and its output, for the stage's specification. An input that the stage changed is preferred. */
export function exampleIn(
  history: History,
  contract: Contract,
): { input: string; output: string } | undefined {
  const real = pair(history, contract).outcomes.filter(({ inputs: [input, other], outputs }) => {
    const isPlain = !other && !input.generated && input.bytes.length < LONGEST_BYTES;
    return isPlain && outputs[0]?.value !== undefined && isValidInput(contract, input);
  });
  const outcome = real.slice(0, 100).find(wasWritten) ?? real[0];
  return (
    outcome && {
      input: outcome.inputs[0].bytes.toString(),
      output: String(outcome.outputs[0]?.bytes),
    }
  );
}
