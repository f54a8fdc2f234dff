/**
 * A conversation's view of one stream. The assertions of a turn see what has come since the last turn took its
 * share, and what they leave is there for the next.
 */
export class Cursor {
  /** How many items earlier turns have taken. */
  start = 0;
  /** How many messages had been sent when a turn last took its share. */
  sentBefore = 0;
  private taken?: { count: number; sent: number };

  /** Where the items end that some assertion has accounted for. */
  get end(): number {
    return this.start + (this.taken?.count ?? 0);
  }

  /** `isSettled` says that the messages sent so far can yield nothing more. */
  take(count: number, sent: number, isSettled: boolean): void {
    this.taken = {
      count: Math.max(count, this.taken?.count ?? 0),
      sent: count > 0 || isSettled ? sent : this.sentBefore,
    };
  }

  nextTurn(): void {
    this.start = this.end;
    this.sentBefore = this.taken?.sent ?? this.sentBefore;
    this.taken = undefined;
  }
}
