import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { connect } from 'node:net';
import { SetupError } from '../../../contract/files/setup-error.ts';
import type { Endpoint } from '../endpoint.ts';
import { causesOf } from '../error-causes.ts';
import { Unsendable } from '../refusal.ts';
import type { Facts, Reply } from '../transport.ts';
import { SendWindow } from '../window.ts';
import { bodyOf, type WireMessage } from '../wire-message.ts';
import { headersOf, messageIn, pathOf } from './message.ts';

/** Carries one request at a time. */
interface Lane {
  agent: http.Agent;
  /** Until then the server is sure to keep its connection. */
  reusableUntil: number;
}

const QUOTED_BYTES = 300;
const CONTENT_TOO_LARGE = 'status 413';

/**
 * When a server closes an idle connection just as a request sets out, nobody can tell whether it arrived. So nothing is
 * sent twice, and a connection is used again only well within the time that the server's Keep-Alive header promises.
 */
export class HttpSender {
  private readonly client: typeof http | typeof https;
  private readonly target: http.RequestOptions;
  private readonly window: SendWindow;
  private readonly lanes: Lane[] = [];
  private readonly idle: Lane[] = [];
  private readonly underWay = new Set<Promise<void>>();
  private promisesKeepAlive = true;
  private isUp = false;

  constructor(private readonly endpoint: Endpoint) {
    const { host, port, tls, user, password = '', options } = endpoint;
    const { method = 'POST', concurrency = '1' } = options;
    if (!/^[1-9]\d*$/.test(concurrency))
      throw new SetupError(`"${concurrency}" is no concurrency`, 'Give a whole number from 1 up.');
    if (!/^(POST|PUT|PATCH|DELETE)$/i.test(method))
      throw new SetupError(`"${method}" is no method for a message`, 'Give POST, PUT, PATCH or DELETE.');
    this.client = tls ? https : http;
    this.target = { host, port, method, path: pathOf(endpoint), auth: user && `${user}:${password}` };
    this.window = new SendWindow(Number(concurrency));
  }

  async send(messages: readonly WireMessage[], replied?: (reply: Reply) => void): Promise<void> {
    let refusal: Reply | undefined;
    const came = replied ?? ((reply: Reply) => (refusal ??= reply.failure ? reply : undefined));
    const requests = messages.map((each) => [bodyOf(each), headersOf(each, this.endpoint)] as const);
    for (const [body, headers] of requests) {
      if ((await this.window.room()) === 0) throw new Error('It has been closed.');
      if (refusal) break;
      this.window.took();
      const exchange: Promise<void> = this.exchange(body, headers).then((reply) => {
        came(reply);
        this.underWay.delete(exchange);
        this.window.free();
      });
      this.underWay.add(exchange);
    }
    if (replied) return;
    await this.drain();
    if (!refusal) return;
    const Failure = refusal.failure === CONTENT_TOO_LARGE ? Unsendable : Error;
    throw new Failure(`${refusal.failure} ${refusal.bytes.subarray(0, QUOTED_BYTES)}`.trim());
  }

  async drain(): Promise<void> {
    await Promise.all(this.underWay);
  }

  async facts(): Promise<Facts> {
    this.isUp ||= await accepts(this.endpoint);
    return { consumers: Number(this.isUp), waiting: 0, unacknowledged: this.underWay.size };
  }

  close(): void {
    this.window.close();
    for (const { agent } of this.lanes) agent.destroy();
  }

  private async exchange(body: Buffer, headers: Record<string, string>): Promise<Reply> {
    const started = performance.now();
    const lane = this.idle.pop() ?? this.newLane();
    if (started > lane.reusableUntil) lane.agent.destroy();
    // Let the server close first: the end that does holds its port for a minute, and we would run out of ports.
    if (!this.promisesKeepAlive) headers.connection = 'close';
    try {
      const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
        const options = { ...this.target, headers, agent: lane.agent };
        this.client.request(options, resolve).on('error', reject).end(body);
      });
      const seconds = Number(/\btimeout=(\d+)/.exec(String(response.headers['keep-alive']))?.[1] ?? 0);
      this.promisesKeepAlive &&= seconds > 0;
      lane.reusableUntil = started + (1000 * seconds) / 2;
      const { statusCode = 0 } = response;
      const message = await messageIn(response);
      return statusCode >= 200 && statusCode < 300
        ? message
        : { ...message, failure: `status ${statusCode}` };
    } catch (error) {
      return { bytes: Buffer.alloc(0), failure: `no answer: ${causesOf(error)}`, isMissing: true };
    } finally {
      this.idle.push(lane);
    }
  }

  private newLane(): Lane {
    const lane = { agent: new this.client.Agent({ keepAlive: true }), reusableUntil: 0 };
    this.lanes.push(lane);
    return lane;
  }
}

async function accepts({ host, port }: Endpoint): Promise<boolean> {
  const socket = connect(port, host);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    if (/^ECONN(REFUSED|RESET)$/.test((error as NodeJS.ErrnoException).code ?? '')) return false;
    throw error;
  } finally {
    socket.destroy();
  }
}
