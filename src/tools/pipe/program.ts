import type { Contract } from '../../contract/contract.ts';
import { SetupError } from '../../contract/files/setup-error.ts';
import { printable } from '../../contract/files/terminal-text.ts';
import { asLine } from '../../core/json/body.ts';
import { joinLines } from '../../core/json/lines.ts';
import { lazyMessage, messageFromBytes } from '../../core/message.ts';
import { COMMAND_NOT_RUN, describeExit } from '../../core/script/history.ts';
import { withoutKnownSecrets } from '../../io/transports/secrets.ts';
import { StageProcess } from '../../rig/process/stage-process.ts';
import { ErrorRecords } from '../../rig/wires/error-records.ts';
import { shapeOf } from './records.ts';

export interface ProgramSpec {
  command: readonly string[];
  /** The exit statuses that count as success. */
  accepted: readonly number[];
  contract?: Contract;
  /** How long one batch may take. */
  timeoutMs: number;
}

interface ProgramListener {
  output(bytes: Buffer): void;
  record(bytes: Buffer): void;
  tookInput(): void;
}

const QUOTED_LENGTH = 2000;
const REMEMBERED_BYTES = 8 * 2 ** 20;

/** One process of the user's program. What it logs goes to our stderr. */
export class Program {
  /** Resolves on exit: to `undefined` on success, or else to a description of the failure. */
  readonly failure: Promise<string | undefined>;
  isEnding = false;
  hasEnded = false;
  private readonly process: StageProcess;
  /** Recent inputs, in two generations, newer first. They tell an error record that is just the message from a log line. */
  private records: [ErrorRecords, ErrorRecords];
  private notedBytes = 0;
  private lastLogged?: string;
  private killedFor?: string;

  constructor(
    private readonly spec: ProgramSpec,
    listener: ProgramListener,
  ) {
    const [program = '', ...args] = spec.command;
    const exit = { code: null as number | null, signal: null as string | null };
    this.records = [this.newRecords(), this.newRecords()];
    this.process = new StageProcess(
      { program, args, cwd: process.cwd(), env: process.env },
      {
        line: (stream, bytes) => {
          if (stream === 'stdout') listener.output(bytes);
          else if (this.isRecord(bytes)) listener.record(bytes);
          else this.log(bytes);
        },
        wrote: () => {},
        tookInput: listener.tookInput,
        ended: (code, signal) => Object.assign(exit, { code, signal }),
      },
    );
    this.failure = this.process.done.then(() => {
      this.hasEnded = true;
      if (this.killedFor) return `${program} ${this.killedFor}`;
      if (COMMAND_NOT_RUN.includes(exit.code ?? 0))
        throw new SetupError(`cannot run ${program}`, this.lastLogged ?? 'Check its name.');
      if (spec.accepted.includes(exit.code ?? -1)) return undefined;
      return `${program} ${describeExit(exit)}${this.lastLogged ? `: ${this.lastLogged}` : ''}`;
    });
  }

  get queuedBytes(): number {
    return this.process.queuedBytes;
  }

  give(bodies: readonly Buffer[]): void {
    const lines = bodies.map(asLine);
    for (const bytes of lines) {
      this.records[0].noteSent(lazyMessage(bytes));
      this.notedBytes += bytes.length + 1;
    }
    if (this.notedBytes > REMEMBERED_BYTES)
      [this.records, this.notedBytes] = [[this.newRecords(), this.records[0]], 0];
    this.process.write(joinLines(lines));
  }

  hold(isHeld: boolean): void {
    for (const stream of ['stdout', 'stderr'] as const) this.process.hold(stream, isHeld);
  }

  end(): void {
    this.isEnding = true;
    this.process.closeInput();
  }

  kill(reason: string): void {
    this.killedFor ??= reason;
    this.isEnding = true;
    this.process.abandon();
  }

  private log(bytes: Buffer): void {
    const text = withoutKnownSecrets(bytes.toString());
    this.lastLogged = text.slice(0, QUOTED_LENGTH);
    process.stderr.write(`${process.stderr.isTTY ? printable(text) : text}\n`);
  }

  private isRecord(bytes: Buffer): boolean {
    const line = messageFromBytes(bytes);
    return this.records.some((each) => each.contentsOf(line) !== undefined);
  }

  private newRecords(): ErrorRecords {
    return new ErrorRecords(shapeOf(this.spec.contract), false);
  }
}
