/** A first-in, first-out queue. Unlike `Array.shift`, its `shift` takes constant time on long queues. */
export class Queue<T> {
  private items: (T | undefined)[] = [];
  private head = 0;

  get length(): number {
    return this.items.length - this.head;
  }

  get first(): T | undefined {
    return this.items[this.head];
  }

  push(item: T): void {
    this.items.push(item);
  }

  find(test: (item: T) => boolean): T | undefined {
    for (let at = this.head; at < this.items.length; at++)
      if (test(this.items[at] as T)) return this.items[at];
    return undefined;
  }

  shift(): T | undefined {
    if (this.length === 0) return undefined;
    const item = this.first;
    this.items[this.head++] = undefined;
    if (this.head > 1024 && this.head > this.length)
      [this.items, this.head] = [this.items.slice(this.head), 0];
    return item;
  }
}
