import type { Answered, Requested } from '../../core/script/history.ts';
import { statedWaits } from '../ending/stated-waits.ts';
import type { RigParts } from '../run.ts';
import type { Publisher } from './publisher.ts';
import type { ServiceListener } from './services.ts';
import type { Request } from './table.ts';

/** What a run does with each call to its services. */
export function serviceListener({
  subject,
  options,
  running,
  recorder,
  liveness,
}: RigParts): ServiceListener {
  const waitAfter = statedWaits(subject);

  function publisherFor(request: Request): Publisher | undefined {
    return running.find(({ publisher }) => publisher?.sortOf(request))?.publisher;
  }

  /** It is no progress: only the outputs are. */
  function noteReplay(event: Requested | Answered): void {
    if (!options.tap && !liveness.isHalted) recorder.note(event);
    liveness.waiter.notify();
  }

  return {
    isUncounted: (request) =>
      publisherFor(request)?.sortOf(request) === 'poll' ||
      running.some(({ endDetector }) => endDetector?.takesCall(request)),
    served: (request) => publisherFor(request)?.answer(request),
    requested: (event) => {
      if (publisherFor(event)) return noteReplay(event);
      for (const { endDetector } of running) endDetector?.pending.called(event);
      liveness.advance(recorder.requested(event));
    },
    answered: (event) => {
      if (running.some(({ publisher }) => publisher?.service === event.service)) return noteReplay(event);
      if (!options.tap && !liveness.isHalted) recorder.note(event);
      liveness.advance(undefined);
    },
    delayed: () => liveness.timeBudget.headway(),
    broke: (error) => liveness.fail(error),
    failed: (service, answer) => liveness.waiter.excuse(waitAfter(service, answer)),
  };
}
