import { createHash } from 'node:crypto';
import { appendFileSync, createReadStream, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Contract } from '../../contract/contract.ts';
import { joinLines, LineSplitter } from '../../core/json/lines.ts';
import { coversAll } from '../../core/json/places.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import { member } from '../../core/json/value.ts';
import { messageFromBytes } from '../../core/message.ts';
import type { Event, Stored } from '../../core/script/history.ts';
import { identityOf } from '../../judge/pairing/identity.ts';
import { originalValue } from '../../judge/pairing/original.ts';
import { Pairer } from '../../judge/pairing/pairer.ts';
import { scratchFolder } from '../../rig/platform/exit-hooks.ts';

const HELD_BYTES = 8 * 2 ** 20;
const PART_BYTES = 4 * 2 ** 20;

/**
 * Messages that could not be paired while streaming. They spill to disk, and are paired at the end, a part at a
 * time. Each line is a letter (i: input, o: output, r: error record), a line number, a space, and the message.
 */
export class Backlog {
  hasNoInputs = true;
  hasNoOutputs = true;
  private held: Buffer[] = [];
  private heldBytes = 0;
  private spilledBytes = 0;
  private folder?: string;
  private needsJudging = false;

  constructor(
    private readonly contract: Contract,
    private readonly originOf: (line: number) => string,
  ) {}

  /** `isOwed` says that the input must have an output. */
  addInput(bytes: Buffer, line: number, isOwed: boolean): void {
    this.needsJudging ||= isOwed;
    this.hasNoInputs = false;
    this.add(`i${line} `, bytes);
  }

  /** `afterLine` is the last line that had been answered when it came. */
  addOutput(bytes: Buffer, afterLine: number): void {
    [this.needsJudging, this.hasNoOutputs] = [true, false];
    this.add(`o${afterLine} `, bytes);
  }

  addRecord({ record, original, reason }: Stored): void {
    this.needsJudging = true;
    this.add(
      'r ',
      Buffer.from(
        stringifyJson({
          text: record.bytes.toString(),
          original,
          ...(reason === undefined ? {} : { reason }),
        }),
      ),
    );
  }

  /** The events in parts, such that an input and what came of it are in the same part. */
  async *parts(): AsyncGenerator<Event[]> {
    if (this.needsJudging && this.spilledBytes === 0) yield this.held.map((line) => this.eventOf(line));
    else if (this.needsJudging) {
      this.spill();
      for (const file of await this.partition())
        yield new LineSplitter().push(readFileSync(file)).map((line) => this.eventOf(line));
    }
    if (this.folder) rmSync(this.folder, { recursive: true });
  }

  private add(prefix: string, bytes: Buffer): void {
    this.held.push(Buffer.concat([Buffer.from(prefix), bytes]));
    this.heldBytes += bytes.length + 100;
    if (this.heldBytes > HELD_BYTES) this.spill();
  }

  private spill(): void {
    appendFileSync(this.fileOf('all'), joinLines(this.held));
    this.spilledBytes += this.heldBytes;
    [this.held, this.heldBytes] = [[], 0];
  }

  private async partition(): Promise<string[]> {
    const { tombstones, writes } = this.contract;
    // Where a tombstone may stand for any message, nothing says which part it belongs in.
    const isOnePart = (tombstones?.input || tombstones?.output) && coversAll(writes);
    const count = isOnePart ? 1 : Math.ceil(this.spilledBytes / PART_BYTES);
    const identity = identityOf(this.contract);
    const pairer = new Pairer(identity);
    const files = new Set<string>();
    const buffers = new Map<string, Buffer[]>();
    const flush = (): void => {
      for (const [file, lines] of buffers) appendFileSync(file, joinLines(lines));
      buffers.clear();
    };
    const splitter = new LineSplitter();
    for await (const chunk of createReadStream(this.fileOf('all'), { highWaterMark: 2 * HELD_BYTES })) {
      for (const line of splitter.push(chunk as Buffer)) {
        const event = this.eventOf(line);
        const key =
          event.type === 'stored'
            ? pairer.keyOf(identity.input, { value: originalValue(event), bytes: line })
            : pairer.keyOf(event.type === 'sent' ? identity.input : identity.output, event.message);
        const file = this.fileOf(String(createHash('md5').update(key).digest().readUInt32BE() % count));
        files.add(file);
        if (!buffers.get(file)?.push(line)) buffers.set(file, [line]);
      }
      flush();
    }
    return [...files];
  }

  private fileOf(name: string): string {
    this.folder ??= mkdtempSync(join(scratchFolder(), 'backlog-'));
    return join(this.folder, name);
  }

  private eventOf(line: Buffer): Extract<Event, { message: unknown }> | Stored {
    const space = line.indexOf(0x20);
    const prefix = line.toString('latin1', 0, space);
    const message = messageFromBytes(line.subarray(space + 1), this.originOf(Number(prefix.slice(1))));
    if (prefix !== 'r') return { type: prefix[0] === 'o' ? 'received' : 'sent', stage: 0, message };
    const record = messageFromBytes(Buffer.from(member(message.value, 'text') as string));
    return {
      type: 'stored',
      stage: 0,
      record,
      original: member(message.value, 'original') ?? null,
      reason: member(message.value, 'reason'),
    };
  }
}
