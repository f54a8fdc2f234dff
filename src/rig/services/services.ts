import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Service } from '../../contract/services/service.ts';
import { messageFromBytes } from '../../core/message.ts';
import type { Answered, Requested } from '../../core/script/history.ts';
import type { ServiceAction } from '../../core/script/script.ts';
import { Flights } from './flights.ts';
import { respond } from './response.ts';
import { type ServiceServer, serve } from './server.ts';
import { type Request, requestKey, type ServiceAnswer, ServiceTable } from './table.ts';

export interface ServiceListener {
  /** Such a call is answered as by a healthy service, and is not recorded. */
  isUncounted(request: Request): boolean;
  requested(event: Requested): void;
  answered(event: Answered): void;
  broke(error: unknown): void;
  /** An answer that we delayed is about to go. */
  delayed?(): void;
  served?(request: Request): ServiceAnswer | undefined;
  /** The stage is about to meet this failure. */
  failed(service: string, answer: ServiceAnswer): void;
}

/** The impersonated services of one run. */
export class Services {
  readonly urls = new Map<string, string>();
  readonly flights = new Flights((event) => this.listener.answered(event));
  private readonly tables: Map<string, ServiceTable>;
  private readonly servers: ServiceServer[] = [];
  private readonly delays = new Set<NodeJS.Timeout>();
  private readonly held = new Map<Requested, () => void>();
  private calls = 0;

  constructor(
    services: readonly Service[],
    seed: number,
    private readonly listener: ServiceListener,
  ) {
    this.tables = new Map(
      services.map((service) => [service.name, new ServiceTable(service, seed, listener.served)]),
    );
  }

  /** While an answer is delayed, it is we who keep the stage waiting. */
  get isDelaying(): boolean {
    return this.delays.size > 0;
  }

  async start(): Promise<void> {
    for (const [name, table] of this.tables) {
      const server = await serve(name, (request, body, response) => {
        try {
          this.handle(name, table, request, body, response);
        } catch (error) {
          this.listener.broke(error);
        }
      });
      this.servers.push(server);
      this.urls.set(name, server.url);
    }
  }

  apply(action: ServiceAction): void {
    this.tables.get(action.service)?.apply(action);
    if (action.do !== 'release') return;
    const waiting = [...this.held].filter(
      ([call]) => call.service === action.service && this.flights.has(call),
    );
    for (const [call, answer] of waiting.slice(0, action.count)) {
      this.held.delete(call);
      answer();
    }
  }

  /** Forgets all that the services were told to do. */
  reset(): void {
    for (const table of this.tables.values()) table.reset();
  }

  releaseAll(): void {
    for (const service of this.tables.keys()) this.apply({ do: 'release', service });
  }

  stop(): void {
    this.flights.forget();
    for (const timer of this.delays) clearTimeout(timer);
    for (const server of this.servers.splice(0)) server.release();
  }

  private handle(
    service: string,
    table: ServiceTable,
    call: IncomingMessage,
    bytes: Buffer,
    response: ServerResponse,
  ): void {
    const { method = 'GET', url: target = '/' } = call;
    const body = messageFromBytes(bytes);
    const [key, lookUps] = [requestKey(method, target, body), table.lookUps(method, target, body)];
    const request = { service, method, target, body, key, lookUps };
    if (this.listener.isUncounted(request)) {
      respond(response, table.usualAnswer(request));
      return;
    }
    const answer = table.answer(request);
    const delayMs = table.delayMs(request);
    const event: Requested = {
      type: 'requested',
      call: ++this.calls,
      ...request,
      headers: call.headers,
      failed: answer.failed ?? false,
      status: answer.status,
    };
    const send = (): void => {
      if (answer.failed) this.listener.failed(service, answer);
      respond(response, answer);
      if (answer.status !== 'hang') this.flights.end(event, answer);
    };
    const sendInTime = delayMs > 0 ? () => this.later(delayMs, send) : send;
    this.flights.begin(event, response);
    this.listener.requested(event);
    if (table.holds(request)) this.held.set(event, sendInTime);
    else sendInTime();
  }

  private later(ms: number, act: () => void): void {
    const timer = setTimeout(() => {
      this.delays.delete(timer);
      this.listener.delayed?.();
      act();
    }, ms);
    this.delays.add(timer);
  }
}
