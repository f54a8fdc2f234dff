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
import { type BlockIndex, openInRing } from './indexed/index-ring.ts';
import type { Indexer } from './indexed/indexer.ts';
import { type JsonIndex, NONE } from './indexed/json-index.ts';
import { LineIndexer } from './indexed/line-indexer.ts';
import { fitsIndexed, unlessTooLong } from './indexed/schema-test.ts';
import type { TrafficBlock } from './traffic-blocks.ts';

/**
 * What the contract says of one message, as bits. `idle`: the stage has no work to do on it. `owed`: it must have
 * an output. `barred`: it must have none. `several`: it may have more than one. `control`: it is a control
 * message.
 */
export const FLAGS = { idle: 1, owed: 2, barred: 4, several: 8, control: 16 } as const;

/** What `Screened.rows` says of each valid line. */
export enum Column {
  /** Where it ends in `lines`. */
  End,
  /** Its number within the block, from 0. */
  Line,
  Flags,
  /** Its node in the block's index, or `NONE`. */
  Root,
  Width,
}

/** A block of traffic with only its valid lines left. */
export interface Screened {
  lines: Uint8Array;
  /** A row of columns for each valid line. */
  rows: Int32Array;
  index?: BlockIndex;
  lineCount: number;
  invalidCount: number;
  /** The first few invalid lines, by their numbers within the block. */
  invalid: [line: number, why: string][];
  /** By the numbers of the lines within the block. */
  wires?: TrafficBlock['wires'];
}

/** The action that sends the valid lines. */
export function feedOf({ lines, rows, wires }: Screened): Extract<Action, { do: 'feed' }> {
  const count = rows.length / Column.Width;
  return {
    do: 'feed',
    lines: Buffer.from(lines.buffer, lines.byteOffset, lines.byteLength),
    count,
    wires:
      wires &&
      Array.from(
        { length: count },
        (_, at) => wires[rows[at * Column.Width + Column.Line] as number] as WireForm,
      ),
  };
}

const MOST_EXPLAINED = 3;

const [LF, CR] = [0x0a, 0x0d];

/**
 * Validates each line of a block once, so that nothing later has to. Only a line that is not plainly valid is parsed.
 * `ringStart` is where the block has been copied to in the ring, whose memory the indexer has.
 */
export function screenFor(
  contract: Contract,
  indexer: Indexer,
): (block: Buffer, ringStart?: number) => Screened {
  const { input, control = false, maxBytes = Infinity } = contract;
  const asksOnlySchemas = !contract.legs?.length && !takesLabelsFromMessages(contract);
  // For a line that has no room in the ring.
  const spare = new LineIndexer();
  let line: JsonIndex | undefined;
  const fits = (schema: SchemaNode): boolean => fitsIndexed(schema, line as JsonIndex);
  const flagsIfValid = (): number | undefined =>
    fits(input) || fits(control) ? flagsOf(contract, fits) : undefined;

  return (block, ringStart = NONE) => {
    const rows: number[] = [];
    const starts: number[] = [];
    const invalid: Screened['invalid'] = [];
    let [size, lineCount, invalidCount] = [0, 0, 0];
    const isLoaded = asksOnlySchemas && ringStart !== NONE && openInRing(indexer, block, ringStart);
    for (let start = 0, end = 0; start < block.length; start = end + 1, lineCount++) {
      const endInRing = isLoaded ? indexer.readLine(ringStart + start) : NONE;
      const root = endInRing === NONE ? NONE : indexer.line.root;
      end = root === NONE ? block.indexOf(LF, start) : endInRing - ringStart;
      if (root !== NONE) line = indexer.line;
      else line = asksOnlySchemas ? spare.read(block.subarray(start, end)) : undefined;
      let flags = line && end - start <= maxBytes ? unlessTooLong(flagsIfValid) : undefined;
      if (flags === undefined) {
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
      rows.push(size - 1, lineCount, flags, root);
    }
    const lines = size === block.length ? block : joinLines(starts.map((start) => lineAt(block, start)));
    return { lines, rows: new Int32Array(rows), lineCount, invalidCount, invalid };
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
