import { isOneForOne } from '../contract/allowed-outputs.ts';
import { isControl } from '../contract/contract.ts';
import { type Edge, isFromUpstream, sourceOf } from '../contract/graphs/graph.ts';
import { sharesOutput, whyNoEnvelope } from '../contract/ports/wiring.ts';
import type { Stage } from '../contract/stage.ts';
import type { Subject } from '../contract/subject.ts';
import { same } from '../core/json/differences.ts';
import { touches } from '../core/json/places.ts';
import { type Envelope, lazyMessage, type Message, type Parcel } from '../core/message.ts';
import { type PersonalData, personalDataIn } from '../core/redact/personal-data.ts';
import type {
  Aside,
  Event,
  Halted,
  History,
  Passed,
  Requested,
  Stored,
  Timed,
} from '../core/script/history.ts';
import type { Action } from '../core/script/script.ts';
import { wireBytes } from '../io/formats/wire-form.ts';
import { keepSecretsAmong, keepSecretsOfCall } from '../io/transports/secrets.ts';
import { withdrawRows } from './databases/revise-history.ts';
import { truncateFlood } from './ending/flood.ts';
import type { Oracle } from './run.ts';
import { ErrorRecords } from './wires/error-records.ts';
import { carrierOf, type StreamRole } from './wires/sources.ts';

export const LOG_LINES = 1000;
const LOG_LINE_LENGTH = 2000;
const FLOOD = {
  bytes: 64 * 2 ** 20,
  bytesPerByteSent: 50,
  lines: 200_000,
  linesOfOneForOne: 2000,
  linesPerMessageSent: 200,
  namedLines: 1_000_000,
  calls: 10_000,
  /** A message that grows on each lap must not raise the limit as it does. */
  bytesPerLap: 1024,
};
/** Where the contract states no attempts, this many failed calls for one message count as endless. */
const ENDLESS_TRIES = 50;

/** Receives outputs in place of the history, for a run too long to record. It must copy any bytes that it keeps. */
export interface Tap {
  /** A line from the stage at this position in the pipeline. */
  output(bytes: Buffer, stage: number, envelope?: Envelope): void;
  stored(event: Stored): void;
  /** For an aggregate, messages that include the latest in event time. */
  latest?(): Message[] | undefined;
}

/** A message or an error record that a stage has written. */
export interface Given {
  /** `output`, `errors` or a named output. */
  port: string;
  message: Message;
  aside?: Aside;
  stored?: Stored;
}

/** Turns what passes in one run into its history, and notices a run that would never end. */
export class Recorder {
  history: History = { events: [], log: [], caveats: [] };
  readonly counts = { sent: 0, received: 0, stored: 0, repeated: 0 };
  private readonly records: ErrorRecords[];
  private readonly preambleYield: Message[];
  private readonly failedCalls = new Map<string, number>();
  private readonly isOneForOne: boolean;
  readonly began = performance.now();
  /** For each edge, how many messages it has carried. */
  private readonly carried: number[];
  private readonly personal?: PersonalData;
  private emitted = 0;
  private laps = 0;
  private suppliedCount = 0;
  private calls = 0;
  private bytesInCalls = 0;
  private given = 0;
  private repeats?: ReturnType<Oracle['repeatsIn']>;
  private bytesSent = 0;
  private bytesWritten = 0;

  constructor(
    private readonly subject: Subject,
    private readonly yieldOfPreamble: readonly Message[],
    private readonly tap?: Tap,
  ) {
    this.personal = personalDataIn(subject.contract.redact);
    if (tap && this.personal) this.history.isLogPrivate = true;
    this.preambleYield = [...yieldOfPreamble];
    this.history.stages = subject.stages.map(({ name }) => name);
    this.isOneForOne = isOneForOne(subject.contract);
    this.carried = subject.edges.map(() => 0);
    if (tap && subject.contract.outputs.size > 0)
      this.history.caveats.push('The named outputs were read, and not judged.');
    this.records = subject.stages.map(
      ({ contract, wiring }) =>
        new ErrorRecords(contract.errors, sharesOutput(wiring), !whyNoEnvelope(wiring, 'errors', 'headers')),
    );
  }

  /** How many messages and calls the stages have made. */
  get activity(): number {
    return this.given + this.calls;
  }

  /** How many messages the stages may still be working on. */
  get inHand(): number {
    const { sent, received, stored } = this.counts;
    const isPlain = this.isOneForOne && this.records.length === 1 && !this.repeats;
    return isPlain ? Math.max(0, sent - received - stored) : sent + this.laps;
  }

  addCaveat(caveat: string): void {
    if (!this.history.caveats.includes(caveat)) this.history.caveats.push(caveat);
  }

