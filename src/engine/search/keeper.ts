import type { Contract } from '../../contract/contract.ts';
import { displayPath } from '../../contract/files/setup-error.ts';
import { appendFound, foundFileOf, readFound } from '../../contract/found-examples.ts';
import type { Fault } from '../../core/fault.ts';
import { counted } from '../../core/finding.ts';
import { type JsonMessage, type Message, messageFromBytes } from '../../core/message.ts';
import { leavesIn, personalDataIn } from '../../core/redact/personal-data.ts';
import { isAmbiguous } from '../../generate/corpus/ambiguous-lines.ts';
import { maySend } from '../../generate/corpus/found.ts';
import { distinct } from '../sample.ts';

/** Every later `check` sends the whole file, so new shapes may fill it only this far. */
const ROOM_FOR_SHAPES = 200;
const LONGEST_COUNTEREXAMPLE = 8;

/** Adds a search's finds to the contract's file of found examples, each at once and only once. */
export class Keeper {
  keptCount = 0;
  readonly file: string;
  private readonly lines: Set<string>;

  constructor(
    private readonly contract: Contract,
    private readonly tell: (news: string) => void,
  ) {
    this.file = displayPath(foundFileOf(contract));
    this.lines = new Set(readFound(contract).map(({ bytes }) => bytes.toString()));
  }

  keepShapes(messages: JsonMessage[]): void {
    const room = Math.max(0, ROOM_FOR_SHAPES - this.lines.size);
    this.keep(messages.filter((each) => this.isKeepable(each)).slice(0, room), 'with a new shape of output');
  }

  /** Bad lines are sent by every run anyway, and a fault that needs many messages is kept as a feature. */
  keepCounterexample({ law, input, isOfOneStage }: Fault): void {
    if (isOfOneStage || input.length > LONGEST_COUNTEREXAMPLE) return;
    const messages = input.map((line) => messageFromBytes(Buffer.from(line, 'latin1')));
    if (messages.some((each) => !maySend(this.contract, each) || isAmbiguous(each))) return;
    this.keep(
      messages.filter((each) => this.isKeepable(each)),
      `that broke ${law}`,
    );
  }

  /** Personal data from the user's examples must not spread to another file. */
  private isKeepable(message: Message): boolean {
    const { redact } = this.contract;
    return (
      !this.lines.has(message.bytes.toString()) &&
      maySend(this.contract, message) &&
      leavesIn(message.value, redact).every((text) => personalDataIn(redact)?.isMadeUp(text))
    );
  }

  private keep(found: Message[], why: string): void {
    const messages = distinct(found);
    if (messages.length === 0) return;
    appendFound(this.contract, messages);
    for (const { bytes } of messages) this.lines.add(bytes.toString());
    this.keptCount += messages.length;
    this.tell(`Added ${counted(messages.length, 'message')} ${why} to ${this.file}`);
  }
}
