import { type Edge, type GraphShape, isFromUpstream, shapeOf } from '../../contract/graphs/graph.ts';
import type { Subject } from '../../contract/subject.ts';
import { type Message, messageFrom, messageFromBytes, messageFromValue } from '../../core/message.ts';
import type { Halted, Stored } from '../../core/script/history.ts';
import type { LiveStage } from '../process/live-stage.ts';
import type { Given, Recorder } from '../recorder.ts';

/** A producer is paused when this much is queued for a stage that it feeds, and resumed at half of it. */
const AHEAD_BYTES = 1024 * 1024;

/** Carries messages and the end of input along a subject's edges, and back-pressure the other way. */
export class Relay {
  readonly shape: GraphShape;
  /** The first edge to bring a message to a loop that had been closed. */
  late?: Edge;
  /** For each stage, the numbers of the edges from each of its ports. */
  private readonly routes: Map<string, number[]>[];
  private readonly blocked = new Set<Edge>();
  private readonly closed = new Set<number>();
  private readonly laps = new Map<Edge, number>();
  isUpstreamOver = false;

  constructor(
    private readonly subject: Subject,
    private readonly running: readonly LiveStage[],
    private readonly recorder: Recorder,
  ) {
    this.shape = shapeOf(subject.edges);
    this.routes = subject.stages.map(() => new Map());
    for (const [number, { from = -1, port }] of subject.edges.entries())
      this.routes[from]?.set(port, [...(this.routes[from].get(port) ?? []), number]);
  }

  /** The stages that upstream feeds. */
  get entrances(): LiveStage[] {
    return this.running.filter((_, index) => this.isEntrance(index));
  }

  /** The stages that no other stage feeds. */
  get heads(): LiveStage[] {
    const { edges } = this.subject;
    return this.running.filter((_, index) =>
      edges.every(({ from, to }) => to !== index || from === undefined),
    );
  }

  isEntrance(stage: number): boolean {
    return this.subject.edges.some(
      (edge) => isFromUpstream(edge) && edge.to === stage && edge.input === undefined,
    );
  }

  /** Whether a stage that it feeds is holding this one back. */
  isHolding(stage: number): boolean {
    return [...this.blocked].some(({ from, to }) => from === stage && to !== undefined);
  }

  /** Gives a verdict if a loop has gone past its limit. */
  pass(stage: number, given: Given): Halted | undefined {
    const numbers = this.routes[stage]?.get(given.port);
    if (!numbers && given.stored) this.recorder.kept(given.stored);
    let halt: Halted | undefined;
    for (const number of numbers ?? []) {
      const edge = this.subject.edges[number] as Edge;
      const message = edge.unwraps && given.stored ? originalMessage(given.stored) : given.message;
      this.recorder.passed(number, message, given);
      if (edge.to === undefined) continue;
      if (this.closed.has(edge.to)) {
        if (!given.aside) this.late ??= edge;
        continue;
      }
      const consumer = this.running[edge.to] as LiveStage;
      // A copy, since the bytes may be borrowed.
      const parcel = { bytes: Buffer.from(message.bytes), envelope: message.envelope, wire: message.wire };
      if (edge.input !== undefined) consumer.supply(edge.input, messageFrom(parcel), {}, true);
      else {
        if (!given.aside) consumer.endDetector?.pending.gave(message);
        consumer.send([parcel]);
      }
      // If every edge of a loop pushed back, its stages could wait on each other for ever.
      if (this.shape.back.has(edge)) halt ??= this.lap(edge, message.bytes.length);
      // Nor does a named input push back, since a stage may read its inputs in either order.
      else if (edge.input === undefined && consumer.unsentBytes > AHEAD_BYTES && !consumer.hasEnded)
        this.block(edge, true);
    }
    return halt;
  }

  /** Resumes the producers whose consumers have caught up. */
  unblockCaughtUp(): void {
    for (const edge of this.blocked) {
      const consumer = this.running[edge.to ?? -1];
      if (consumer && (consumer.hasEnded || consumer.unsentBytes <= AHEAD_BYTES / 2)) this.block(edge, false);
    }
  }

  /** Stalls a sink, or else downstream. */
  hold(isHeld: boolean, sink?: string): void {
    for (const edge of this.subject.edges)
      if (edge.to === undefined && edge.sink === sink) this.block(edge, isHeld);
  }

  releaseEnds(): void {
    for (const edge of [...this.blocked].filter(({ to }) => to === undefined)) {
      this.recorder.acted({ do: 'resume', output: edge.sink });
      this.block(edge, false);
    }
  }

  endUpstream(): void {
    this.isUpstreamOver = true;
    this.passEnds();
  }

  /** Ends the input of each stage that nothing can feed any more. A stage in a loop waits for `closeLoopAt`. */
  passEnds(): void {
    const isOver = ({ from }: Edge): boolean =>
      from === undefined ? this.isUpstreamOver : this.running[from]?.hasEnded === true;
    for (const [index, live] of this.running.entries()) {
      const open = this.subject.edges.filter((edge) => edge.to === index && !isOver(edge));
      if (open.length === 0) live.endInput();
      // A stage may read one named input to its end before it starts on another.
      for (const name of live.inputs.keys())
        if (!open.some(({ input }) => input === name)) live.endNamedInput(name);
    }
    this.unblockCaughtUp();
  }

  closeLoopAt(stage: number): void {
    this.closed.add(stage);
    this.running[stage]?.endInput();
  }

  private block(edge: Edge, isBlocked: boolean): void {
    if (isBlocked) this.blocked.add(edge);
    else this.blocked.delete(edge);
    const isHeld = [...this.blocked].some(({ from, port }) => from === edge.from && port === edge.port);
    this.running[edge.from ?? -1]?.holdOutput(isHeld, edge.port);
  }

  private lap(edge: Edge, bytes: number): Halted | undefined {
    const count = (this.laps.get(edge) ?? 0) + 1;
    this.laps.set(edge, count);
    this.recorder.cameRound(bytes);
    const { sent } = this.recorder.counts;
    if (count <= (this.subject.pipeline?.graph?.loops.messages ?? 0) * Math.max(1, sent)) return undefined;
    const detail = `sent ${count} messages round the edge "${edge.name}", for ${sent} from upstream, and had not finished`;
    return { type: 'halted', why: 'endless-loop', detail };
  }
}

/** What a record holds, as a message to send again. Text keeps its spelling. */
function originalMessage({ original, record }: Stored): Message {
  const message =
    typeof original === 'string'
      ? messageFromBytes(Buffer.from(original.replace(/\r?\n?$/, '')))
      : messageFromValue(original);
  return { ...message, envelope: record.envelope };
}
