import { contractAsWired } from '../../contract/ports/as-wired.ts';
import { codecsOf } from '../../contract/ports/codecs.ts';
import { isBare } from '../../contract/ports/envelope.ts';
import { FIFO } from '../../contract/ports/wiring.ts';
import { isBatchJob } from '../../contract/promises/batch-job.ts';
import { numberingOf } from '../../contract/promises/numbering.ts';
import type { Stage, Stream } from '../../contract/stage.ts';
import { asLine } from '../../core/json/body.ts';
import type { Delimiter, Splitter } from '../../core/json/delimiter.ts';
import { type Envelope, lazyMessage, type Message, type Parcel } from '../../core/message.ts';
import { envelopeFor } from '../../generate/envelopes/envelope-for.ts';
import { delimiterFor } from '../../io/formats/codec.ts';
import { decoded } from '../../io/formats/wire-form.ts';
import type { Reply } from '../../io/transports/transport.ts';
import { envelopeOf } from '../../io/transports/wire-message.ts';
import type { Database } from '../databases/database.ts';
import type { QueryOutlet } from '../databases/query-outlet.ts';
import { EndDetector } from '../ending/end-detector.ts';
import { Refusals } from '../ending/refusals.ts';
import { awaitRelease, countLeftovers } from '../ending/unacknowledged.ts';
import { Publisher } from '../services/publisher.ts';
import {
  bytesFor,
  delimiterOfSource,
  jsonFrom,
  messageInBody,
  messageInRaw,
  messagesInReply,
  withNullTold,
} from '../wires/encoding.ts';
import { Inlet } from '../wires/inlet.ts';
import { Keys } from '../wires/keys.ts';
import { NamedInput } from '../wires/named-input.ts';
import { Outlet } from '../wires/outlet.ts';
import type { Port, Ports } from '../wires/ports.ts';
import {
  carrierOf,
  LOG,
  type StreamRole,
  sourceOfChannel,
  sourceOfReply,
  sourceOfStream,
} from '../wires/sources.ts';
import type { Launch } from './launch.ts';
import { type ProcessEnding, Replicas } from './replicas.ts';

export interface StageListener {
  /** The listener keeps no bytes after a call, so buffers can be reused. */
  borrowsLines: boolean;
  /** The key and headers that the script has set. */
  label(): Envelope;
  came(source: StreamRole, parcel: Parcel): void;
  /** Bytes of output came, whether or not they end a message. */
  wrote(count: number): void;
  /** A file that is read only at the end has grown. */
  grew(count: number): void;
  tookInput(): void;
  changed(): void;
  broke(error: unknown): void;
  exited(ending: ProcessEnding): void;
  /** Called once, after the stage's last output. `left` counts the messages that it did not acknowledge. */
  ended(left: number): void;
}

/** One stage in one run: its copies, and the channels around it. */
export class LiveStage {
  readonly inlet?: Inlet;
  readonly inputs = new Map<string, NamedInput>();
  /** The inputs that have had messages since the stage was last seen to take them. `undefined` is the main one. */
  readonly untaken = new Set<string | undefined>();
  /** Only a daemon has one, or a stage that is in a loop or is reused. */
  endDetector?: EndDetector;
  /** Only a stage that promises `fills-gaps` has one. */
  readonly publisher?: Publisher;
  readonly refusals = new Refusals();
  readonly replicas: Replicas;
  readonly done: Promise<void>;
  database?: Database;
  /** The outlets that read rows from its database. */
  readonly queries: QueryOutlet[] = [];
  hasInputEnded = false;
  isStopping = false;
  /** Its process has gone, and we are fetching the last of what it wrote. */
  isDraining = false;
  hasEnded = false;
  private readonly outlets: Record<string, Outlet | QueryOutlet> = Object.create(null);
  private readonly heldPorts = new Set<string>();
  private readonly delimiter: Delimiter;
  /** Cuts raw input into messages, where only whole ones can be sent. */
  private readonly rawInput: Splitter;
  private readonly keys?: Keys;
  /** The standard input of a batch job that has yet to start. */
  private readonly earlyInput: Buffer[] = [];
  private timesReady = 0;
  private isKilled = false;

