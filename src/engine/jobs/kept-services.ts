import type { Service } from '../../contract/services/service.ts';
import { type ServiceListener, Services } from '../../rig/services/services.ts';

/** Services that outlast a run, with their addresses, their rules and their count of calls. */
export class KeptServices extends Services {
  private starting?: Promise<void>;
  private readonly current: ServiceListener;

  constructor(services: readonly Service[], seed: number) {
    // Empty until `reportTo` is called, which each run does before a call can arrive.
    const current = {} as ServiceListener;
    super(services, seed, current);
    this.current = current;
  }

  reportTo(listener: ServiceListener): this {
    Object.assign(this.current, listener);
    return this;
  }

  override start(): Promise<void> {
    this.starting ??= super.start();
    return this.starting;
  }

  override stop(): void {
    this.flights.forget();
  }

  close(): void {
    super.stop();
  }
}
