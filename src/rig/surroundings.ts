import { RunResources } from './resources/run-resources.ts';
import type { Host, Run } from './run.ts';
import { serviceListener } from './service-listener.ts';
import { Services } from './services.ts';
import { Site } from './site.ts';

/** A run's site and services: its host's, or else its own. */
export function surroundingsOf(run: Run): [ReturnType<Host['site']>, Services] {
  const { host, seed } = run.options;
  const broke = (error: unknown): void => run.pulse.fail(error);
  const listener = serviceListener(run);
  return host
    ? [host.site(broke), host.services(listener)]
    : [
        new Site(new RunResources(run.subject.stages), broke),
        new Services(run.subject.contract.services, seed, listener),
      ];
}
