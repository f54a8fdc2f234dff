import type { Delivery, Traits } from '../../io/transports/transport.ts';
import type { Metadata } from './metadata.ts';
import type { Outbox } from './outbox.ts';
import type { ProgramSpec } from './program.ts';

export interface Input {
  delivery: Delivery;
  /** What the program is given. A tombstone and a blank message have none. */
  line?: Buffer;
  /** What may go on with its outputs. */
  metadata: Metadata;
}

/** What is on either side of the program. */
export interface Plumbing {
  spec: ProgramSpec;
  source: Traits;
  /** Waits for deliveries, and gives all that have come. None, once there will be no more. */
  next(): Promise<Input[]>;
  /** We have been told to stop, so what has not been begun is to be left with the broker. */
  isStopping(): boolean;
  /** Absent where the outputs are the reply. */
  to?: Outbox;
  /** Our stderr, unless an error store was named. */
  errors: Outbox;
  hasErrorStore: boolean;
}

/** The program failed, and no error store takes the message. Exit 1. */
export class ProgramFailure extends Error {
  override readonly name = 'ProgramFailure';
}
