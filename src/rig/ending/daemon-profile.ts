import type { Stage } from '../../contract/stage.ts';
import type { Message } from '../../core/message.ts';

/** A message that is sent last and kept out of the history. Its output shows that the stage has got that far. */
export interface Fence {
  message: Message;
  /** Text that appears in everything the fence causes, and in nothing else. */
  token: string;
  outputs: number;
  /** The named outputs on which the fence also appears. */
  named: string[];
  /** The keys of the service calls that the fence causes. */
  requests: string[];
}

/** A reason to think that a daemon has not finished yet. */
export type Doubt = 'start' | 'retry' | 'backlog' | 'answers' | 'fence';

/** What earlier runs showed about a daemon, used to decide when a later run is over. */
export interface DaemonProfile {
  isStudied: boolean;
  /** A run has been watched past its fence. */
  wasWatched?: boolean;
  fence?: Fence;
  /** The search for a fence showed that it calls no service as it starts. */
  callsOnlyForMessages?: boolean;
  /** It holds back output until it is stopped, as a shell pipeline with buffers does. */
  flushesAtStop: boolean;
  /** Doubts that once outlasted the full timeout. Later runs wait only briefly for them. */
  timedOut: Set<Doubt>;
  /** Extra silence to wait for, because this stage has written output after it looked finished. */
  lingerMs: number;
  /** The longest that an output has kept us waiting, once the stage had taken its input. */
  outputLagMs: number;
  /** Time allowed for taking its messages, if it acknowledges only periodically. Grows when messages are left. */
  takesMs: number;
  /** It left messages unacknowledged even when given the full timeout. */
  leavesMessages: boolean;
  /** It left the bad lines at the end of its input uncommitted, even when given the full timeout. */
  skipsUncommitted?: boolean;
  /** It left messages uncommitted, so its runs wait beyond the timeout to see whether the commit is only late. */
  isCommitInDoubt?: boolean;
  /** What such a wait showed. */
  commits?: 'late' | 'never';
}

const known = new WeakMap<Stage, DaemonProfile>();

const underDisturbance = new WeakMap<Stage, DaemonProfile>();

/** A timeout after a kill says nothing about normal runs, so disturbed runs have a separate profile. */
export function disturbedProfileOf(stage: Stage): DaemonProfile {
  const usual = profileOf(stage);
  const profile = underDisturbance.get(stage) ?? { ...usual, timedOut: new Set(usual.timedOut) };
  underDisturbance.set(stage, profile);
  return profile;
}

export function forgetDisturbances(stage: Stage): void {
  underDisturbance.delete(stage);
}

export function profileOf(stage: Stage): DaemonProfile {
  const profile = known.get(stage) ?? {
    isStudied: false,
    flushesAtStop: false,
    timedOut: new Set(),
    lingerMs: 0,
    outputLagMs: 0,
    takesMs: 150,
    leavesMessages: false,
  };
  known.set(stage, profile);
  return profile;
}

/** Returns a function that makes these stages' profiles forget all that they learn from now on. */
export function savedProfiles(stages: readonly Stage[]): () => void {
  const saved = stages.map((stage) => {
    const profile = profileOf(stage);
    return [profile, { ...profile, timedOut: new Set(profile.timedOut) }] as const;
  });
  return () => {
    for (const [profile, before] of saved) Object.assign(profile, before);
  };
}
