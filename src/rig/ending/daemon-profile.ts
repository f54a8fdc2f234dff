import type { Stage } from '../../contract/stage.ts';
import type { Message } from '../../core/message.ts';

/** A message that is sent last and kept out of the history. Its output shows that the stage has got that far. */
export interface Fence {
  message: Message;
  /** In all that comes of it, and in nothing else. */
  token: string;
  outputs: number;
  /** The named outputs that it comes out of too. */
  named: string[];
  /** The keys of the calls that it brings about. */
  requests: string[];
}

/** Something that a daemon may still be about to do. */
export type Doubt = 'start' | 'retry' | 'backlog' | 'answers' | 'fence';

/** What earlier runs have shown of a daemon, which tells when a later one is over. */
export interface DaemonProfile {
  isStudied: boolean;
  /** A run has been watched past its fence. */
  wasWatched?: boolean;
  fence?: Fence;
  /** It holds back output until it is stopped, as a shell pipeline with buffers does. */
  flushesAtStop: boolean;
  /** Doubts that were once waited out in full, to no end. */
  vain: Set<Doubt>;
  /** The quiet that must follow all other evidence, since that has been seen to come too soon. */
  lingerMs: number;
  /** How long it needs to take its messages, where it acknowledges them only now and then. Leftovers raise it. */
  takesMs: number;
  /** Given all the time that it may take, it has left messages unacknowledged. */
  leavesMessages: boolean;
}

const known = new WeakMap<Stage, DaemonProfile>();

const underDisturbance = new WeakMap<Stage, DaemonProfile>();

/** What is waited for in vain after a kill says nothing of a run without one, so it is learnt apart. */
export function disturbedProfileOf(stage: Stage): DaemonProfile {
  const usual = profileOf(stage);
  const profile = underDisturbance.get(stage) ?? { ...usual, vain: new Set(usual.vain) };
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
    vain: new Set(),
    lingerMs: 0,
    takesMs: 150,
    leavesMessages: false,
  };
  known.set(stage, profile);
  return profile;
}
