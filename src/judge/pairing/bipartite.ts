/**
 * Gives each output an input that it fits, by augmenting paths, and returns the first output for which none is left.
 * With `mayShare`, several outputs may have one input. It is quickest where outputs keep the order of their inputs.
 */
export function firstUnmatched(
  outputs: number,
  inputs: number,
  fits: (output: number, input: number) => boolean,
  mayShare: boolean,
): number | undefined {
  const owners = new Map<number, number>();
  let latest = 0;

  function place(output: number, visited: Set<number>): boolean {
    const order = Array.from({ length: inputs }, (_, step) => (latest + step) % inputs);
    const free = order.find((input) => !owners.has(input) && fits(output, input));
    const isFreed = (input: number): boolean =>
      owners.has(input) &&
      !visited.has(input) &&
      fits(output, input) &&
      place(owners.get(input) as number, visited.add(input));
    const input = free ?? order.find(isFreed);
    if (input === undefined) return false;
    if (!mayShare) owners.set(input, output);
    latest = input;
    return true;
  }

  for (let output = 0; output < outputs; output++) if (!place(output, new Set())) return output;
  return undefined;
}
