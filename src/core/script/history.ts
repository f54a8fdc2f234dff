import type { CallFault } from '../../contract/services/retrying.ts';
import type { Json } from '../json/value.ts';
import type { Envelope, Message } from '../message.ts';

/** Messages that the laws do not count: the preamble and what it yields, and control messages. */
export type Aside = 'preamble' | 'control';

/** `stage` is a position in the pipeline, and 0 for a stage on its own. */
export interface Passed {
  /** From `stage`, `relayed` goes to another stage, `received` downstream, and `emitted` to a named output or a sink. */
  type: 'sent' | 'relayed' | 'received' | 'emitted';
  stage: number;
  /** An index into the subject's edges. A broadcast message has one event for each edge. */
  edge?: number;
  /** The name that it was `emitted` under. */
  output?: string;
  /** The error record that the message came from, on an edge from the error store. */
  stored?: Stored;
  message: Message;
  aside?: Aside;
  /** The key and headers that an input was sent with. An output's are in `message.envelope`. */
  envelope?: Envelope;
}

/** A message that was sent to a named input. The laws count only those of the main input. */
export interface Supplied {
  type: 'supplied';
  input: string;
  message: Message;
  envelope?: Envelope;
  /** It came along an edge, so the stage may have taken it before or after the main messages around it. */
  mayRace?: boolean;
}

export interface Stored {
  type: 'stored';
  stage: number;
  record: Message;
  /** The message as the record holds it: raw text or a parsed value. */
  original: Json;
  reason?: Json;
}

export interface Requested {
  type: 'requested';
  /** Calls are numbered from 1 as they come. */
  call: number;
  service: string;
  method: string;
  target: string;
  /** By their names in lower case. They are no part of `key`. */
  headers?: Record<string, string | string[] | undefined>;
  body: Message;
  /** Equal for two requests that ask the same, however they are spelt. */
  key: string;
  /** On a bulk route, a key like `key` for each item that the request asks for. */
  lookUps?: string[];
  failed: boolean;
  /** How it is answered. */
  status?: CallFault;
}

/** A call is in flight from its `requested` until this. One that is open when the run ends has none. */
export interface Answered {
  type: 'answered';
  call: number;
  service: string;
  /** `abandoned` is a call whose client went away first. */
  status: CallFault | 'abandoned';
  body?: Json;
}

export interface Exited {
  type: 'exited';
  stage: number;
  /** Copies are numbered from 1 as they start. */
  copy: number;
  code: number | null;
  signal: string | null;
  /** The stage exited because we signalled it or cut it off. */
  asked: boolean;
}

export interface Signalled {
  type: 'signalled';
  stage: number;
  /** Absent for the signal that ends a daemon's run, which every copy gets. */
  copy?: number;
  signal: string;
}

/** A copy that joins, or a restart. */
interface Started {
  type: 'started';
  stage: number;
  copy: number;
}

export interface Cut {
  type: 'cut';
  stage: number;
  from?: 'database';
  /** How many were reset. */
  connections: number;
}

interface Reconnected {
  type: 'reconnected';
  stage: number;
}

/** A relay has begun to keep the stage's outputs from their broker. */
interface Withheld {
  type: 'withheld';
  stage: number;
}

/** An answer that came again after a kill, where the contract allows that. The message laws do not count it. */
export interface Repeated {
  type: 'repeated';
  answer: Passed | Stored;
}

/** One of a resource's faults was set off. */
interface Faulted {
  type: 'faulted';
  resource: string;
  fault: string;
}

/** Stands where a sink's row did, which has since been updated or deleted. */
interface Withdrawn {
  type: 'withdrawn';
  stage: number;
}

type Disruption = Withdrawn | Faulted | Started | Cut | Reconnected | Withheld | Repeated;

/** The rig ended the run, because the stage did not exit or did not finish its input. */
export interface Halted {
  type: 'halted';
  why:
    | 'hang'
    | 'flood'
    | 'endless'
    | 'endless-retries'
    | 'unacknowledged'
    | 'refused'
    | 'endless-loop'
    | 'late';
  detail: string;
}

/** How much of its input the stage had taken at one moment. */
export interface Gauged {
  type: 'gauged';
  sent: number;
  /** What has left upstream or the broker, so it includes what is in pipes and sockets. */
  taken: number;
  /** Messages that the stage refused in a reply, such as status 429. */
  refused: number;
  /** The stage has shown activity, so taking no more input is not just a slow start. */
  hasBegun: boolean;
  /** The most memory that its processes have held, where that can be read. */
  peakBytes?: number;
}

