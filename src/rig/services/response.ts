import type { ServerResponse } from 'node:http';
import { stringifyJson } from '../../core/json/stringify.ts';
import type { ServiceAnswer } from './table.ts';

const PROXY_PAGE = '<html><body><h1>Down for maintenance</h1></body></html>';

/** Puts an answer, or the lack of one, on the wire. */
export function respond(
  response: ServerResponse,
  { status, headers, body, retryAfter }: ServiceAnswer,
): void {
  if (status === 'hang') return;
  if (status === 'reset') return void response.socket?.resetAndDestroy();
  if (status === 'not-json') return void response.setHeader('content-type', 'text/html').end(PROXY_PAGE);
  for (const [name, value] of Object.entries({ 'content-type': 'application/json', ...headers })) {
    response.setHeader(name, value);
  }
  if (retryAfter !== undefined) response.setHeader('retry-after', retryAfter);
  const isPlainText =
    typeof body === 'string' && !String(response.getHeader('content-type')).includes('json');
  const text = isPlainText ? body : body === undefined ? '' : stringifyJson(body);
  if (status === 'cut-body') cutShort(response, Buffer.from(text || '{}'));
  else Object.assign(response, { statusCode: status }).end(text);
}

/** The headers promise the whole body, and the connection closes in good order after half of it. */
function cutShort(response: ServerResponse, whole: Buffer): void {
  response.setHeader('content-length', whole.length).flushHeaders();
  response.write(whole.subarray(0, whole.length >> 1), () => response.socket?.end());
}
