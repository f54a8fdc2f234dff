import { allowedAnswers, isOneForOne } from '../../contract/allowed-outputs.ts';
import type { Contract } from '../../contract/contract.ts';
import { deletionSpotter } from '../../contract/databases/deletions.ts';
import { Meetings } from '../../contract/inputs/meetings.ts';
import { repeatSpotter } from '../../contract/promises/repeats.ts';
import { isValidInput } from '../../contract/validity.ts';
import type { Message } from '../../core/message.ts';
import type { Requested } from '../../core/script/history.ts';

/** Counts a daemon's inputs and answers (outputs and error records), to tell whether more are expected. */
export class PendingWork {
  sent = 0;
  answers = 0;
  /** How many bad lines were sent after the last valid message. */
  trailingBadLines = 0;
  private fewest = 0;
  private most = 0;
  private hadOutage = false;
  private hadBadLine = false;
  private readonly failures = new Map<string, number>();
  private readonly meetings: Meetings;
  /** The messages that are owed no output until a partner comes. */
  private unmet: Message[] = [];
  private readonly isRepeat: (message: Message) => boolean;
  private readonly deletedBy: (message: Message) => Message[];

  constructor(private readonly contract: Contract) {
    this.isRepeat = repeatSpotter(contract);
    this.deletedBy = deletionSpotter(contract);
    this.meetings = new Meetings(contract);
  }

  get expectsAnswers(): boolean {
    const { exhausted, original } = this.contract.errors ?? {};
    const mayVanish = this.hadOutage && exhausted !== 'pass' && !(exhausted === 'store' && original);
    return this.answers < this.fewest && !mayVanish;
  }

  /** It was sent a bad line, or a service failed. */
  get hadTrouble(): boolean {
    return this.hadOutage || this.hadBadLine;
  }

  /** The stage may rightly leave a message unacknowledged while that waits for its partner. */
  get hasUnmet(): boolean {
    return this.unmet.length > 0;
  }

  /** A correct stage could give no more answers. */
  get isComplete(): boolean {
    return this.answers > 0 && this.answers >= this.most;
  }

  get hasExtraAnswers(): boolean {
    return this.answers > this.most;
  }

  /** A call has failed that is still to be tried again. */
  get isRetrying(): boolean {
    const attempts = this.contract.errors?.attempts ?? 1;
    return !this.isComplete && [...this.failures.values()].some((count) => count % attempts !== 0);
  }

  gave(message: Message): void {
    const [fewest, most] = allowedAnswers(this.contract, message);
    const isValid = isValidInput(this.contract, message);
    this.hadBadLine ||= !isValid;
    this.trailingBadLines = isValid ? 0 : this.trailingBadLines + 1;
    const mayDrop = isValid && this.isRepeat(message);
    const isUnmet = isValid && !this.meetings.of(message).isOwed;
    if (isUnmet && !mayDrop) this.unmet.push(message);
    this.add(1, mayDrop || isUnmet ? 0 : fewest, most);
    for (const deleted of this.deletedBy(message)) {
      this.fewest -= allowedAnswers(this.contract, deleted)[0];
      // A row is to go, so no count of rows shows that the stage is done.
      this.most = Infinity;
    }
  }

  supplied(input: string, message: Message, key: string | undefined, mayRace: boolean): void {
    if (!this.meetings.add(input, message, key, mayRace)) this.most = Infinity;
    if (this.contract.joins.get(input)?.isLookup) return;
    const met = new Set(this.unmet.filter((each) => this.meetings.of(each).isOwed));
    for (const each of met) this.fewest += allowedAnswers(this.contract, each)[0];
    this.unmet = this.unmet.filter((each) => !met.has(each));
  }

  /** Stops expecting the missing answers, since their inputs may never have reached the stage. */
  writeOff(): void {
    this.fewest = Math.min(this.fewest, this.answers);
  }

  /** Counts valid messages that were sent without being recorded. */
  fed(count: number): void {
    const { kind } = this.contract;
    this.add(count, kind === 'map' ? count : 0, isOneForOne(this.contract) ? count : Infinity);
  }

  called({ key, failed, status }: Requested): void {
    this.hadOutage ||= failed;
    const isFinal = this.contract.errors?.permanent?.some((each) => each === status);
    if (failed && !isFinal) this.failures.set(key, (this.failures.get(key) ?? 0) + 1);
    else this.failures.delete(key);
  }

  private add(count: number, fewest: number, most: number): void {
    this.sent += count;
    this.fewest += fewest;
    this.most += most;
  }
}
