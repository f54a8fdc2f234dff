// Screening: validates recorded traffic against the input schema, and drops the invalid lines.

import { isUtf8 } from 'node:buffer';
import { allowedOutputs } from '../../contract/allowed-outputs.ts';
import { type Contract, hasWorkFor, isControl } from '../../contract/contract.ts';
import { takesLabelsFromMessages } from '../../contract/ports/label-limits.ts';
import { needsExactNumbers } from '../../contract/schema/search.ts';
import { acceptsDoubles } from '../../contract/schema/validator.ts';
import { fitsInput, whyInvalid } from '../../contract/validity.ts';
import { mayBeTooDeep } from '../../core/json/limits.ts';
import { joinLines, trimmed } from '../../core/json/lines.ts';
import type { Json } from '../../core/json/value.ts';
import { type Message, messageFromBytes } from '../../core/message.ts';
import { FamiliarLines } from './familiar-lines.ts';

/**
 * What the contract says of one message, as bits. `idle`: the stage has no work to do on it. `owed`: it must have
 * an output. `barred`: it must have none. `several`: it may have more than one. `control`: it is a control
 * message.
 */
export const FLAGS = { idle: 1, owed: 2, barred: 4, several: 8, control: 16 } as const;

/** A block of traffic with only its valid lines left. It can cross between threads. */
export interface Screened {
  lines: Uint8Array;
  /** For each valid line: where it ends in `lines`, its number within the block from 0, and its flags. */
  index: Uint32Array;
  lineCount: number;
  invalidCount: number;
  /** The first few invalid lines, by their numbers within the block. */
  invalid: [line: number, why: string][];
}

export const INDEX_WIDTH = 3;
const MOST_EXPLAINED = 3;

/** Validates each line of a block once, so that nothing later has to. It gets quicker as it learns the traffic. */
export function screenFor(contract: Contract): (block: Buffer) => Screened {
  const conditions = [contract.when, contract.keeps, contract.control];
  const isRoundable =
    !contract.legs?.length &&
    !takesLabelsFromMessages(contract) &&
    ![contract.input, ...conditions].some(needsExactNumbers);
  // A condition needs the parsed value, which `FamiliarLines` does not give.
  const familiar = conditions.every((each) => each === undefined)
    ? new FamiliarLines(contract.input)
    : undefined;
  return (block) => screen(block, contract, isRoundable && isUtf8(block), familiar);
}

function screen(
  block: Buffer,
  contract: Contract,
  mayRound: boolean,
  familiar: FamiliarLines | undefined,
): Screened {
  const valid: Buffer[] = [];
  const index: number[] = [];
  const invalid: Screened['invalid'] = [];
  let [size, lineCount, invalidCount] = [0, 0, 0];
  for (let start = 0; start < block.length; lineCount++) {
    const end = block.indexOf(0x0a, start);
    const bytes = trimmed(block.subarray(start, end));
    start = end + 1;
    if (!bytes) continue;
    const plain = mayRound ? validAsDoubles(bytes, contract, familiar) : undefined;
    const message = plain ?? messageFromBytes(bytes);
    const control = isControl(contract, message.value);
    if (!plain && !control && !fitsInput(contract, message)) {
      if (invalidCount++ < MOST_EXPLAINED) invalid.push([lineCount, whyInvalid(contract, message)]);
      continue;
    }
    const [fewest, most] = allowedOutputs(contract, message);
    const flags =
      (hasWorkFor(contract, message.value ?? null) ? 0 : FLAGS.idle) |
      (fewest > 0 ? FLAGS.owed : 0) |
      (most === 0 ? FLAGS.barred : most > 1 ? FLAGS.several : 0) |
      (control ? FLAGS.control : 0);
    size += bytes.length + 1;
    valid.push(bytes);
    index.push(size - 1, lineCount, flags);
  }
  return {
    lines: size === block.length ? block : joinLines(valid),
    index: Uint32Array.from(index),
    lineCount,
    invalidCount,
    invalid,
  };
}

/**
 * Validates with `JSON.parse`, which rounds long numbers. Exact parsing costs half as much again, and only
 * conditions use the value.
 */
function validAsDoubles(
  bytes: Buffer,
  { input, maxBytes = Infinity }: Contract,
  familiar: FamiliarLines | undefined,
): Message | undefined {
  if (bytes.length > maxBytes) return undefined;
  if (familiar?.has(bytes)) return { bytes, value: null };
  const text = bytes.toString();
  if (mayBeTooDeep(text)) return undefined;
  let value: Json;
  try {
    value = JSON.parse(text);
  } catch {
    return undefined;
  }
  if (!acceptsDoubles(input, value)) return undefined;
  familiar?.learn(value, bytes.length);
  return { bytes, value };
}
