import { hostname } from 'node:os';
import { covers } from '../../core/json/places.ts';
import { type Path, valueAt } from '../../core/json/pointer.ts';
import type { JsonMessage } from '../../core/message.ts';
import { nextSecondAfter } from '../../engine/baseline/noise.ts';
import type { Session } from '../../engine/session.ts';
import { fixedPaths, type Sample } from './observe.ts';

/** Infers `volatile`: what differs between two identical runs, or would on another day or another machine. */
export async function inferVolatile(
  session: Session,
  examples: JsonMessage[],
  firstRanAt: number,
  samples: Sample[],
): Promise<Path[]> {
  const hasRun = session.hasRun(examples);
  await session.run(examples);
  await nextSecondAfter(hasRun ? firstRanAt : Date.now());
  await session.noise.probe(session.batch(examples));
  const { places } = session.noise;
  const now = new Date();
  const dates = [now.toISOString().slice(0, 10), now.toLocaleDateString('sv')];
  const isLocal = (value: unknown): boolean =>
    typeof value === 'string' && (value === hostname() || dates.some((date) => value.startsWith(date)));
  const local = fixedPaths(samples.map(({ output }) => output)).filter(
    (path) =>
      path.length > 0 &&
      covers(session.contract.writes, path) &&
      !covers([...places, ...session.contract.carries.map(({ to }) => to)], path) &&
      samples.every(({ output }) => isLocal(valueAt(output, path))),
  );
  return [...places, ...local];
}
