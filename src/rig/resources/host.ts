import type { Host, RigParts } from '../run.ts';
import { serviceListener } from '../services/listener.ts';
import { Services } from '../services/services.ts';
import { RunEnvironment } from './run-environment.ts';
import { RunResources } from './run-resources.ts';

/** A run's environment and services: those of its host if it has one, or else new ones. */
export function hostOf(run: RigParts): [ReturnType<Host['site']>, Services] {
  const { host, seed } = run.options;
  const broke = (error: unknown): void => run.liveness.fail(error);
  const listener = serviceListener(run);
  return host
    ? [host.site(broke), host.services(listener)]
    : [
        new RunEnvironment(new RunResources(run.subject.stages), broke),
        new Services(run.subject.contract.services, seed, listener),
      ];
}