/** An action of the rig that no other event records. */
export interface Acted {
  type: 'acted';
  act: 'stall' | 'resume' | 'lose' | 'deliver-lost' | 'restart-broker';
  output?: string;
}

export type Event =
  | Acted
  | Gauged
  | Passed
  | Supplied
  | Stored
  | Requested
  | Answered
  | Signalled
  | Exited
  | Halted
  | Disruption;

export interface Timed {
  /** Milliseconds into the run: after what the stage did, and before anything that we do in answer. */
  at?: number;
}

/** All that happened in one run, in order. */
export interface History {
  events: (Event & Timed)[];
  /** The name of each stage. */
  stages?: string[];
  /** What each resource held at the end, by its name. */
  // biome-ignore lint/suspicious/noExplicitAny: a law knows the shape of its own resource.
  snapshots?: Record<string, any>;
  /** The last lines that the stage logged. */
  log: string[];
  /** The run was too long to keep, so the redacted values in its log could not be recognised. */
  isLogPrivate?: boolean;
  /** Notes on conclusions that rest only on the stage having stayed silent. */
  caveats: string[];
  /** The history is only part of a longer run, so messages cannot be paired by elimination. */
  isExcerpt?: boolean;
}

type EventOf<T extends Event['type']> = Timed &
  (T extends Passed['type'] ? Passed : Extract<Event, { type: T }>);

export function eventsOf<T extends Event['type']>(history: History, type: T): EventOf<T>[] {
  return history.events.filter((event) => event.type === type) as EventOf<T>[];
}

/** The messages sent or received, without the preamble and control messages. */
export function messagesOf(history: History, type: 'sent' | 'received'): Message[] {
  return eventsOf(history, type)
    .filter(({ aside }) => !aside)
    .map(({ message }) => message);
}

/** The keys of the items that a request asks for, whether or not it is a bulk request. */
export function lookUpsOf({ key, lookUps }: Pick<Requested, 'key' | 'lookUps'>): string[] {
  return lookUps ?? [key];
}

export function isPassed(event: Event): event is Passed {
  return (
    event.type === 'sent' || event.type === 'relayed' || event.type === 'received' || event.type === 'emitted'
  );
}

/** What came out of a named output, or of any. */
export function emittedBy(history: History, name?: string): Message[] {
  return eventsOf(history, 'emitted').flatMap(({ message, aside, output }) =>
    aside || output !== (name ?? output) ? [] : [message],
  );
}

/** All that came out, with the repeats that were allowed. */
export function withRepeats(history: History): History {
  if (!history.events.some(({ type }) => type === 'repeated')) return history;
  return {
    ...history,
    events: history.events.map((event) =>
      event.type === 'repeated' ? { ...event.answer, at: event.at } : event,
    ),
  };
}

/** The statuses with which a shell says that it could not run a command. */
export const COMMAND_NOT_RUN: readonly number[] = [126, 127];

export function describeExit({ code, signal }: Pick<Exited, 'code' | 'signal'>): string {
  return signal ? `was killed by ${signal}` : `exited with status ${code}`;
}

/** How the run went wrong at its end, if it did. In a pipeline, the first stage to fail. */
export function badEnding(history: History): Exited | Halted | undefined {
  return history.events.find(
    (event): event is Exited | Halted =>
      event.type === 'halted' || (event.type === 'exited' && event.code !== 0 && !event.asked),
  );
}

export function wasHalted({ events }: History): boolean {
  return events.some(({ type }) => type === 'halted');
}

/** Caches the result for a history, until it gains an event or `about` changes. */
export function perHistory<About, Answer>(
  work: (history: History, about: About) => Answer,
): (history: History, about: About) => Answer {
  const answers = new WeakMap<History, { about: About; events: number; answer: Answer }>();
  return (history, about) => {
    const known = answers.get(history);
    if (known && known.about === about && known.events === history.events.length) return known.answer;
    const answer = work(history, about);
    answers.set(history, { about, events: history.events.length, answer });
    return answer;
  };
}

/** The stage's pace from its first output to its last, which leaves its start out. */
export function msPerMessageIn(history: History): number {
  const outputs = eventsOf(history, 'received');
  const spanMs = (outputs.at(-1)?.at ?? 0) - (outputs[0]?.at ?? 0);
  return spanMs / Math.max(1, eventsOf(history, 'sent').length);
}
