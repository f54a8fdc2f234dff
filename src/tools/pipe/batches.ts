import { allowedAnswers } from '../../contract/allowed-outputs.ts';
import { messageFromBytes } from '../../core/message.ts';
import { Program, type ProgramSpec } from './program.ts';

/** What the program produced for a batch. If `failure` is set, the program did not finish and the output is incomplete. */
export interface Result {
  outputs: Buffer[];
  records: Buffer[];
  failure?: string;
  isTimedOut?: boolean;
}

/** After this long without an expected answer, close the program's input and wait for it to exit instead. */
const ANSWER_MS = 5000;
/** Limits on the output that is buffered until a batch is done. Each line costs memory beyond its bytes. */
const HELD = { bytes: 256 * 2 ** 20, bytesPerByteGiven: 50, bytesPerLine: 200 };

/**
 * Runs one batch at a time and collects all its output. In general only an exit shows that the output is complete,
 * so each batch gets a new process. The process is reused if the contract promises one immediate answer per
 * message.
 */
export class Batches {
  private program?: Program;
  private result: Result = { outputs: [], records: [] };
  private changed?: () => void;
  private room = HELD.bytes;
  private running: Promise<unknown> = Promise.resolve();

  constructor(private readonly spec: ProgramSpec) {}

  /** Calls that overlap take turns. */
  run(bodies: readonly Buffer[]): Promise<Result> {
    const result = this.running.then(() => this.runNow(bodies));
    this.running = result;
    return result;
  }

  /** Ends a reused process, and returns whatever it writes on the way out. */
  end(): Promise<Result> | undefined {
    return this.program && this.run([]);
  }

  private async runNow(bodies: readonly Buffer[]): Promise<Result> {
    const { result } = this;
    const program = (this.program ??= this.start());
    const { timeoutMs } = this.spec;
    this.room = bodies.reduce((sum, { length }) => sum + HELD.bytesPerByteGiven * length, HELD.bytes);
    const deadline = setTimeout(
      () => {
        result.isTimedOut = true;
        program.kill(`had not finished after ${timeoutMs / 1000} s (--timeout)`);
      },
      Math.min(timeoutMs, 2 ** 31 - 1),
    );
    program.give(bodies);
    if (!this.isOneForOne(bodies)) program.end();
    const silence = setTimeout(() => program.end(), ANSWER_MS);
    const isAnswered = (): boolean =>
      !program.isEnding && result.outputs.length + result.records.length >= bodies.length;
    while (!program.hasEnded && !isAnswered()) {
      await new Promise<void>((resolve) => (this.changed = resolve));
      silence.refresh();
    }
    clearTimeout(silence);
    clearTimeout(deadline);
    this.result = { outputs: [], records: [] };
    if (isAnswered()) return result;
    this.program = undefined;
    const failure = await program.failure;
    return {
      ...result,
      failure: failure ?? (program.isEnding ? undefined : 'it exited before its input ended'),
    };
  }

  private start(): Program {
    const keep = (list: 'outputs' | 'records') => (bytes: Buffer) => {
      this.room -= bytes.length + HELD.bytesPerLine;
      if (this.room < 0) program.kill('wrote more for one batch than can be held');
      else this.result[list].push(bytes);
      this.changed?.();
    };
    const program: Program = new Program(this.spec, {
      output: keep('outputs'),
      record: keep('records'),
      tookInput: () => {},
    });
    const changed = (): void => this.changed?.();
    program.failure.then(changed, changed);
    return program;
  }

  private isOneForOne(bodies: readonly Buffer[]): boolean {
    const { contract } = this.spec;
    if (!contract?.promises.includes('streaming') || bodies.length === 0) return false;
    return bodies.every((bytes) =>
      allowedAnswers(contract, messageFromBytes(bytes)).every((count) => count === 1),
    );
  }
}
