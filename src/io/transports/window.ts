/** Counts the deliveries that await their acknowledgement, for a consumer that asks for each batch itself. */
export class SendWindow {
  isClosed = false;
  private open = 0;
  private wake?: () => void;

  constructor(private readonly size: number) {}

  /** Waits until more may be taken, and says how many. 0 once it is closed. */
  async room(): Promise<number> {
    while (this.open >= this.size && !this.isClosed)
      await new Promise<void>((resolve) => (this.wake = resolve));
    return this.isClosed ? 0 : this.size - this.open;
  }

  /** Hands each over as there is room for it. Calls do not overlap. */
  async admit<T>(items: readonly T[], take: (item: T) => void): Promise<void> {
    for (const item of items) {
      if (this.isClosed || (this.open >= this.size && (await this.room()) === 0)) return;
      this.took();
      take(item);
    }
  }

  took(count = 1): void {
    this.open += count;
  }

  free(): void {
    this.open--;
    this.wake?.();
  }

  close(): void {
    this.isClosed = true;
    this.wake?.();
  }
}
