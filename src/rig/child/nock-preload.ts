// Loaded into a Node stage, to lead calls to its hard-coded addresses to the impersonated services.
import { type IncomingHttpHeaders, type OutgoingHttpHeaders, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import nock from 'nock';

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'];
const services = JSON.parse(process.env.STAGECHECK_SERVICES ?? '{}') as Record<string, string>;
/** nock hands a reply function the body parsed, which would round its numbers. */
const rawBodies = new WeakMap<object, string>();

function forward(
  url: string,
  method: string,
  headers: OutgoingHttpHeaders,
  body: string,
): Promise<nock.ReplyFnResult> {
  return new Promise((resolve, reject) => {
    const call = request(url, { method, headers }, (response) => {
      const { 'transfer-encoding': _, ...answerHeaders }: IncomingHttpHeaders = response.headers;
      const status = response.statusCode ?? 502;
      buffer(response).then((bytes) => resolve([status, bytes, answerHeaders as nock.ReplyHeaders]), reject);
    });
    call.on('error', reject).end(body);
  });
}

// A mistyped address must not send test traffic to a real service.
nock.disableNetConnect();
nock.enableNetConnect(/^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/);

for (const [address, local] of Object.entries(services)) {
  const { origin, pathname } = new URL(address);
  const base = pathname.replace(/\/$/, '');
  const isUnderBase = (path: string): boolean =>
    path.startsWith(base) && /^($|[/?])/.test(path.slice(base.length));
  const scope = nock(origin).persist();
  scope.on('request', (call: object, _: unknown, body: string) => rawBodies.set(call, body));
  for (const method of METHODS) {
    scope.intercept(isUnderBase, method).reply(function (path) {
      const { host: _, 'content-length': __, ...headers } = this.req.headers;
      return forward(local + path.slice(base.length), method, headers, rawBodies.get(this.req) ?? '');
    });
  }
}
