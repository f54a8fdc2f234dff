import type { LawName } from '../contract/promises/names.ts';
import type { Finding } from './finding.ts';
import { type Message, messageFromBytes } from './message.ts';
import type { Timeline } from './timeline.ts';

/** What it is about an input that sets a fault off. */
export interface Trigger {
  /** A hazard's name, or a condition such as `absent` or `> 1000`. */
  is: string;
  /** The pointer to the field of the input. Absent for any field. */
  at?: string;
}

/** Lines to add to a contract, so that it no longer asks for what the stage fails at. */
export interface Remedy {
  action: 'bound' | 'waive';
  where: string;
  lines: string[];
}

/** A finding after confirming and shrinking. Plain JSON, so that it can be saved and attached to reports. */
export interface Fault extends Omit<Finding, 'suspects' | 'isLead'> {
  /** Each line as it was sent, one character per byte (latin1), so that no byte is lost. */
  input: string[];
  output: string[];
  /** For a format other than JSON: the raw lines. `input` and `output` then hold the values as JSON. */
  wire?: { input: string[]; output: string[] };
  /** By the position of its line: the key of each tombstone, and of each input that was given a key of its own. */
  keys?: { input: Record<number, string>; output: Record<number, string> };
  /** What the named inputs were sent, as JSON where it is valid. `after` counts the lines of `input` that came first. */
  supplied?: { input: string; line: string; after: number; key?: string }[];
  log: string[];
  timeline?: Timeline;
  /**
   * How far it was looked into. `shrunk`: shrinking ran to its end. `confirmed`: it recurred in a fresh process, and a
   * smaller input may exist. `unshrunk`: it cannot be run again with less. `once`: it did not recur. `derived`: it
   * follows from the contracts, with no run.
   */
  extent: 'shrunk' | 'confirmed' | 'unshrunk' | 'once' | 'derived';
  tried: number;
  /** In a replay, how many messages showed it. */
  count?: number;
  /** Other places or inputs that show the same fault. */
  alsoSeen: string[];
  /** The file and line of one of the contract's examples that shows it. */
  example?: string;
  trigger?: Trigger;
  remedy?: Remedy;
  /** The law under which the same fault is explained in full. */
  sameAs?: LawName;
  /** The input is that of one stage inside a pipeline, so no feature about the pipeline can send it. */
  isOfOneStage?: boolean;
  /** The input is not quite what was sent, since it held redacted values or secrets. */
  hasStandIns?: boolean;
  /** The text of a feature that fails until the fault is fixed. */
  keep?: string;
}

export function inputOf({ input, keys }: Fault): Message[] {
  return input.map((line, at) => ({
    ...messageFromBytes(Buffer.from(line, 'latin1')),
    key: keys?.input[at],
  }));
}

/** The lines of the main input, with those of the named inputs in their places. */
export function allSent(
  lines: string[],
  { supplied = [] }: Pick<Fault, 'supplied'>,
): { input?: string; line: string }[] {
  const all = [...supplied, ...lines.map((line, at) => ({ line, after: at + 0.5 }))];
  return all.sort((a, b) => a.after - b.after);
}

/** Whether the fault showed again in a fresh process. */
export function hasRecurred({ extent }: Fault): boolean {
  return extent === 'shrunk' || extent === 'confirmed';
}

const MOST_SHOWN = 5;

/** The faults of one scenario or law that a page has room for. */
export function firstFaults(faults: Fault[]): Fault[] {
  return faults.slice(0, MOST_SHOWN);
}
