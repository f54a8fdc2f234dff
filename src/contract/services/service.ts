import { unescape as decoded } from 'node:querystring';
import type { Json } from '../../core/json/value.ts';
import type { SchemaNode } from '../schema/node.ts';
import type { Bulk } from './bulk.ts';

/** An HTTP service that a stage calls, and that stagecheck stubs. */
export interface Service {
  name: string;
  env?: string;
  url?: string;
  response?: SchemaNode;
  routes: Route[];
}

export interface Route {
  /** As `matchesRoute` takes it. */
  pattern: string;
  status: number;
  headers: Record<string, string>;
  body?: Json;
  response?: SchemaNode;
  faults: boolean;
  /** If set, `body` and `response` describe the answer for one key. */
  bulk?: Bulk;
}

const ROUTE = /^(?:([A-Z]+) )?(\/[^?]*)(?:\?(.*))?$/s;
const ANY_SEGMENT = /^(\*|\{\w+\}|:\w+)$/;

export const ROUTE_REMEDY =
  'Write a route as "GET /users/*", "POST /token" or "/resolve?url=https://t.example/a".';

export function isRoute(pattern: string): boolean {
  return ROUTE.test(pattern);
}

/** The method is optional, `*` or `{name}` is any one segment, and the request may have more query parameters. */
export function matchesRoute(pattern: string, method: string, target: string): boolean {
  const [, wantedMethod = method, wantedPath = '', wantedQuery = ''] = ROUTE.exec(pattern) ?? [];
  const [path = '', query = ''] = target.split(/\?(.*)/s);
  const [wanted, segments] = [wantedPath.split('/'), path.split('/')];
  const parameters = new URLSearchParams(query);
  return (
    wantedMethod === method &&
    wanted.length === segments.length &&
    wanted.every(
      (segment, at) => ANY_SEGMENT.test(segment) || decoded(segment) === decoded(segments[at] ?? ''),
    ) &&
    [...new URLSearchParams(wantedQuery)].every(([name, value]) => parameters.getAll(name).includes(value))
  );
}