  /** Gives the history so far, and begins a new one whose counts start at 0. */
  takeHistory(): History {
    const taken = this.history;
    this.history = { ...taken, events: [], log: [], caveats: [] };
    Object.assign(this.counts, { sent: 0, received: 0, stored: 0, repeated: 0 });
    this.carried.fill(0);
    this.failedCalls.clear();
    this.emitted = this.calls = this.bytesInCalls = this.bytesSent = this.bytesWritten = 0;
    return taken;
  }

  halted(halt: Halted): void {
    if (halt.why === 'flood') truncateFlood(this.history, { count: this.counts.sent, bytes: this.bytesSent });
    this.note(halt);
  }

  /** Adds an event to the history, with its time. */
  note(event: Event & Timed): void {
    event.at = performance.now() - this.began;
    this.history.events.push(event);
  }

  acted(action: Action): void {
    if (action.do === 'stall' || action.do === 'resume')
      this.note({ type: 'acted', act: action.do, output: action.output });
    else if (action.do === 'lose' || action.do === 'deliver-lost' || action.do === 'restart-broker')
      this.note({ type: 'acted', act: action.do });
  }

  sent(message: Message, isPreamble: boolean, envelope: Envelope | undefined): Aside | undefined {
    const aside = isPreamble
      ? 'preamble'
      : isControl(this.subject.contract, message.value)
        ? 'control'
        : undefined;
    this.personal?.noteGiven(message);
    if (envelope?.headers) keepSecretsAmong(envelope.headers);
    this.note({ type: 'sent', stage: 0, message, aside, envelope });
    for (const edge of this.subject.edges)
      if (isFromUpstream(edge)) this.records[edge.to ?? 0]?.noteSent(message);
    this.bytesSent += message.bytes.length;
    if (!aside) this.counts.sent++;
    return aside;
  }

  supplied(input: string, message: Message, envelope: Envelope | undefined): void {
    this.personal?.noteGiven(message);
    if (envelope?.headers) keepSecretsAmong(envelope.headers);
    this.note({ type: 'supplied', input, message, envelope });
    for (const [number, edge] of this.subject.edges.entries()) {
      if (sourceOf(edge) !== input) continue;
      this.records[edge.to ?? 0]?.noteSent(message);
      this.carried[number] = (this.carried[number] ?? 0) + 1;
    }
    this.bytesSent += message.bytes.length;
    this.suppliedCount++;
  }

  /** From now on, a repeated answer is recorded as `repeated`, and not as a new output. */
  allowRepeats(oracle: Oracle): void {
    this.repeats ??= oracle.repeatsIn(this.history);
  }

  expectPreambleAgain(): void {
    this.preambleYield.push(...this.yieldOfPreamble);
  }

  /** Counts messages that were sent without being recorded. */
  fed(count: number, bytes: number): void {
    this.counts.sent += count;
    this.bytesSent += bytes;
  }

  /** Classifies a line from the stage at `index` as an output or an error record. Anything else goes to the log. */
  line(index: number, source: StreamRole, parcel: Parcel): Given | undefined {
    const { bytes, envelope, wire } = parcel;
    const stage = this.subject.stages[index] as Stage;
    const port = source.name ?? (source.isOutput ? 'output' : undefined);
    const mayBeRecord = source.isErrors && stage.contract.errors?.original !== undefined;
    const message = mayBeRecord || port ? lazyMessage(bytes, envelope, wire) : undefined;
    const contents = mayBeRecord && message && this.records[index]?.contentsOf(message);
    if (contents)
      return {
        port: 'errors',
        message,
        stored: { type: 'stored', stage: index, record: message, ...contents },
      };
    if (!message || !port) return void this.log(stage, wireBytes(parcel));
    if (!this.tap) this.personal?.noteWritten(message, (path) => touches(stage.contract.writes, path));
    if (envelope?.headers) keepSecretsOfCall('', envelope.headers);
    const aside = this.asideOf(index, port, message);
    if (port === 'output' && !aside) this.tap?.output(bytes, index, envelope);
    return { port, message, aside };
  }

  /** Records an error record that no edge carries on to another stage. */
  kept(event: Stored): void {
    this.given++;
    if (this.notedAsRepeat(event)) return;
    if (this.tap) this.tap.stored(event);
    else this.note(event);
    this.counts.stored++;
  }

  passed(edge: number, message: Message, { port, aside, stored }: Given): void {
    const { from: stage = 0, to, sink: output } = this.subject.edges[edge] as Edge;
    if (!aside) this.given++;
    const type = to !== undefined ? 'relayed' : output === undefined ? 'received' : 'emitted';
    // A second row stays in its table, so it is never an allowed repeat.
    const mayRepeat =
      this.repeats && !aside && !carrierOf(this.subject.stages[stage] as Stage, port).wire.query;
    if (mayRepeat && this.notedAsRepeat({ type, stage, message, edge, output, stored })) return;
    if (!this.tap) {
      this.note({ type, stage, message, aside, edge, output, stored });
      this.records[to ?? -1]?.noteSent(message);
    }
    if (aside) return;
    this.carried[edge] = (this.carried[edge] ?? 0) + 1;
    if (type === 'received') this.counts.received++;
    if (type === 'emitted') this.emitted++;
  }

