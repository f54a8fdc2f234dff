import type { Location } from '../../contract/files/setup-error.ts';
import { type CallFault, OUTAGE_STATUS } from '../../contract/services/retrying.ts';
import type { Json } from '../json/value.ts';
import type { Envelope, Message, WireForm } from '../message.ts';
import type { JobAction } from './job.ts';

/** Which calls an action is about. Without `route` or `requests`, all calls to the service. */
export interface Calls {
  service: string;
  route?: string;
  /** Keys of particular requests or look-ups, as the history gives them. */
  requests?: string[];
  except?: string[];
}

export { OUTAGE_STATUS };

/** How a service behaves from here on. */
export type ServiceAction = Calls &
  (
    | { do: 'answer'; status: number; body?: Json }
    /** `times` counts the calls that match, or with `each` the calls of each distinct request. `retryAfter` is in seconds. */
    | { do: 'fail'; status: CallFault; times: number | 'always'; each?: boolean; retryAfter?: number }
    | { do: 'recover' }
    /** `uneven` makes later calls overtake earlier ones. */
    | { do: 'delay'; ms: number | 'uneven' }
    /** With `times`, only the next so many calls. */
    | { do: 'hold'; times?: number }
    /** With `count`, only so many of the oldest answers, and the service goes on holding. */
    | { do: 'release'; count?: number }
    /** The service generates different answers from here on. */
    | { do: 'reseed'; seed: number }
  );

/** Sets off one of the faults that a resource defines. */
export interface ResourceFault {
  do: 'fault';
  resource: string;
  fault: string;
}

/** Rows for a table of a stage's database, each cell as a scenario wrote it. */
export interface Table {
  name: string;
  columns: string[];
  rows: string[][];
  /** The position of the stage. Without it, the one whose database has such a table. */
  stage?: number;
  at: Location;
}

/** `fill` makes these the table's only rows. After `watch-tables`, tables can be read until the rig stops. */
type TableSetting = { do: 'fill'; table: Table } | { do: 'watch-tables' };

export type DatabaseAction =
  | TableSetting
  /** Waits until the table holds just these rows. The run goes on if it never does. */
  | { do: 'await-table'; table: Table }
  /** The rows that a query has given so far stay among the outputs, even if they are then updated or deleted. */
  | { do: 'keep-rows' };

export function isDatabaseAction(action: Action): action is DatabaseAction {
  return ['fill', 'watch-tables', 'await-table', 'keep-rows'].includes(action.do);
}

/** An action that sets up the stage's surroundings, and does not need the stage to be running. */
export type SceneAction =
  | ServiceAction
  | ResourceFault
  | TableSetting
  /** For the messages sent from here on. */
  | { do: 'label'; envelope: Envelope }
  /** The named inputs are first sent what the script's messages meet: generated partners, or some of `given`. */
  | { do: 'partners'; given?: readonly Message[] }
  /** How many copies of the stage start, on one queue. */
  | { do: 'copies'; count: number }
  /** The stages reach their brokers through relays, so that they can be cut off. */
  | { do: 'relay' };

export type Signal = 'SIGTERM' | 'SIGKILL' | 'SIGSTOP' | 'SIGCONT';

/** Something done to a stage in the middle of a run. `stage` is its position, by default the first. */
export type Disturbance = { stage?: number } & (
  | { do: 'start' }
  /** Without `copy`, to all that are running. Only SIGKILL is waited for. */
  | { do: 'signal'; signal: Signal; copy?: number }
  /** Waits for the copy to exit, and starts it again under the same number. */
  | { do: 'restart'; copy?: number }
  /** From its brokers, unless `from` says otherwise. */
  | { do: 'cut' | 'reconnect'; from?: 'database' }
  /** Until the next SIGKILL, the stage's outputs get no further than the relay to their broker. */
  | { do: 'withhold' }
  | Watch
);

/**
 * Sends the messages one at a time. If one is acknowledged before its outputs have come, the stage is killed right
 * there, and restarted.
 */
export interface Watch {
  do: 'watch';
  messages: readonly Message[];
  /** For each message, how many outputs the run has once that message is done. */
  outputs: readonly number[];
  /** For the history, if a message was neither answered nor acknowledged in time, and the watch was given up. */
  caveat?: string;
}

