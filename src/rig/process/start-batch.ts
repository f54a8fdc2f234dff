import type { RigParts } from '../run.ts';
import type { LiveStage } from './live-stage.ts';

/** Starts a batch job, once its input is whole. Any other stage is running already. */
export async function startBatch(live: LiveStage, { liveness, options, running }: RigParts): Promise<void> {
  if (!live.isBatch || live.hasStarted) return;
  live.endInput();
  await liveness.expect(() => live.isFlushed, 'its input to be written');
  options.host?.beforeBatch(live, running.indexOf(live));
  await live.start();
}