  /** Takes back rows that a query no longer gives. Returns how many had been counted. */
  withdraw(rows: ReadonlySet<Buffer>): number {
    const counted = withdrawRows(this.history, rows).filter(
      (event) => event.type === 'stored' || !event.aside,
    );
    for (const event of counted) {
      if (event.type === 'received' || event.type === 'stored') this.counts[event.type]--;
      if (event.type !== 'stored' && event.edge !== undefined) (this.carried[event.edge] as number)--;
    }
    return counted.length;
  }

  carriedBy(edges: readonly number[]): number {
    const countOf = (edge: number): number =>
      isFromUpstream(this.subject.edges[edge] as Edge) ? this.counts.sent : (this.carried[edge] ?? 0);
    return edges.reduce((sum, edge) => sum + countOf(edge), 0);
  }

  /** What a loop feeds back is input too, as far as the limits on output and on tries go. */
  cameRound(bytes: number): void {
    this.laps++;
    this.bytesSent += Math.min(bytes, FLOOD.bytesPerLap);
  }

  /** A file that is read only at the end may have gained a message. */
  grew(count: number): Halted | undefined {
    this.given++;
    return this.wrote(count);
  }

  wrote(count: number): Halted | undefined {
    this.bytesWritten += count;
    const lines = this.counts.received + this.counts.stored + this.counts.repeated;
    const { extraAllowed } = this;
    const isFlood =
      this.bytesWritten > this.mostBytes ||
      lines > (this.isOneForOne ? FLOOD.linesOfOneForOne : FLOOD.lines) + extraAllowed ||
      this.emitted > FLOOD.namedLines + extraAllowed;
    if (!isFlood) return undefined;
    const detail = `wrote ${this.bytesWritten} bytes for ${this.bytesSent} sent, and had not finished`;
    return { type: 'halted', why: 'flood', detail };
  }

  requested(event: Requested): Halted | undefined {
    keepSecretsOfCall(event.target, event.headers);
    if (!this.tap) this.note(event);
    this.calls++;
    this.bytesInCalls += event.target.length + event.body.bytes.length;
    if (this.calls > FLOOD.calls + this.extraAllowed || this.bytesInCalls > this.mostBytes) {
      const detail = `made ${this.calls} calls of ${this.bytesInCalls} bytes in all, the last to "${event.service}", and had not finished`;
      return { type: 'halted', why: 'flood', detail };
    }
    if (!event.failed) return undefined;
    const count = (this.failedCalls.get(event.key) ?? 0) + 1;
    this.failedCalls.set(event.key, count);
    const attempts = Math.max(
      ...this.subject.stages.map(({ contract }) => contract.errors?.attempts ?? ENDLESS_TRIES),
    );
    // One message may need the same request several times over.
    if (count <= 5 * attempts * Math.max(1, this.counts.sent + this.laps)) return undefined;
    const detail = `called "${event.service}" ${count} times with one failing request, and had not given up`;
    return { type: 'halted', why: 'endless-retries', detail };
  }

  private get extraAllowed(): number {
    return FLOOD.linesPerMessageSent * (this.counts.sent + this.suppliedCount + this.laps);
  }

  private get mostBytes(): number {
    return (FLOOD.bytes + FLOOD.bytesPerByteSent * this.bytesSent) * this.records.length;
  }

  private notedAsRepeat(answer: Passed | Stored): boolean {
    if (!this.repeats?.has(answer)) return false;
    this.note({ type: 'repeated', answer });
    this.counts.repeated++;
    return true;
  }

  private asideOf(index: number, port: string, message: Message): Aside | undefined {
    const { contract } = this.subject.stages[index] as Stage;
    if (contract.control !== undefined && isControl(contract, message.value)) return 'control';
    if (this.preambleYield.length === 0 || message.value === undefined) return undefined;
    const isLeaving = (edge: Edge): boolean =>
      edge.from === index && edge.port === port && edge.to === undefined;
    if (!this.subject.edges.some(isLeaving)) return undefined;
    const at = this.preambleYield.findIndex(({ value }) =>
      same(value, message.value, { ignore: contract.volatile }),
    );
    if (at < 0) return undefined;
    this.preambleYield.splice(at, 1);
    return 'preamble';
  }

  private log(stage: Stage, bytes: Buffer): void {
    const { log } = this.history;
    const whole = bytes.toString('utf8', 0, 2 * LOG_LINE_LENGTH);
    const text =
      whole.slice(0, LOG_LINE_LENGTH) +
      (whole.length > LOG_LINE_LENGTH || bytes.length > 2 * LOG_LINE_LENGTH ? '…' : '');
    log.push(this.subject.pipeline ? `${stage.name}: ${text}` : text);
    if (log.length > 2 * LOG_LINES) log.splice(0, LOG_LINES);
  }
}
