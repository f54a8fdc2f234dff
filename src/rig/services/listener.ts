import type { Answered, Requested } from '../../core/script/history.ts';
import { statedWaits } from '../ending/stated-waits.ts';
import type { RigParts } from '../run.ts';
import type { Publisher } from './publisher.ts';
import type { ServiceListener } from './services.ts';
import type { Request } from './table.ts';

/** Routes each service call to the recorder, the end detectors and the liveness checks. */
export function serviceListener({
  subject,
  options,
  running,
  recorder,
  liveness,
}: RigParts): ServiceListener {
  const waitAfter = statedWaits(subject);

  function publisherFor(request: Request): Publisher | undefined {
    return running.find(({ publisher }) => publisher?.kindOf(request))?.publisher;
  }

  /** A replay request does not count as progress. Only the resulting outputs do. */
  function noteReplay(event: Requested | Answered): void {
    if (!options.tap && !liveness.isHalted) recorder.note(event);
    liveness.waiter.notify();
  }

  return {
    isUncounted: (request) =>
      publisherFor(request)?.kindOf(request) === 'poll' ||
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
