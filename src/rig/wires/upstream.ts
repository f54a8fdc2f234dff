import { SetupError } from '../../contract/files/setup-error.ts';
import { codecsOf } from '../../contract/ports/codecs.ts';
import { overlaid } from '../../contract/ports/envelope.ts';
import { LINES, type Splitter, splitAll } from '../../core/json/delimiter.ts';
import { type Envelope, type Message, messageFrom } from '../../core/message.ts';
import { delimiterFor } from '../../io/formats/codec.ts';
import { decoded } from '../../io/formats/wire-form.ts';
import { closeWindows } from '../close-windows.ts';
import type { LiveStage } from '../process/live-stage.ts';
import type { RigParts } from '../run.ts';
import { messageInRaw } from './encoding.ts';

/** Plays the source: it records what is sent, and hands it to the stages that it feeds. */
export class Upstream {
  label: Envelope = {};
  private readonly rawInput: Splitter;

  constructor(private readonly run: RigParts) {
    this.rawInput = delimiterFor(run.subject.contract.codecs?.input).splitter();
  }

  /** Whole lines of JSON that are not recorded. */
  offer(lines: Buffer, count: number, pieceSize?: number): void {
    this.run.recorder.fed(count, lines.length);
    for (const each of this.entrances()) {
      each.endDetector?.pending.fed(count);
      if (codecsOf(each.stage).input || each.takesWholeMessages)
        each.send(splitAll(LINES, Buffer.from(lines)).map((bytes) => ({ bytes })));
      else each.write(lines, pieceSize);
    }
  }

  /** The stages that upstream feeds, if they can still be sent anything. */
  entrances(): LiveStage[] {
    const { entrances } = this.run.relay;
    const batch = entrances.find(({ isBatch, hasStarted }) => isBatch && hasStarted);
    if (!batch) return entrances;
    const problem = `"${batch.stage.name}" is started once all its input is there, so no more can be sent after a wait`;
    throw new SetupError(problem, 'Send everything first. If it keeps reading, give it "stop: signal".');
  }

  send(messages: readonly Message[], isPreamble = false): void {
    const entrances = this.entrances();
    for (const message of messages) this.noteSent(message, isPreamble);
    for (const each of entrances) each.send(messages);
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
  }

  relabel(label: Envelope): void {
    this.label = overlaid(this.label, label);
  }

  /** Records the last line, if it had no line end. Otherwise an aggregate's fence may follow. */
  async finish(): Promise<void> {
    const rest = this.rawInput.flush();
    for (const line of rest) this.noteWritten(line);
    if (rest.length === 0) await closeWindows(this.run);
  }
}