export function isDisturbance(action: Action): action is Disturbance {
  return ['start', 'signal', 'restart', 'cut', 'reconnect', 'withhold', 'watch'].includes(action.do);
}

/** A count that the run must reach, from its start. */
export type Awaited = { count: number } & (
  | { of: 'received' | 'stored' }
  /** Met at once if the broker does not count consumers. */
  | { of: 'consumers' }
  /** Reaches 1 once the broker knows every message to be acknowledged. */
  | { of: 'settled' }
  /** Reaches 1 once a relay has withheld an output. */
  | { of: 'withheld' }
  /** On these edges of the subject together. */
  | { of: 'carried'; edges: readonly number[] }
  | { of: 'logged'; text: string }
  /** Reaches 1 once every pane expected from the first `sent` messages has come. `byCount` includes count triggers. */
  | { of: 'panes'; sent: number; byCount?: boolean }
  /** How many of these have had a call. */
  | { of: 'each'; calls: Calls[] }
  /** `in-flight` counts the calls that are open at one moment. */
  | ({ of: 'requested' | 'in-flight' } & Calls)
);

/** Waits until the stage has taken `enough` (by default, all) or has stopped taking, and records how much that is. */
export interface Gauge {
  do: 'gauge';
  enough?: number;
  /** The silence that counts as having stopped. By default, the whole timeout. */
  quietMs?: number;
}

export type Action =
  | SceneAction
  /** The messages are all for one input. They are sent once the stage has taken those that went to another. */
  | { do: 'send'; messages: readonly Message[] }
  /** They are published, so they count as sent and can be replayed, but they do not arrive. */
  | { do: 'lose'; messages: readonly Message[] }
  | { do: 'deliver-lost' }
  /** Kills the private broker of the input, and starts it again. */
  | { do: 'restart-broker' }
  /** Bytes as they are: no line end is added. */
  | { do: 'write'; bytes: Buffer }
  /** `count` whole lines that are not recorded. It waits until the stage has taken nearly all of them. */
  | { do: 'feed'; lines: Buffer; count: number; wires?: WireForm[] }
  /**
   * With `atMostMs`, the run goes on if the count is not reached by then, and its history gets the `caveat`. The
   * messages in `meanwhile` are sent one by one while waiting, paced to last for the whole wait.
   */
  | {
      do: 'await';
      until: Awaited | 'exit';
      atMostMs?: number;
      caveat?: string;
      meanwhile?: readonly Message[];
    }
  | { do: 'pause'; ms: number }
  /** A pause that starts only once the stages are up and have taken their input. `caveat` is for stages that stay busy. */
  | { do: 'quiet'; ms: number; caveat?: string }
  /** The consumer stops reading, or goes on. Closing resumes it too. */
  | { do: 'stall' | 'resume'; output?: string }
  /** Records what the resources hold now. The end of a run does so too. */
  | { do: 'snapshot' }
  | Gauge
  | DatabaseAction
  | JobAction
  | Disturbance
  /** Ends the input, for a stage that starts work only then. Held answers stay held. */
  | { do: 'end-input' }
  /** Ends the input, and waits for the stage to finish. */
  | { do: 'close' };

/** What the world around a stage does and waits for. Plain data, so that it can be run again with less in it. */
export type Script = readonly Action[];

/** The set-up actions that come before a run's messages. */
export type Setting = readonly SceneAction[];

export function isServiceAction(action: Action): action is ServiceAction {
  return 'service' in action;
}

export function isSceneAction(action: Action): action is SceneAction {
  return (
    isServiceAction(action) ||
    ['label', 'partners', 'copies', 'relay', 'fault', 'fill', 'watch-tables'].includes(action.do)
  );
}

export function send(messages: readonly Message[]): Action {
  return { do: 'send', messages };
}

/** One action for each run of messages that are for the same input. */
export function sendInTurns(messages: readonly Message[]): Action[] {
  const starts = [...messages.keys()].filter(
    (at) => at === 0 || messages[at]?.input !== messages[at - 1]?.input,
  );
  return starts.map((start, turn) => send(messages.slice(start, starts[turn + 1])));
}

export function batchScript(setting: Setting, messages: readonly Message[]): Script {
  return [...setting, send(messages), { do: 'close' }];
}

export function messageCountOf(script: Script): number {
  return script.reduce((sum, action) => sum + (action.do === 'send' ? action.messages.length : 0), 0);
}
