/** A map that is filled when it is first read. A message may hold hundreds of objects, and a rule looks into a few. */
export class LazyMap<Key, Value> implements ReadonlyMap<Key, Value> {
  private filled?: Map<Key, Value>;

  constructor(private readonly fill: () => Map<Key, Value>) {}

  private get map(): Map<Key, Value> {
    return (this.filled ??= this.fill());
  }

  get size(): number {
    return this.map.size;
  }

  get(key: Key): Value | undefined {
    return this.map.get(key);
  }

  has(key: Key): boolean {
    return this.map.has(key);
  }

  forEach(visit: (value: Value, key: Key, map: ReadonlyMap<Key, Value>) => void): void {
    this.map.forEach(visit);
  }

  keys(): MapIterator<Key> {
    return this.map.keys();
  }

  values(): MapIterator<Value> {
    return this.map.values();
  }

  entries(): MapIterator<[Key, Value]> {
    return this.map.entries();
  }

  [Symbol.iterator](): MapIterator<[Key, Value]> {
    return this.entries();
  }
}
