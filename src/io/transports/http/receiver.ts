import { once } from 'node:events';
import { createServer, get, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { Endpoint } from '../endpoint.ts';
import type { Delivery, Reply } from '../transport.ts';
import { SendWindow } from '../window.ts';
import { headersOf, messageIn, pathOf, UndecodableBody } from './message.ts';

/** Closing an idle connection could cut off a request that has just set out. */
const KEEP_ALIVE_MS = 24 * 3600 * 1000;

/** A server that answers each request once its message has been acknowledged. */
export class HttpReceiver {
  private readonly server: Server;
  private readonly window: SendWindow;
  private readonly path: string;
  private readonly methods: string[];
  private readonly arriving = new Set<Promise<void>>();
  private readonly unanswered = new Set<ServerResponse>();
  private handedOver = Promise.resolve();

  constructor(
    private readonly endpoint: Endpoint,
    private readonly take: (delivery: Delivery) => void,
    windowSize: number,
  ) {
    const { method } = endpoint.options;
    this.path = withoutQuery(pathOf(endpoint));
    this.methods = method ? [method.toUpperCase()] : ['POST', 'PUT'];
    this.window = new SendWindow(windowSize);
    this.server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS });
  }

  async listen(broke: (error: Error) => void): Promise<void> {
    const { host, port, tls, user, password } = this.endpoint;
    if (tls || user || password)
      throw new Error('TLS and credentials are for sending. To receive with them, put a proxy in front.');
    this.server.on('request', (request, response) => {
      const arrival = this.serve(request, response).catch(broke);
      this.arriving.add(arrival);
      void arrival.then(() => this.arriving.delete(arrival));
    });
    await once(this.server.listen(port, host), 'listening');
    this.server.on('error', broke);
  }

  async drain(): Promise<void> {
    const { host, port } = this.endpoint;
    // A producer may not have waited for its answer. This request is accepted, and read, after all of theirs.
    const [response] = await once(get({ host, port, agent: false }), 'response');
    (response as IncomingMessage).resume();
    await Promise.all(this.arriving);
  }

  async close(): Promise<void> {
    this.window.close();
    for (const response of this.unanswered) response.writeHead(503, { connection: 'close' }).end();
    this.unanswered.clear();
    // Answers are written on the next tick.
    await new Promise(setImmediate);
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    await closed;
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (this.path !== '/' && withoutQuery(request.url) !== this.path)
      return void response.writeHead(404).end();
    if (!this.methods.includes(request.method ?? ''))
      return void response.writeHead(405, { allow: this.methods.join(', ') }).end();
    const message = await messageIn(request).catch((error) => {
      // Otherwise the request was cut short, and nobody is left to answer.
      if (error instanceof UndecodableBody) response.writeHead(error.status).end(error.message);
    });
    if (!message) return;
    this.unanswered.add(response);
    const delivery = { ...message, acknowledge: (reply?: Reply) => this.answer(response, reply) };
    this.handedOver = this.handedOver.then(() => this.window.admit([delivery], this.take));
    await this.handedOver;
  }

  private answer(response: ServerResponse, reply: Reply | undefined): void {
    if (!this.unanswered.delete(response)) return;
    this.window.free();
    if (!reply || (reply.bytes.length === 0 && !reply.failure)) response.writeHead(204).end();
    else response.writeHead(reply.failure ? 422 : 200, headersOf(reply, this.endpoint)).end(reply.bytes);
  }
}

function withoutQuery(url = ''): string {
  return url.replace(/\?.*/, '');
}
