import { createHash } from 'node:crypto';
import { unescape as decoded } from 'node:querystring';
import { joinAnswers, keyText, splitRequest } from '../../contract/services/bulk.ts';
import type { CallFault } from '../../contract/services/retrying.ts';
import { matchesRoute, type Route, type Service } from '../../contract/services/service.ts';
import { canonical } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import { type Message, messageFromValue } from '../../core/message.ts';
import { lookUpsOf, type Requested } from '../../core/script/history.ts';
import type { Calls, ServiceAction } from '../../core/script/script.ts';
import { sampleValue } from '../../generate/values/sample.ts';

export type Request = Pick<Requested, 'service' | 'method' | 'target' | 'body' | 'key' | 'lookUps'>;

export interface ServiceAnswer {
  status: CallFault;
  /** In seconds. */
  retryAfter?: number;
  headers?: Record<string, string>;
  body?: Json;
  failed?: boolean;
}

const UNEVEN_DELAYS_MS = [60, 0, 25, 0, 10, 0];

/** A key that ignores how clients differ in spelling a request: escapes, and the order of parameters and keys. */
export function requestKey(method: string, target: string, body: Message): string {
  const [path = '', query = ''] = target.split(/\?(.*)/s);
  const parameters = new URLSearchParams(query);
  parameters.sort();
  const content = body.value === undefined ? body.bytes.toString('latin1') : canonical(body.value);
  return `${method} ${decoded(path)}${query && `?${parameters}`} ${content}`.trimEnd();
}

export function isAmong(calls: Calls, request: Request): boolean {
  return (
    calls.service === request.service &&
    (calls.route === undefined || matchesRoute(calls.route, request.method, request.target)) &&
    (calls.requests === undefined || isListed(calls.requests, request, 'some')) &&
    !isListed(calls.except ?? [], request, 'every')
  );
}

function isListed(keys: string[], request: Request, lookUps: 'some' | 'every'): boolean {
  return keys.includes(request.key) || lookUpsOf(request)[lookUps]((lookUp) => keys.includes(lookUp));
}

/** Decides how one service answers. It touches no socket or clock. */
export class ServiceTable {
  /** Newest first. */
  private rules: ServiceAction[] = [];
  private readonly failures = new Map<ServiceAction, Map<string, number>>();
  private readonly held = new Map<ServiceAction, number>();
  private delayed = 0;

  constructor(
    private readonly service: Service,
    private readonly seed: number,
    /** An answer that follows from the run, and not from the contract. */
    private readonly served?: (request: Request) => ServiceAnswer | undefined,
  ) {}

  apply(action: ServiceAction): void {
    if (action.do === 'release' && action.count !== undefined) return;
    const lifted = { recover: 'fail', release: 'hold' }[action.do as string];
    if (lifted) this.rules = this.rules.filter((rule) => rule.do !== lifted);
    else this.rules.unshift(action);
  }

  reset(): void {
    this.rules = [];
    this.delayed = 0;
  }

  lookUps(method: string, whole: string, { value }: Message): string[] | undefined {
    const bulk = this.routeOf({ method, target: whole })?.bulk;
    if (!bulk) return undefined;
    const { keys, target, body } = splitRequest(bulk, whole, value);
    const rest = body === undefined ? { bytes: Buffer.alloc(0), value: body } : messageFromValue(body);
    const shared = requestKey(method, target, rest);
    return keys.length > 0 ? keys.map((key) => `${shared} [${keyText(key)}]`) : undefined;
  }

  holds(request: Request): boolean {
    return this.matching('hold', request).some((rule) => {
      this.held.set(rule, (this.held.get(rule) ?? 0) + 1);
      return (this.held.get(rule) ?? 0) <= (rule.times ?? Infinity);
    });
  }

  delayMs(request: Request): number {
    const ms = this.matching('delay', request)[0]?.ms ?? 0;
    return ms === 'uneven' ? (UNEVEN_DELAYS_MS[this.delayed++] ?? 0) : ms;
  }

  answer(request: Request): ServiceAnswer {
    const route = this.routeOf(request);
    const failure = this.matching('fail', request).find(
      (rule) => (route?.faults !== false || rule.route !== undefined) && this.takeFailure(rule, request),
    );
    if (!failure) return this.healthyAnswer(request);
    const { status, retryAfter } = failure;
    if (status === 'cut-body') return { ...this.healthyAnswer(request), status, failed: true };
    return { status, retryAfter, body: { error: 'the service is failing' }, failed: true };
  }

  usualAnswer(request: Request): ServiceAnswer {
    const served = this.served?.(request);
    if (served) return served;
    const { routes, response } = this.service;
    const route = this.routeOf(request);
    if (!route && routes.length > 0 && response === undefined) {
      return { status: 404, body: { error: 'the contract names no such route' }, failed: true };
    }
    const schema = route?.response ?? response;
    const seed = this.matching('reseed', request)[0]?.seed ?? this.seed;
    const answerTo = (asked: string): Json => {
      if (route?.body !== undefined) return route.body;
      const hash = createHash('sha256').update(`${seed} ${asked}`).digest().readUInt32BE();
      return schema === undefined ? {} : sampleValue(schema, hash);
    };
    const body = route?.bulk
      ? joinAnswers(route.bulk, splitRequest(route.bulk, request.target, request.body.value).keys, (key) =>
          answerTo(`${route.pattern} ${keyText(key)}`),
        )
      : answerTo(request.key);
    return { status: route?.status ?? 200, headers: route?.headers, body };
  }

  private healthyAnswer(request: Request): ServiceAnswer {
    const [scripted] = this.matching('answer', request);
    if (scripted) return { status: scripted.status, body: scripted.body, failed: scripted.status >= 400 };
    return this.usualAnswer(request);
  }

  private routeOf({ method, target }: Pick<Request, 'method' | 'target'>): Route | undefined {
    return this.service.routes.find(({ pattern }) => matchesRoute(pattern, method, target));
  }

  private matching<T extends ServiceAction['do']>(kind: T, request: Request): (ServiceAction & { do: T })[] {
    return this.rules.filter(
      (rule): rule is ServiceAction & { do: T } => rule.do === kind && isAmong(rule, request),
    );
  }

  private takeFailure(rule: ServiceAction & { do: 'fail' }, request: Request): boolean {
    const counts = this.failures.get(rule) ?? new Map<string, number>();
    const key = rule.each ? request.key : '';
    const count = (counts.get(key) ?? 0) + 1;
    this.failures.set(rule, counts.set(key, count));
    return rule.times === 'always' || count <= rule.times;
  }
}