  constructor(
    readonly stage: Stage,
    launch: Launch,
    readonly ports: Ports,
    private readonly listener: StageListener,
    loopPorts: readonly string[],
  ) {
    const { wiring } = stage;
    this.delimiter = delimiterFor(codecsOf(stage).input);
    this.rawInput = this.delimiter.splitter();
    const numbering = numberingOf(stage.contract);
    this.publisher = numbering && new Publisher(numbering, stage, (message) => this.envelopeFor(message));
    const sources = { stdout: sourceOfStream(wiring, 'stdout'), stderr: sourceOfStream(wiring, 'stderr') };
    this.replicas = new Replicas(stage, launch, {
      ...listener,
      line: (stream, bytes) => this.came(sources[stream], { bytes }),
      delimiters: {
        stdin: this.delimiter,
        stdout: delimiterOfSource(stage, sources.stdout),
        stderr: delimiterOfSource(stage, sources.stderr),
      },
      // Logs are no progress: a stage that is stuck may well go on logging.
      wrote: (stream, count) => sources[stream].isOutput && listener.wrote(count),
    });
    this.done = this.replicas.done.then(() => this.finish());
    if (this.isDaemon || loopPorts.length > 0) this.endDetector = new EndDetector(this, loopPorts);
    this.keys = ports.input && new Keys(ports.input, stage.contract);
    this.inlet =
      ports.input &&
      new Inlet(ports.input, {
        ...listener,
        replied: (reply) => this.replied(reply),
      });
    for (const name of stage.inputs.keys())
      this.inputs.set(name, new NamedInput(stage, name, ports[`inputs.${name}`] as Port, listener));
    for (const role of ['output', 'errors', ...stage.outputs.keys()]) {
      const isNamed = role !== 'output' && role !== 'errors';
      const port = ports[isNamed ? (`outputs.${role}` as const) : role];
      if (!port) continue;
      const source = sourceOfChannel(wiring, role);
      this.outlets[role] = new Outlet(port, this.isBatch, {
        ...listener,
        came: (parcel) => this.cameWhole(source, parcel),
      });
    }
  }

  get isBatch(): boolean {
    return isBatchJob(this.stage);
  }

  get isDaemon(): boolean {
    return this.stage.stop === 'signal';
  }

  get takesWholeMessages(): boolean {
    return this.inlet !== undefined && !this.inlet.port.channel.write;
  }

  get awaitsPerson(): boolean {
    return 'person' in this.stage.command && this.queuedBytes > 0;
  }

  get hasStarted(): boolean {
    return this.replicas.size > 0;
  }

  get hasLoggedReady(): boolean {
    return this.stage.ready === undefined || this.timesReady >= this.replicas.size;
  }

  get isListening(): boolean {
    if (![...this.inputs.values()].every(({ isListening }) => isListening)) return false;
    return !this.inlet?.port.traits.needsConsumer || Boolean(this.inlet.facts.consumers);
  }

  /** All that was sent to files and brokers is there. */
  get isFlushed(): boolean {
    const named = [...this.inputs.values()].flatMap(({ inlet, isPipe }) => (isPipe ? [] : [inlet]));
    return [this.inlet, ...named].every((inlet) => inlet?.isFlushed ?? true);
  }

  get isHeard(): boolean {
    return Object.values(this.outlets).every(({ isJoined }) => isJoined);
  }

  get queuedBytes(): number {
    if (!this.inlet) return this.replicas.newest?.queuedBytes ?? 0;
    return this.isBatch ? this.inlet.unsentBytes : this.inlet.queuedBytes;
  }

  /** Something that it wrote waits for a stalled consumer. */
  get isBackedUp(): boolean {
    return this.replicas.isBackedUp || Object.values(this.outlets).some(({ isBackedUp }) => isBackedUp);
  }

  /** Input that is still in our own memory, and not yet with a broker. */
  get unsentBytes(): number {
    return this.inlet?.port.traits.broker ? this.inlet.unsentBytes : this.queuedBytes;
  }

