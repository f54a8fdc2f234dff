// Screening: validates recorded traffic against the input schema, and drops the invalid lines.

import { outputsAllowedWhere } from '../../contract/allowed-outputs.ts';
import { type Contract, isControl } from '../../contract/contract.ts';
import { takesLabelsFromMessages } from '../../contract/ports/label-limits.ts';
import type { SchemaNode } from '../../contract/schema/node.ts';
import { accepts } from '../../contract/schema/validator.ts';
import { fitsInput, whyInvalid } from '../../contract/validity.ts';
import { joinLines, trimmed } from '../../core/json/lines.ts';
import { messageFromBytes, type WireForm } from '../../core/message.ts';
import type { Action } from '../../core/script/script.ts';
import { JsonIndex, NONE } from './indexed/json-index.ts';
import { fitsIndexed, unlessTooLong } from './indexed/schema-test.ts';
import type { TrafficBlock } from './traffic-blocks.ts';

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
  /** By the numbers of the lines within the block. */
  wires?: TrafficBlock['wires'];
}

/** The action that sends the valid lines. */
export function feedOf({ lines, index, wires }: Screened): Extract<Action, { do: 'feed' }> {
  const count = index.length / INDEX_WIDTH;
  return {
    do: 'feed',
    lines: Buffer.from(lines.buffer, lines.byteOffset, lines.byteLength),
    count,
    wires:
      wires &&
      Array.from({ length: count }, (_, at) => wires[index[at * INDEX_WIDTH + 1] as number] as WireForm),
  };
}

export const INDEX_WIDTH = 3;
const MOST_EXPLAINED = 3;

const [LF, CR] = [0x0a, 0x0d];

/** Validates each line of a block once, so that nothing later has to. Only a line that is not plainly valid is parsed. */
export function screenFor(contract: Contract): (block: Buffer) => Screened {
  const { input, control = false, maxBytes = Infinity } = contract;
  const asksOnlySchemas = !contract.legs?.length && !takesLabelsFromMessages(contract);
  const line = new JsonIndex();
  const fits = (schema: SchemaNode): boolean => fitsIndexed(schema, line);
  const flagsIfValid = (): number | undefined =>
    fits(input) || fits(control) ? flagsOf(contract, fits) : undefined;

  return (block) => {
    const index: number[] = [];
    const starts: number[] = [];
    const invalid: Screened['invalid'] = [];
    let [size, lineCount, invalidCount] = [0, 0, 0];
    const isLoaded = asksOnlySchemas && line.load(block);
    for (let start = 0, end = 0; start < block.length; start = end + 1, lineCount++) {
      end = isLoaded ? line.readLine(start) : NONE;
      let flags = end !== NONE && end - start <= maxBytes ? unlessTooLong(flagsIfValid) : undefined;
      if (flags === undefined) {
        end = block.indexOf(LF, start);
        const bytes = trimmed(block.subarray(start, end));
        if (!bytes) continue;
        const message = messageFromBytes(bytes);
        if (!isControl(contract, message.value) && !fitsInput(contract, message)) {
          if (invalidCount++ < MOST_EXPLAINED) invalid.push([lineCount, whyInvalid(contract, message)]);
          continue;
        }
        flags = flagsOf(contract, (schema) => accepts(schema, message.value ?? null));
      }
      size += end - start + (block[end - 1] === CR ? 0 : 1);
      starts.push(start);
      index.push(size - 1, lineCount, flags);
    }
    const lines = size === block.length ? block : joinLines(starts.map((start) => lineAt(block, start)));
    return { lines, index: new Uint32Array(index), lineCount, invalidCount, invalid };
  };
}

function lineAt(block: Buffer, start: number): Buffer {
  return trimmed(block.subarray(start, block.indexOf(LF, start))) as Buffer;
}

function flagsOf(contract: Contract, fits: (schema: SchemaNode) => boolean): number {
  const [fewest, most] = outputsAllowedWhere(contract, fits);
  return (
    (fits(contract.when ?? true) ? 0 : FLAGS.idle) |
    (fewest > 0 ? FLAGS.owed : 0) |
    (most === 0 ? FLAGS.barred : most > 1 ? FLAGS.several : 0) |
    (fits(contract.control ?? false) ? FLAGS.control : 0)
  );
}
