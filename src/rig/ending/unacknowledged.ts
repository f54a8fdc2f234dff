import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '../../contract/files/setup-error.ts';
import { bodyOf } from '../../io/transports/wire-message.ts';
import type { Inlet } from '../wires/inlet.ts';
import { isAcknowledged } from '../wires/ports.ts';
import type { EndDetector } from './end-detector.ts';

const RELEASE_MS = 30_000;

/** Waits until the broker notices that the consumer has gone. Some brokers give final counts only then. */
export async function awaitRelease(
  { port }: Inlet,
  stageName: string,
  isAbandoned: () => boolean,
): Promise<void> {
  if (!isAcknowledged(port)) return;
  const deadline = performance.now() + RELEASE_MS;
  while (!isAbandoned() && (await port.channel.facts()).unacknowledged === undefined) {
    if (performance.now() > deadline)
      throw new SetupError(
        `"${stageName}" has ended, and its input still has a consumer`,
        'Make sure that it leaves no process or container behind.',
      );
    await sleep(2);
  }
}

/** How many messages a stage that has ended left with its broker. */
export async function countLeftovers(inlet: Inlet, endDetector: EndDetector | undefined): Promise<number> {
  if (!isAcknowledged(inlet.port)) return 0;
  const { channel } = inlet.port;
  const facts = await channel.facts();
  const left = (facts.waiting ?? 0) + (facts.unacknowledged ?? 0);
  if (left !== 1 || inlet.knowsUnacknowledged || !endDetector) return left;
  // It may have been stopped between answering the fence and acknowledging it.
  let isFence = false;
  await channel.receive((delivery) => {
    isFence = endDetector.takes(bodyOf(delivery), false);
    delivery.acknowledge();
  }, 1);
  await channel.drain();
  return isFence ? 0 : 1;
}
