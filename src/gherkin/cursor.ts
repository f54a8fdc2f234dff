/**
 * A scenario's position in one stream of outputs or error records. A turn is an action and the assertions after
 * it. Each turn sees the items that earlier turns have not accounted for.
 */
export class Cursor {
  /** How many items earlier turns have taken. */
  start = 0;
  /** How many messages had been sent when a turn last accounted for items. */
  sentBefore = 0;
  /** How many items a step has said that there are, from the start of the scenario, and no more. */
  claimed = 0;
  private taken?: { count: number; sent: number };

  /** The index after the last item that an assertion has accounted for. */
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