  /** Whether what it writes to this port can be read at once. */
  isPiped(port: string): boolean {
    return ['stdout', 'stderr', FIFO.transport].includes(carrierOf(this.stage, port).wire.transport);
  }

  addQuery(port: string, outlet: QueryOutlet): void {
    this.outlets[port] = outlet;
    this.queries.push(outlet);
  }

  async openOutlets(): Promise<void> {
    await Promise.all(Object.values(this.outlets).map((outlet) => outlet.open()));
  }

  /** Starts one more copy, or the one with this number again. */
  async start(copy?: number): Promise<void> {
    if (this.isKilled) return;
    const started = this.replicas.add(copy);
    for (const bytes of this.earlyInput.splice(0)) this.replicas.newest?.write(bytes);
    if (this.isBatch) this.replicas.newest?.closeInput();
    this.inlet?.startPolling();
    for (const input of this.inputs.values()) input.startPolling();
    await started;
  }

  logged(line: Buffer): void {
    if (this.stage.ready !== undefined && line.includes(this.stage.ready)) this.timesReady++;
  }

  send(messages: readonly Parcel[]): void {
    this.deliver(this.publisher?.publish(messages) ?? messages);
  }

  /** Sends to a named input, and returns what the message was sent with. */
  supply(input: string, message: Message, label?: Envelope, mayRace = false): Envelope | undefined {
    const envelope = this.inputs.get(input)?.send(message, label);
    this.untaken.add(input);
    this.endDetector?.pending.supplied(input, message, envelope?.key, mayRace);
    return envelope;
  }

  deliver(messages: readonly Parcel[]): void {
    if (messages.length > 0) this.untaken.add(undefined);
    try {
      if (this.inlet) this.inlet.send(messages.map((message) => this.parcelFor(message)));
      else this.writeToStdin(this.delimiter.join(messages.map((each) => bytesFor(this.stage, each))));
    } catch (error) {
      this.listener.broke(error);
    }
  }

  /** The key and headers that the contract and the script give a message. */
  usualEnvelope(message: Message): Envelope | undefined {
    const nameOf = (port: string): string | undefined => this.ports[port as keyof Ports]?.endpoint.name;
    return this.inlet && envelopeFor(contractAsWired(this.stage), message, this.listener.label(), nameOf);
  }

  envelopeFor(message: Message): Envelope | undefined {
    return this.keys?.envelopeOf(message, this.usualEnvelope(message), this.listener.label().key);
  }

  /** Bytes as they are. Where only whole messages travel, they are one, whatever line ends they hold. */
  write(bytes: Buffer, pieceSize?: number): void {
    this.untaken.add(undefined);
    if (this.publisher) this.sendRaw(this.takesWholeMessages ? [bytes] : this.rawInput.push(bytes));
    else if (this.takesWholeMessages)
      this.inlet?.send([{ bytes, envelope: this.usualEnvelope(messageInRaw(this.stage, bytes)) }]);
    else if (this.inlet) this.inlet.send([bytes]);
    else this.writeToStdin(bytes, pieceSize);
  }

  /** `port` is `output`, `errors` or a named output. Ports that share a stream stall together. */
  holdOutput(isHeld: boolean, port = 'output'): void {
    // Once the process has exited there is nothing to stall, and the remaining output must be read.
    if (isHeld && !this.isDraining) this.heldPorts.add(port);
    else this.heldPorts.delete(port);
    const { name } = carrierOf(this.stage, port);
    const isAnyHeld = [...this.heldPorts].some((each) => carrierOf(this.stage, each).name === name);
    if (name === '/stdout' || name === '/stderr') this.replicas.hold(name.slice(1) as Stream, isAnyHeld);
    else this.outlets[name]?.hold(isAnyHeld && !this.isDraining);
  }

  /** A daemon's input stays open, since a fence may follow. */
  endInput(): void {
    this.sendRaw(this.rawInput.flush());
    // A file with no message must still get its header.
    if (this.delimiter.header) this.inlet?.send([Buffer.alloc(0)]);
    this.hasInputEnded = true;
    for (const name of this.inputs.keys()) this.endNamedInput(name);
    if (!this.inlet && !this.isDaemon) this.replicas.newest?.closeInput();
    if (this.hasStarted) this.replicas.expectNoMore();
  }

