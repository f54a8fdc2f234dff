// The types that the parts of the rig share with each other and with the engine.
import type { Stage } from '../contract/stage.ts';
import type { Subject } from '../contract/subject.ts';
import type { Message } from '../core/message.ts';
import type { History, Repeated } from '../core/script/history.ts';
import type { Liveness } from './ending/liveness.ts';
import type { LiveStage } from './process/live-stage.ts';
import type { Recorder, Tap } from './recorder.ts';
import type { RunEnvironment } from './resources/run-environment.ts';
import type { ServiceListener, Services } from './services/services.ts';
import type { Relay } from './wires/relay.ts';

/** Provides an environment and services that outlive one run. */
export interface Host {
  site(broke: (error: unknown) => void): Pick<RunEnvironment, 'relay' | 'prepare' | 'clear' | 'resources'>;
  services(listener: ServiceListener): Services;
  /** Called when a batch job's input is complete, just before the job starts. */
  beforeBatch(live: LiveStage, index: number): void;
}

/** Messages that close an aggregate's windows, where the end of the input does not. */
export interface WindowFence {
  messages: Message[];
  /** The fence yields a pane of its own, which comes after all the others. */
  isAwaited: boolean;
  /** `owing`: panes are still expected. `paid`: all came. `astray`: one was wrong, so the rest is unpredictable. */
  state: 'owing' | 'paid' | 'astray';
  /** Whether the fence caused this output. */
  takes(bytes: Buffer): boolean;
}

/** What the rig needs to know, and only pairing or the rules of windows can tell. The engine supplies it. */
export interface Oracle {
  /** Recognises an answer that has come before in this history. */
  repeatsIn(history: History): { has(answer: Repeated['answer']): boolean };
  /** Says what each restart of a stage on standard input is sent. */
  resendingFor(stage: Stage): { next(history: History, unread: number | undefined): Message[] };
  /** Counts the panes that the first `sent` messages made due, and that have not come. */
  overduePanesIn(history: History, sent: number, byCount?: boolean): () => number;
  /** Absent unless only a watermark closes the subject's windows. `stream` is by default what the history holds. */
  windowFenceAfter?(history: History, stream?: Message[]): Promise<WindowFence>;
}

export interface RigOptions {
  oracle: Oracle;
  host?: Host;
  seed: number;
  /** How long the stage may make no progress. */
  patienceMs: number;
  /** The part of `patienceMs` that allows for a stage which works on all its messages before it writes. */
  batchMs?: number;
  /** How much longer it may stay busy, for each message that it may still be working on. */
  messageMs: number;
  /** The shorter wait, for something that has timed out before. */
  shortMs: number;
  /** What the preamble yields on its own, which is then left out of the count. */
  preambleYield: readonly Message[];
  tap?: Tap & { tookInput?(): void };
}

/** What the parts of a rig share. */
export interface RigParts {
  subject: Subject;
  options: RigOptions;
  running: LiveStage[];
  recorder: Recorder;
  relay: Relay;
  liveness: Liveness;
  /** Once it has been sent. */
  windowFence?: WindowFence;
}
