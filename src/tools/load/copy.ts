import { counted, type Fact, shown } from '../../core/finding.ts';
import { joinLines } from '../../core/json/lines.ts';
import type { History, Stored } from '../../core/script/history.ts';
import { logToTell } from '../../core/script/log.ts';
import type { Setting } from '../../core/script/script.ts';
import type { Runner } from '../../engine/running/runner.ts';
import { checkEnding } from '../../judge/checks/ending.ts';
import type { Rig } from '../../rig/rig.ts';
import type { LoadFault } from './figures.ts';
import { InFlight, type InFlightListener } from './in-flight.ts';

const LF = 0x0a;

/** One running copy of a stage, and the messages that it has in flight. */
export class Copy<Tag> {
  readonly inFlight: InFlight<Tag>;
  /** The copy did not answer its first message while the input stayed open, so its silence is no sign of a hang. */
  mayBuffer = false;
  outputs = 0;
  private rig?: Rig;
  private sent = 0;
  private outbox: Buffer[] = [];
  private outboxBytes = 0;
  private stored?: Stored;
  private isClosing = false;
  private hasQuit = false;
  private isStalled = false;
  private progress = { outputs: 0, taken: 0, at: 0 };
  private taken = 0;

  /** `wake` is called whenever there may be room for more. */
  constructor(
    private readonly runner: Runner,
    isTimed: boolean,
    listener: InFlightListener<Tag>,
    private readonly wake: () => void,
  ) {
    this.inFlight = new InFlight(runner.subject.contract, isTimed, listener);
  }

  get groups(): number[] {
    return this.rig?.groups ?? [];
  }

  get queuedBytes(): number {
    return this.outboxBytes + (this.rig?.queuedBytes ?? 0);
  }

  get timeoutMs(): number {
    return this.rig?.patienceMs ?? 0;
  }

  get caveats(): string[] {
    return this.rig?.history.caveats ?? [];
  }

  /** Whether the copy has already done something that invalidates the run. */
  get isBroken(): boolean {
    this.hasQuit ||= !this.isClosing && this.rig?.hasStopped === true;
    return this.hasQuit || this.stored !== undefined || this.inFlight.stray !== undefined;
  }

  /** Starts the stage, and waits for its answer to a first message, or for `quietMs`. */
  async start(setting: Setting, first: Buffer | undefined, tag: Tag, quietMs: number): Promise<void> {
    const tap = {
      output: (bytes: Buffer) => {
        this.outputs++;
        this.inFlight.received(bytes);
        this.wake();
      },
      stored: (event: Stored) => {
        this.stored ??= event;
      },
      tookInput: () => {
        this.taken++;
        this.wake();
      },
    };
    const rig = await this.runner.openRig(0, 'full', tap);
    this.rig = rig;
    for (const action of setting) await rig.perform(action);
    await rig.perform({ do: 'send', messages: [] });
    if (first) this.give(first, tag);
    this.flush();
    const atMostMs = Math.min(quietMs, this.timeoutMs);
    await rig.perform({ do: 'await', until: { of: 'received', count: 1 }, atMostMs });
    this.mayBuffer = this.outputs === 0;
  }

  give(bytes: Buffer, tag: Tag): void {
    this.sent++;
    this.outbox.push(bytes);
    this.outboxBytes += bytes.length + 1;
    this.inFlight.sent(bytes, tag);
  }

  flush(): void {
    const { outbox } = this;
    if (outbox.length === 0) return;
    const lines = inPlace(outbox, this.outboxBytes) ?? joinLines(outbox);
    [this.outbox, this.outboxBytes] = [[], 0];
    // If outputs show progress, write everything at once. Otherwise progress is seen as the stage reads smaller writes.
    this.rig?.offer(lines, outbox.length, this.mayBuffer || this.inFlight.isBlind ? undefined : lines.length);
  }

  holdOutput(isHeld: boolean): void {
    this.rig?.holdOutput(isHeld);
  }

  /** Must be polled. True once the copy has had work, and shown no progress, for its whole timeout. */
  hasStalled(now: number, isHeld: boolean): boolean {
    const { outputs, taken, progress } = this;
    const isOwing = !this.mayBuffer && this.inFlight.owed > 0;
    // A pipe accepts input long after its reader has stopped, so that counts as progress only if no output is expected.
    const hasMoved = outputs > progress.outputs || (!isOwing && taken > progress.taken);
    if (hasMoved || isHeld || this.isClosing || progress.at === 0 || !(isOwing || this.queuedBytes > 0))
      this.progress = { outputs, taken, at: now };
    this.isStalled ||= now - this.progress.at > this.timeoutMs;
    return this.isStalled;
  }

  async close(): Promise<void> {
    this.flush();
    this.hasQuit ||= !this.isClosing && this.rig?.hasStopped === true;
    this.isClosing = true;
    await this.rig?.perform({ do: 'close' });
    this.inFlight.close();
  }

  async stop(): Promise<void> {
    await this.rig?.stop();
  }

  /** What the copy did wrong, if anything. Messages count as lost only once it has exited by itself. */
  fault(): LoadFault | undefined {
    const history: History = this.rig?.history ?? { events: [], log: [], caveats: [] };
    const { subject } = this.runner;
    const { owed, stray } = this.inFlight;
    const faultOf = (kind: string, summary: string, facts: Fact[] = [], cause?: string): LoadFault => ({
      stage: subject.name,
      kind,
      summary,
      facts: [
        ...facts,
        ['sent', counted(this.sent, 'message')],
        ['came out', counted(this.outputs, 'message')],
      ],
      cause,
      log: logToTell(history),
    });
    if (this.stored) {
      const { reason, original } = this.stored;
      return faultOf('stored', 'A valid message went to the error store.', [
        ['message', shown(original)],
        ['reason', shown(reason)],
      ]);
    }
    const [ending] = checkEnding(history, subject);
    if (ending) return faultOf(ending.kind, ending.summary, [], ending.cause);
    if (this.hasQuit) return faultOf('quit', 'The stage exited before its input ended.');
    if (stray) {
      const cause =
        'It is a repeat, is damaged, or is not where "ordered" promises. "stagecheck check" tells which.';
      return faultOf(
        'stray',
        'Something came out that no message accounts for.',
        [['output', stray.toString()]],
        cause,
      );
    }
    const hasExited = history.events.some(({ type }) => type === 'exited');
    if (hasExited && owed > 0)
      return faultOf('lost', `${counted(owed, 'message')} went in, and never came out.`);
    if (!this.isStalled) return undefined;
    const summary = `The stage made no progress for ${this.timeoutMs / 1000} s, with messages waiting.`;
    return faultOf('hang', summary, [], 'If it is only slow, raise "timeout".');
  }
}

/** The lines with their ends, if they already lie one after another in memory. */
function inPlace(lines: Buffer[], size: number): Buffer | undefined {
  const { buffer, byteOffset } = lines[0] as Buffer;
  if (byteOffset + size > buffer.byteLength) return undefined;
  const whole = Buffer.from(buffer, byteOffset, size);
  let at = 0;
  for (const line of lines) {
    if (line.buffer !== buffer || line.byteOffset !== byteOffset + at || whole[at + line.length] !== LF)
      return undefined;
    at += line.length + 1;
  }
  return whole;
}
