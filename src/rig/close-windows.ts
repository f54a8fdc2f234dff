import type { RigParts } from './run.ts';

/** Sends the fence to an aggregate whose windows only a watermark closes. */
export async function closeWindows(run: RigParts): Promise<void> {
  const { options, recorder, relay } = run;
  const { windowFenceAfter } = options.oracle;
  const [live] = run.running;
  if (!windowFenceAfter) return;
  if (!live || live.hasEnded || relay.isUpstreamOver || (live.isBatch && live.hasStarted)) return;
  const stream = options.tap?.latest?.();
  if ((options.tap && !stream) || live.stage.wiring.output.transport === 'reply') return;
  const fence = await windowFenceAfter(recorder.history, stream);
  run.windowFence = fence;
  if (live.endDetector && fence.isAwaited) live.endDetector.windowFence = fence;
  live.send(fence.messages);
}
