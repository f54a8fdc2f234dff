import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import type { Address } from './address.ts';
import { FrameSplitter, type Measure } from './frames.ts';

interface Question {
  hear(frame: Buffer): void;
  reject(error: Error): void;
}

export interface Protocol {
  measure: Measure;
  /** Handles a frame that the server sent unasked, and returns whether it was one. Throws the server's errors. */
  overhear(frame: Buffer): boolean;
}

/** One connection to a server that answers in the order that it is asked. After a failure it stays closed. */
export class Conversation {
  private socket: Socket;
  private readonly questions: Question[] = [];
  private unsent: Buffer[] = [];
  private failure?: Error;
  private isClosing = false;

  constructor(
    private readonly address: Address,
    private readonly protocol: Protocol,
    private readonly broke: (error: Error) => void,
  ) {
    this.socket = this.listenTo(connect({ host: address.host, port: address.port, noDelay: true }));
  }

  get isOpen(): boolean {
    return !this.failure && !this.isClosing;
  }

  /** Upgrades to TLS. Writes made before the handshake ends wait for it. */
  async secure(): Promise<void> {
    const { connect } = await import('node:tls');
    const { host } = this.address;
    if (this.failure) throw this.failure;
    const socket = this.socket.removeAllListeners('data');
    this.socket = this.listenTo(connect({ socket, host, servername: isIP(host) ? undefined : host }));
  }

  /** Sends without expecting an answer. Everything sent in one tick goes in one write. */
  tell(parts: readonly Buffer[]): void {
    if (this.unsent.length === 0) queueMicrotask(() => this.flush());
    for (const part of parts) this.unsent.push(part);
  }

  /** Sends a request. `read` gets each frame of the answer in order, and returns undefined until the last. */
  ask<T>(parts: readonly Buffer[], read: (frame: Buffer) => T | undefined): Promise<T> {
    if (this.failure) return Promise.reject(this.failure);
    this.tell(parts);
    return new Promise((resolve, reject) => {
      const hear = (frame: Buffer): void => {
        const answer = read(frame);
        if (answer === undefined) return;
        this.questions.shift();
        resolve(answer);
      };
      this.questions.push({ hear, reject });
    });
  }

  /** Resolves once the server has read all, and hung up too. */
  async close(): Promise<void> {
    this.flush();
    this.isClosing = true;
    if (!this.failure) await once(this.socket.end(), 'close');
  }

  private flush(): void {
    if (this.isOpen && this.unsent.length > 0) this.socket.write(Buffer.concat(this.unsent));
    this.unsent = [];
  }

  private listenTo(socket: Socket): Socket {
    const frames = new FrameSplitter(this.protocol.measure);
    socket.on('data', (chunk: Buffer) => {
      try {
        for (const frame of frames.push(chunk))
          if (!this.protocol.overhear(frame)) this.questions[0]?.hear(frame);
      } catch (error) {
        this.fail(error as Error);
      }
    });
    socket.on('error', (error) => this.fail(error));
    return socket.on('close', () => this.fail(new Error('The server closed the connection.')));
  }

  private fail(error: Error): void {
    if (this.failure) return;
    this.failure = error;
    this.socket.destroy();
    if (this.questions.length === 0 && !this.isClosing) this.broke(error);
    for (const { reject } of this.questions.splice(0)) reject(error);
  }
}