  /** A daemon's pipe stays open until the daemon is asked to stop. */
  endNamedInput(name: string): void {
    if (!this.isDaemon || this.isStopping) this.inputs.get(name)?.end();
  }

  /** Returns whether all of the stage's processes were signalled. */
  askToStop(isGently: boolean): boolean {
    this.isStopping = true;
    for (const name of this.inputs.keys()) this.endNamedInput(name);
    return this.replicas.askToStop(isGently);
  }

  kill(): void {
    this.isKilled = true;
    this.replicas.kill();
  }

  async stop(): Promise<void> {
    this.kill();
    const outlets = Object.values(this.outlets);
    const inlets = [this.inlet, ...[...this.inputs.values()].map(({ inlet }) => inlet)];
    await Promise.all([
      this.done,
      ...inlets.map((inlet) => inlet?.stop()),
      ...outlets.map((outlet) => outlet.stop()),
    ]);
    await this.replicas.disposed();
  }

  private writeToStdin(bytes: Buffer, pieceSize?: number): void {
    if (this.isBatch && !this.hasStarted) this.earlyInput.push(Buffer.from(bytes));
    else this.replicas.newest?.write(bytes, pieceSize);
  }

  private sendRaw(messages: Buffer[]): void {
    if (messages.length > 0) this.send(messages.map((bytes) => decoded(codecsOf(this.stage).input, bytes)));
  }

  private parcelFor(message: Parcel): Parcel {
    const usual = isBare(message.envelope)
      ? this.usualEnvelope(Object.assign(lazyMessage(message.bytes), { headersLike: message.headersLike }))
      : message.envelope;
    const envelope = this.keys?.envelopeOf(message, usual, this.listener.label().key);
    return { bytes: envelope?.isTombstone ? message.bytes : bytesFor(this.stage, message), envelope };
  }

  came(source: StreamRole, parcel: Parcel): void {
    let json: Parcel;
    try {
      json = withNullTold(this.stage, source, jsonFrom(this.stage, source, parcel));
    } catch (error) {
      this.listener.broke(error);
      return;
    }
    if (this.endDetector?.takes(json.bytes, source.isOutput, source.name)) this.listener.tookInput();
    else this.listener.came(source, this.publisher?.restored(source, json) ?? json);
  }

  private cameWhole(source: StreamRole, { bytes, envelope }: Parcel): void {
    if (this.isKilled || this.hasEnded) return;
    const message = messageInBody(this.stage, source, bytes);
    if (message) this.came(source, { bytes: message, envelope });
    if (source.isOutput || source.name) this.listener.wrote(bytes.length);
  }

  private replied(reply: Reply): void {
    const { bytes, failure, isMissing } = reply;
    if (failure !== undefined) this.refusals.note(failure, isMissing, this.isStopping);
    // After a crash every request fails. Logging each would push the crash message out of the log.
    if (isMissing) return;
    const source = sourceOfReply(this.stage.wiring, failure !== undefined);
    if (source.isOutput || source.isErrors)
      for (const each of messagesInReply(this.stage, source, bytes))
        this.cameWhole(source, { bytes: each, envelope: envelopeOf(reply) });
    else if (failure)
      this.cameWhole(LOG, { bytes: Buffer.concat([Buffer.from(`(${failure}) `), asLine(bytes)]) });
    this.listener.tookInput();
  }

  private async finish(): Promise<void> {
    let left = 0;
    this.isDraining = true;
    try {
      await this.inlet?.stop();
      if (this.inlet) await awaitRelease(this.inlet, this.stage.name, () => this.isKilled);
      if (!this.isKilled) await this.inlet?.awaitReplies();
      if (!this.isKilled) await Promise.all(Object.values(this.outlets).map((outlet) => outlet.drain()));
      if (this.inlet && !this.isKilled && (this.isStopping || (this.isBatch && this.replicas.isClean)))
        left = await countLeftovers(this.inlet, this.endDetector);
    } catch (error) {
      this.listener.broke(error);
    }
    [this.isDraining, this.hasEnded] = [false, true];
    this.listener.ended(left);
  }
}
