import type { LiveStage } from '../process/live-stage.ts';
import { startBatch } from '../process/start-batch.ts';
import type { RigParts } from '../run.ts';
import type { EndDetector, Waiting } from './end-detector.ts';
import { awaitRest, judgeLate } from './loop.ts';

/** A run that is being closed. */
export type Closing = RigParts & { waiting: Waiting };

/** Stops the stages, upstream first. Returns true if a loop was closed too early, so the run must be repeated. */
export async function closeStages(run: Closing): Promise<boolean> {
  const { subject, relay, recorder, waiting } = run;
  relay.endUpstream();
  for (const group of relay.shape.groups) {
    if (group.isLoop && (await awaitRest(group, run, (index) => settle(index, run))))
      recorder.history.caveats.push(`A quiet period was taken as the end of a loop in "${subject.name}".`);
    for (const index of group.stages) await closeStage(index, group.isLoop, run);
  }
  if (!relay.late || run.liveness.isHalted) return false;
  const verdict = judgeLate(subject, relay.late, waiting);
  if (verdict) run.liveness.advance(verdict);
  return !verdict;
}

/** Waits for a stage to finish its work. Under back-pressure a stage is silent without being done. */
async function settle(index: number, { running, relay, waiting, liveness }: Closing): Promise<void> {
  const live = running[index] as LiveStage;
  const isFree = (): boolean => live.hasEnded || !relay.isHolding(index);
  do {
    await liveness.expect(isFree, `the stages after "${live.stage.name}" to take more input`);
    await live.endDetector?.await(waiting);
  } while (!isFree());
}

async function closeStage(index: number, isLooped: boolean, run: Closing): Promise<void> {
  const live = run.running[index] as LiveStage;
  await startBatch(live, run);
  if (isLooped) run.relay.closeLoopAt(index);
  if (live.isDaemon && live.endDetector && !live.hasEnded) {
    if (!(isLooped && live.endDetector.isAtRest)) await settle(index, run);
    await stopDaemon(live, live.endDetector, index, run);
  }
  const who = run.subject.pipeline ? `"${live.stage.name}"` : 'it';
  const awaited = live.isStopping ? 'to obey SIGTERM' : 'to exit at the end of its input';
  await run.liveness.expect(() => live.hasEnded, `${who} ${awaited}`);
}

async function stopDaemon(
  daemon: LiveStage,
  endDetector: EndDetector,
  index: number,
  { recorder, waiting }: Closing,
): Promise<void> {
  if (daemon.hasEnded || daemon.isDraining) return;
  if (endDetector.restsOnQuiet)
    recorder.history.caveats.push(
      `"${daemon.stage.name}" stops by signal, and a quiet period was taken as the end of a run${endDetector.pending.sent === 0 ? ' with no input' : ''}.`,
    );
  recorder.note({ type: 'signalled', stage: index, signal: 'SIGTERM' });
  // Signalled all at once, the last program of a shell pipeline may fail on the message that it is still sending.
  if (daemon.askToStop(true)) return;
  if (!(await waiting.waiter.until(() => daemon.hasEnded, endDetector.flushMs(waiting))))
    daemon.askToStop(false);
}
