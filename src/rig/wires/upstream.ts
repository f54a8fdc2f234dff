import { SetupError } from '../../contract/files/setup-error.ts';
import { type Edge, isFromUpstream, sourceOf } from '../../contract/graphs/graph.ts';
import { codecsOf } from '../../contract/ports/codecs.ts';
import { overlaid } from '../../contract/ports/envelope.ts';
import { LINES, type Splitter, splitAll } from '../../core/json/delimiter.ts';
import { copyOf, type Envelope, type Message, messageFrom, type WireForm } from '../../core/message.ts';
import { delimiterFor } from '../../io/formats/codec.ts';
import { decoded } from '../../io/formats/wire-form.ts';
import { closeWindows } from '../close-windows.ts';
import type { LiveStage } from '../process/live-stage.ts';
import type { RigParts } from '../run.ts';
import { messageInRaw } from './encoding.ts';
import { awaitHandover } from './handover.ts';

/** Plays the source: it records what is sent, and hands it to the stages that it feeds. */
export class Upstream {
  label: Envelope = {};
  private readonly rawInput: Splitter;
  private lastInput?: { name?: string };

  /** While `isBlockedByUs` holds, a stage need not take its input. */
  constructor(
    private readonly run: RigParts,
    private readonly isBlockedByUs: () => boolean,
  ) {
    this.rawInput = delimiterFor(run.subject.contract.codecs?.input).splitter();
  }

  /** Whole lines of JSON that are not recorded. `wires` has each in the stage's format, if that is at hand. */
  offer(lines: Buffer, count: number, pieceSize?: number, wires?: WireForm[]): void {
    this.run.recorder.fed(count, lines.length);
    for (const each of this.entrances()) {
      each.endDetector?.pending.fed(count);
      if (codecsOf(each.stage).input || each.takesWholeMessages)
        each.send(splitAll(LINES, Buffer.from(lines)).map((bytes, at) => ({ bytes, wire: wires?.[at] })));
      else each.write(lines, pieceSize);
    }
  }

  /** The stages that upstream feeds, if they can still be sent anything. */
  entrances(entrances = this.run.relay.entrances): LiveStage[] {
    const batch = entrances.find(({ isBatch, hasStarted }) => isBatch && hasStarted);
    if (!batch) return entrances;
    const problem = `"${batch.stage.name}" is started once all its input is there, so no more can be sent after a wait`;
    throw new SetupError(problem, 'Send everything first. If it keeps reading, give it "stop: signal".');
  }

  send(messages: readonly Message[], isPreamble = false): void {
    const entrances = this.entrances();
    for (const message of messages) this.noteSent(message, isPreamble);
    for (const each of entrances)
      each.send(
        messages.map((message) =>
          message.envelope ? { ...copyOf(message), envelope: each.usualEnvelope(message) } : message,
        ),
      );
  }

  /** Sends messages that are all for one input, once it is that input's turn. */
  async sendInTurn(messages: readonly Message[]): Promise<void> {
    const input = messages[0]?.input;
    if (messages.length > 0) await this.turnTo(input);
    if (input === undefined) this.send(messages);
    else this.supply(messages);
  }

  /** Waits until the stages have taken what went to any other input. `undefined` is the main one. */
  async turnTo(input: string | undefined): Promise<void> {
    const hasTurned = this.lastInput !== undefined && this.lastInput.name !== input;
    this.lastInput = { name: input };
    if (hasTurned && !this.isBlockedByUs()) await awaitHandover(this.run);
  }

  /** Sends messages that are all for one named input, at once. */
  supply(messages: readonly Message[]): void {
    const source = messages[0]?.input as string;
    const { subject, running, recorder } = this.run;
    const edges = subject.edges.filter((edge) => sourceOf(edge) === source);
    this.entrances(edges.map(({ to = 0 }) => running[to] as LiveStage));
    for (const message of messages) {
      const [envelope] = edges.map((edge) => this.along(edge, message));
      recorder.supplied(source, message, envelope);
    }
  }

  /** Returns what the message was sent with. */
  private along(edge: Edge, message: Message): Envelope | undefined {
    const live = this.run.running[edge.to as number] as LiveStage;
    if (edge.input !== undefined) return live.supply(edge.input, message, this.label, isFromUpstream(edge));
    live.endDetector?.pending.gave(message);
    live.send([message]);
    return live.envelopeFor(message);
  }

  lose(messages: readonly Message[]): void {
    for (const message of messages) this.noteSent(message);
    for (const each of this.entrances()) each.publisher?.lose(messages);
  }

  write(bytes: Buffer): void {
    const entrances = this.entrances();
    const [first] = entrances;
    if (first?.takesWholeMessages) {
      const message = messageInRaw(first.stage, bytes);
      if (message.bytes.length > 0) this.noteSent(message, false, first.usualEnvelope(message) ?? {});
    } else for (const line of this.rawInput.push(bytes)) this.noteWritten(line);
    for (const each of entrances) each.write(bytes);
  }

  private noteWritten(line: Buffer): void {
    this.noteSent(messageFrom(decoded(this.run.subject.contract.codecs?.input, line)));
  }

  private noteSent(message: Message, isPreamble = false, envelope?: Envelope): void {
    const { entrances } = this.run.relay;
    if (!this.run.recorder.sent(message, isPreamble, envelope ?? entrances[0]?.envelopeFor(message)))
      for (const each of entrances) each.endDetector?.pending.gave(message);
    for (const edge of this.run.subject.edges)
      if (isFromUpstream(edge) && edge.input !== undefined) this.along(edge, message);
  }

  relabel(label: Envelope): void {
    this.label = overlaid(this.label, label);
  }

  /** Records the last line, if it had no line end. Otherwise an aggregate's fence may follow. */
  async finish(): Promise<void> {
    await this.turnTo(undefined);
    const rest = this.rawInput.flush();
    for (const line of rest) this.noteWritten(line);
    if (rest.length === 0) await closeWindows(this.run);
  }
}
