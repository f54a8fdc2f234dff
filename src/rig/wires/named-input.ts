import { stageOfInput } from '../../contract/inputs/as-main-input.ts';
import { contractAsWired } from '../../contract/ports/as-wired.ts';
import { codecsOf } from '../../contract/ports/codecs.ts';
import { isBare } from '../../contract/ports/envelope.ts';
import type { Stage } from '../../contract/stage.ts';
import type { Envelope, Message, Parcel } from '../../core/message.ts';
import { envelopeFor } from '../../generate/envelopes/envelope-for.ts';
import { isInputPipe } from '../platform/input-pipe.ts';
import { bytesFor } from './encoding.ts';
import { Inlet, type InletListener } from './inlet.ts';
import { Keys } from './keys.ts';
import type { Port } from './ports.ts';

/** One named input of a stage in one run. */
export class NamedInput {
  readonly inlet: Inlet;
  readonly isPipe: boolean;
  /** The stage as this input sees it. */
  private readonly stage: Stage;
  /** All that a pipe was sent, since it keeps nothing for a restarted stage. */
  private readonly piped: Parcel[] = [];
  private readonly keys: Keys;
  private isEnding = false;

  constructor(
    stage: Stage,
    name: string,
    port: Port,
    private readonly listener: Omit<InletListener, 'replied'>,
  ) {
    this.stage = stageOfInput(stage, name);
    this.keys = new Keys(port, this.stage.contract);
    this.isPipe = isInputPipe(port.channel);
    this.inlet = new Inlet(port, {
      ...listener,
      replied: () => listener.tookInput(),
      tookInput: () => {
        this.endOnceFlushed();
        listener.tookInput();
      },
    });
  }

  get isListening(): boolean {
    return !this.inlet.port.traits.needsConsumer || Boolean(this.inlet.facts.consumers);
  }

  startPolling(): void {
    if (!this.isPipe) this.inlet.startPolling();
  }

  /** `label` is the key and the headers that the script has set. Returns what the message is sent with. */
  send(message: Message, label: Envelope = {}): Envelope | undefined {
    try {
      const usual = isBare(message.envelope)
        ? envelopeFor(contractAsWired(this.stage), message, label)
        : message.envelope;
      const envelope = this.keys.envelopeOf(message, usual, label.key);
      const parcel = {
        bytes: envelope?.isTombstone ? message.bytes : bytesFor(this.stage, message),
        envelope,
      };
      if (this.isPipe) this.piped.push(parcel);
      this.inlet.send([parcel]);
      return envelope;
    } catch (error) {
      return void this.listener.broke(error);
    }
  }

  sendAgain(): void {
    this.inlet.send(this.piped);
  }

  /** No more will be sent. */
  end(): void {
    // A file with no message must still get its header.
    if (!this.isEnding && codecsOf(this.stage).input?.delimiter.header) this.inlet.send([Buffer.alloc(0)]);
    this.isEnding = true;
    this.endOnceFlushed();
  }

  private endOnceFlushed(): void {
    const { channel } = this.inlet.port;
    if (this.isEnding && this.inlet.isFlushed && isInputPipe(channel)) channel.end();
  }
}
