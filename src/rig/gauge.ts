import { setTimeout as sleep } from 'node:timers/promises';
import { codecsOf } from '../contract/ports/codecs.ts';
import { badEnding, eventsOf, type History } from '../core/script/history.ts';
import type { Gauge } from '../core/script/script.ts';
import { delimiterFor } from '../io/formats/codec.ts';
import { isWorking, usageMeter } from './platform/usage.ts';
import type { LiveStage } from './process/live-stage.ts';
import type { Recorder } from './recorder.ts';
import { bytesFor } from './wires/encoding.ts';

/** The part of the rig that `gauge` reads. */
interface Watched {
  history: History;
  patienceMs: number;
  hasStopped: boolean;
}

const LOOK_EVERY_MS = 10;
/** A broker's counts may lag, so a count that is high enough must also hold steady for this long. */
const STEADY_MS = 100;
/** Silence must span several readings, in case it was we or the broker that got no CPU. */
const QUIET_READINGS = 4;
/** A stage that has paused and gone on may pause again, and for longer. */
const QUIET_PER_PAUSE = 3;

/** Measures how much input a stage takes, and its peak memory. No event reports reads, so this polls. */
export async function gauge(
  action: Gauge,
  stages: readonly LiveStage[],
  run: Watched,
  recorder: Recorder,
): Promise<void> {
  const { history, patienceMs } = run;
  const first = stages[0] as LiveStage;
  const sends = eventsOf(history, 'sent');
  const countedAmong = (count: number): number => sends.slice(0, count).filter(({ aside }) => !aside).length;
  const sent = countedAmong(sends.length);
  const { hidesDeliveries, acknowledgesWithinMs = 0 } = first.inlet?.port.traits ?? {};
  const { enough = sent, quietMs = patienceMs + (hidesDeliveries ? acknowledgesWithinMs : 0) } = action;
  const [countTaken, meter] = [takenCounter(first, history), usageMeter()];
  const groups = stages.flatMap(({ replicas }) => replicas.groups);
  const hasBegun = (): boolean =>
    stages.some(({ isBackedUp }) => isBackedUp) ||
    (first.inlet?.port.traits.broker !== undefined && countTaken() > 0) ||
    history.events.some((event) => ['requested', 'received', 'stored'].includes(event.type));

  let [taken, peakBytes, eventCount] = [-1, 0, -1];
  let [tookAt, tookLook, activeAt, activeReading, queued] = [0, 0, 0, 0, Infinity];
  let longestPauseMs = 0;
  for (let looks = 0; ; looks++, await sleep(LOOK_EVERY_MS)) {
    const [now, count] = [performance.now(), countedAmong(countTaken())];
    const usages = [...meter(groups).values()];
    const residentBytes = usages.reduce((sum, usage) => sum + usage.residentBytes, 0);
    peakBytes = Math.max(peakBytes, residentBytes, ...usages.map((usage) => usage.highWaterBytes));
    const isOurDelay = first.inlet?.isAtBroker;
    // Part of a long message counts too.
    const isTaking = count > taken || (!first.inlet && first.queuedBytes < queued);
    if (isTaking && taken > 0) longestPauseMs = Math.max(longestPauseMs, now - activeAt);
    if (isTaking || isOurDelay) [tookAt, tookLook] = [now, looks];
    queued = first.queuedBytes;
    if (count !== taken || history.events.length !== eventCount || !hasBegun() || usages.some(isWorking))
      activeAt = now;
    const reading = first.inlet?.port.traits.broker ? first.inlet.readings : looks;
    if (activeAt === now) activeReading = reading;
    const silenceMs = Math.max(quietMs, Math.min(patienceMs, QUIET_PER_PAUSE * longestPauseMs));
    const isQuiet =
      now - Math.max(activeAt, tookAt) >= silenceMs && reading - activeReading >= QUIET_READINGS;
    [taken, eventCount] = [count, history.events.length];
    const isEnough = taken >= Math.min(enough, sent - (first.inlet?.replies.refused ?? 0));
    const isOver = isEnough ? now - tookAt >= STEADY_MS : isQuiet;
    // A spinning stage is never quiet, so cap the wait. Late polls mean a busy machine, and extend the cap.
    const waitedMs = Math.min(now - tookAt, 2 * LOOK_EVERY_MS * (looks - tookLook));
    if (isOver || run.hasStopped || waitedMs >= Math.max(quietMs, patienceMs)) break;
  }
  if (badEnding(history)) return;
  recorder.note({
    type: 'gauged',
    sent,
    taken,
    refused: first.inlet?.replies.refused ?? 0,
    hasBegun: hasBegun(),
    peakBytes: peakBytes || undefined,
  });
}

/** Gives a function that counts the messages that have left us, and the broker. It errs on the low side. */
function takenCounter(live: LiveStage, history: History): () => number {
  const { inlet, stage } = live;
  if (inlet) {
    const { replies, broker } = inlet.port.traits;
    return () => (replies && !broker ? inlet.replies.accepted : inlet.delivered);
  }
  const messages = eventsOf(history, 'sent').map(({ message }) => message);
  const { join } = delimiterFor(codecsOf(stage).input);
  const lengths = messages.map((message) => join([bytesFor(stage, message)]).length);
  return () => {
    let count = lengths.length;
    for (let left = live.queuedBytes; left > 0 && count > 0; ) left -= lengths[--count] as number;
    return count;
  };
}
