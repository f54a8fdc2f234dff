import type { Delivery, Traits } from '../../io/transports/transport.ts';
import type { Metadata } from './metadata.ts';
import type { Outbox } from './outbox.ts';
import type { ProgramSpec } from './program.ts';

export interface Input {
  delivery: Delivery;
  /** The line to give the program. Absent for a tombstone or a blank message. */
  line?: Buffer;
  /** The metadata to copy to this input's outputs. */
  metadata: Metadata;
}

/** The source, the destination and the error store around the program. */
export interface Plumbing {
  spec: ProgramSpec;
  source: Traits;
  /** Waits for deliveries, and returns all that have arrived. An empty list means that there will be no more. */
  next(): Promise<Input[]>;
  /** True once the pipe is shutting down. Messages not yet started are then left with the broker. */
  isStopping(): boolean;
  /** Absent when the outputs are sent as the reply to a request. */
  to?: Outbox;
  /** Our stderr, unless an error store was named. */
  errors: Outbox;
  hasErrorStore: boolean;
}

/** The program failed, and no error store takes the message. Exit 1. */
export class ProgramFailure extends Error {
  override readonly name = 'ProgramFailure';
}
