import type { Service } from '../../contract/services/service.ts';
import { type ServiceListener, Services } from '../../rig/services/services.ts';

/** Services that outlast a run, with their addresses, their rules and their count of calls. */
export class KeptServices extends Services {
  private starting?: Promise<void>;
  private readonly audience: ServiceListener;

  constructor(services: readonly Service[], seed: number) {
    // No call can come before a run has taken its place here.
    const audience = {} as ServiceListener;
    super(services, seed, audience);
    this.audience = audience;
  }

  heardBy(listener: ServiceListener): this {
    Object.assign(this.audience, listener);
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
