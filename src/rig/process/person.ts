import { SetupError } from '../../contract/files/setup-error.ts';
import { codecsOf } from '../../contract/ports/codecs.ts';
import { errorRecord } from '../../contract/ports/error-record.ts';
import type { Stage } from '../../contract/stage.ts';
import { LineSplitter } from '../../core/json/lines.ts';
import { isByLine } from '../../io/formats/codec.ts';
import { decoded } from '../../io/formats/wire-form.ts';
import { type Decision, interview, requireTerminal } from './interview.ts';
import type { ProcessListener } from './stage-process.ts';

interface Memory {
  /** For each message, what was decided the first time it came in a run, the second time, and so on. */
  decisions: Map<string, Decision[]>;
  passesAll: boolean;
}

const memories = new Map<string, Memory>();

/** Each scenario asks the person again, even about the same message. */
export function forgetDecisions(): void {
  memories.clear();
}

/** A person at the terminal, in the place of a stage's process. A run that is made again gets the answers of the first. */
export class Person {
  readonly done: Promise<void>;
  readonly started = Promise.resolve();
  readonly disposed = Promise.resolve();
  readonly group = undefined;
  queuedBytes = 0;
  private readonly splitter = new LineSplitter();
  private readonly leaving = new AbortController();
  private readonly timesSeen = new Map<string, number>();
  private readonly memory: Memory;
  private work = Promise.resolve();
  private count = 0;
  private finish = (): void => {};

  constructor(
    private readonly stage: Stage,
    private readonly listener: ProcessListener,
  ) {
    if (!Object.values(codecsOf(stage)).every(isByLine))
      throw new SetupError(
        `a person cannot play "${stage.name}", whose messages are not lines`,
        'Use a format with a message a line.',
      );
    requireTerminal(stage);
    this.memory = memories.get(stage.name) ?? { decisions: new Map(), passesAll: false };
    memories.set(stage.name, this.memory);
    this.done = new Promise<void>((resolve) => {
      this.finish = resolve;
    }).then(() => listener.ended(0, null));
  }

  write(bytes: Buffer): void {
    for (const line of this.splitter.push(bytes)) this.queue(Buffer.from(line));
  }

  closeInput(): void {
    for (const line of this.splitter.flush()) this.queue(line);
    void this.work.then(this.finish);
  }

  signal(): void {
    this.leaving.abort();
    void this.work.then(this.finish);
  }

  signalMember(): void {}

  hold(): void {}

  private queue(line: Buffer): void {
    this.queuedBytes += line.length;
    this.work = this.work
      .then(() => (this.leaving.signal.aborted ? undefined : this.answer(line)))
      .catch((error) => void (this.leaving.signal.aborted || this.listener.broke?.(error)))
      .then(() => {
        this.queuedBytes -= line.length;
        this.listener.tookInput();
      });
  }

  private async answer(line: Buffer): Promise<void> {
    const decision = await this.decide(line);
    if (decision.do === 'reject') {
      const { errors } = this.stage.contract;
      const { input } = codecsOf(this.stage);
      // A reason cannot be added to a line in another format, only to its value.
      const isValue =
        input && !input.format.holdsOnlyStrings && errors?.original?.length === 0 && errors.reason;
      const record = errorRecord(errors ?? {}, isValue ? decoded(input, line).bytes : line, decision.reason);
      this.listener.line('stderr', Buffer.from(record));
    } else
      for (const output of decision.do === 'write' ? decision.lines : [line]) {
        this.listener.line('stdout', output);
        this.listener.wrote('stdout', output.length + 1);
      }
  }

  private async decide(line: Buffer): Promise<Decision> {
    const { memory } = this;
    const key = line.toString('latin1');
    const turn = this.timesSeen.get(key) ?? 0;
    this.timesSeen.set(key, turn + 1);
    this.count++;
    const decisions = memory.decisions.get(key) ?? [];
    const known = decisions[turn] ?? (memory.passesAll ? { do: 'pass' } : undefined);
    if (known) return known;
    const decision = await interview(this.stage, line, this.count, this.leaving.signal);
    memory.passesAll = decision.do === 'pass-all';
    memory.decisions.set(key, [...decisions, decision]);
    return decision;
  }
}
