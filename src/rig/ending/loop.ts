import type { Edge, Group } from '../../contract/graphs/graph.ts';
import type { Subject } from '../../contract/subject.ts';
import type { Halted } from '../../core/script/history.ts';
import type { LiveStage } from '../process/live-stage.ts';
import type { RigParts } from '../run.ts';
import type { Waiting } from './end-detector.ts';

/** `turn` lets us read what is already in a pipe. */
const QUIET_MS = { turn: 1, inTransit: 250, afterHaste: 1000 };

/** The quiet that the loops of a pipeline have been seen to need. */
const lingering = new WeakMap<readonly Edge[], { ms: number; isLateAnyway: boolean }>();

/**
 * Waits until nothing is in flight in a loop: each of its stages has settled, and none has been sent anything since.
 * Gives whether silence was part of the evidence.
 */
export async function awaitRest(
  { stages }: Group,
  run: RigParts & { waiting: Waiting },
  settle: (stage: number) => Promise<void>,
): Promise<boolean> {
  const { subject, running, relay, waiting } = run;
  const liveAt = (index: number): LiveStage => running[index] as LiveStage;
  const isBusy = (index: number): boolean =>
    !liveAt(index).hasEnded && (!liveAt(index).endDetector?.isAtRest || relay.isHolding(index));
  const edges = [...relay.shape.looping].filter(({ from = -1 }) => stages.includes(from));
  // Messages still in a broker are invisible to us, unless a fence follows them along the same edge.
  const isInSight = ({ from = -1, port }: Edge): boolean =>
    port === 'output' || liveAt(from).isPiped(port) || liveAt(from).endDetector?.fences(port) === true;
  const quietMs = Math.max(
    edges.every(isInSight) ? QUIET_MS.turn : QUIET_MS.inTransit,
    lingering.get(subject.edges)?.ms ?? 0,
  );
  const withinMs = subject.pipeline?.graph?.loops.withinMs ?? 0;
  const closing = edges.find((edge) => relay.shape.back.has(edge));
  const detail = `was still sending messages round the edge "${closing?.name}" after ${withinMs / 1000} s`;
  const limit = setTimeout(
    () => run.liveness.advance({ type: 'halted', why: 'endless-loop', detail }),
    withinMs,
  );
  try {
    do {
      for (const index of stages) if (isBusy(index)) await settle(index);
    } while (await waiting.waiter.until(() => stages.some(isBusy), quietMs));
  } finally {
    clearTimeout(limit);
  }
  return quietMs > QUIET_MS.turn || stages.some((index) => liveAt(index).endDetector?.restsOnQuiet);
}

/**
 * A message arrived after its loop was closed. Returns undefined if we may have closed too early: the next run
 * then waits longer.
 */
export function judgeLate(subject: Subject, edge: Edge, waiting: Waiting): Halted | undefined {
  const { ms, isLateAnyway } = lingering.get(subject.edges) ?? { ms: 0, isLateAnyway: false };
  if (waiting.isRepeatable && !isLateAnyway && ms < waiting.patienceMs) {
    const longer = ms < QUIET_MS.afterHaste ? QUIET_MS.afterHaste : 2 * waiting.patienceMs;
    lingering.set(subject.edges, { ms: longer, isLateAnyway });
    return undefined;
  }
  lingering.set(subject.edges, { ms: QUIET_MS.inTransit, isLateAnyway: true });
  const detail = `had come to rest and was closing, when a message came along the edge "${edge.name}"`;
  return { type: 'halted', why: 'late', detail };
}
