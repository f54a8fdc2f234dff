import { isOneForOne } from '../../contract/allowed-outputs.ts';
import type { Contract } from '../../contract/contract.ts';
import type { Message } from '../../core/message.ts';
import { eventsOf, type History } from '../../core/script/history.ts';
import { isAnswered, pair } from '../../judge/pairing/pair.ts';

/** Standard input has no broker to redeliver messages, so this class decides what a restarted stage is sent again. */
export class Resending {
  /** What the latest copy was sent as it started, and how much had been sent in all by then. */
  private resent: Message[] = [];
  private sentBefore = 0;

  constructor(private readonly contract: Contract) {}

  /**
   * `history` is the stage's own. `unread` is how many lines a gracefully stopped copy left in its pipe: only
   * those are sent again, since it had to finish the rest. Without `unread`, every message that may be
   * unanswered is sent again. Set-up messages are always sent again.
   */
  next(history: History, unread: number | undefined): Message[] {
    const sent = eventsOf(history, 'sent');
    const given = [...this.resent, ...sent.slice(this.sentBefore).map(({ message }) => message)];
    const left =
      unread === undefined ? this.unanswered(history) : given.slice(Math.max(0, given.length - unread));
    const times = new Map<Message, number>();
    for (const message of left) times.set(message, (times.get(message) ?? 0) + 1);
    const isLeft = (message: Message): boolean => {
      const count = times.get(message) ?? 0;
      times.set(message, count - 1);
      return count > 0;
    };
    this.resent = sent.filter(({ message, aside }) => aside || isLeft(message)).map(({ message }) => message);
    this.sentBefore = sent.length;
    return this.resent;
  }

  private unanswered(history: History): Message[] {
    // Where a message may have many outputs, nothing shows that the last has come, so the message counts as unanswered.
    return pair(history, this.contract)
      .outcomes.filter((outcome) => !(isOneForOne(this.contract) && isAnswered(outcome)))
      .flatMap(({ inputs }) => inputs);
  }
}
