import { isOneForOne } from '../../contract/allowed-outputs.ts';
import type { Contract } from '../../contract/contract.ts';
import { coversAll, outside } from '../../core/json/places.ts';
import { canonicalAsDoubles } from '../../core/json/stringify.ts';
import { type Event, type History, isPassed, type Passed, type Repeated } from '../../core/script/history.ts';
import { isNull, tombstoneKey } from '../../core/tombstone.ts';
import { identityOf } from '../../judge/pairing/identity.ts';
import { originalValue } from '../../judge/pairing/original.ts';
import { type Held, Pairer } from '../../judge/pairing/pairer.ts';

interface Input extends Held<Input> {
  isAnswered?: boolean;
}

/**
 * Recognises, during a run, an output or error record that repeats an earlier one. Equal inputs may each have
 * their own.
 */
export class Repeats {
  private readonly pairer: Pairer<Input>;
  /** How often each line has been sent, stored or written. */
  private readonly counts = new Map<string, number>();
  private read = 0;

  constructor(
    private readonly history: History,
    private readonly contract: Contract,
  ) {
    this.pairer = new Pairer(identityOf(contract));
  }

  /** Whether this event is a repeat. It must not be in the history yet. */
  has(answer: Repeated['answer']): boolean {
    for (const event of this.history.events.slice(this.read)) this.note(event);
    this.read = this.history.events.length;
    const key = this.keyOf(answer);
    if (key === undefined) return false;
    if (answer.type === 'stored')
      return this.count(key) >= Math.max(1, this.count(`sent ${canonicalAsDoubles(originalValue(answer))}`));
    const deleted = tombstoneKey(answer.message);
    if (deleted !== undefined && answer.type === 'received')
      return this.count(key) >= Math.max(1, this.count(`deletions of ${deleted}`));
    const sources = this.pairer.sourcesOf(answer.message);
    return sources?.areTwins && this.isOnlyOutput(answer)
      ? !sources.find(({ isAnswered }) => !isAnswered)
      : this.count(key) >= (sources?.size ?? 1);
  }

  private note(event: Event): void {
    const key = this.keyOf(event);
    if (key === undefined) return;
    this.counts.set(key, this.count(key) + 1);
    if (!isPassed(event)) return;
    const { message } = event;
    this.noteDeletions(event);
    if (event.type === 'sent') this.pairer.sent({ bytes: message.bytes, message });
    const sources = this.isOnlyOutput(event) ? this.pairer.sourcesOf(message) : undefined;
    const source = sources?.find(({ isAnswered }) => !isAnswered);
    if (source) source.isAnswered = true;
  }

  /** Counts the tombstones that a key may have. A stage that may write all of a message may give one for any input. */
  private noteDeletions({ type, message, envelope = message.envelope }: Passed): void {
    const name = `deletions of ${envelope?.key}`;
    const mayConvert = coversAll(this.contract.writes);
    if (type === 'sent' && (mayConvert || isNull(message))) this.counts.set(name, this.count(name) + 1);
    else if (mayConvert && type === 'received' && isOneForOne(this.contract) && !isNull(message))
      this.counts.set(name, this.count(name) - 1);
  }

  private isOnlyOutput({ type }: Event): boolean {
    return type === 'received' && isOneForOne(this.contract);
  }

  private count(key: string): number {
    return this.counts.get(key) ?? 0;
  }

  private keyOf(event: Event): string | undefined {
    if (event.type === 'stored') return `stored ${canonicalAsDoubles(originalValue(event))}`;
    if (!isPassed(event) || event.type === 'relayed' || event.aside) return undefined;
    const { value = event.message.bytes.toString() } = event.message;
    return event.type === 'sent'
      ? `sent ${canonicalAsDoubles(value)}`
      : `output ${event.output} ${tombstoneKey(event.message) ?? ''} ${canonicalAsDoubles(outside(value, this.contract.volatile) ?? null)}`;
  }
}
