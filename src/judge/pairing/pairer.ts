import { mapKey } from '../../core/json/map-key.ts';
import { canonical, canonicalAsDoubles } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import { type Message, messageFromBytes } from '../../core/message.ts';
import type { Identity, Side } from './identity.ts';
import { Queue } from './queue.ts';

/** An input as a pairer holds it. Without `message`, its bytes are parsed whenever a key is needed. */
export interface Held<T> {
  bytes: Buffer;
  message?: Message;
  /** Set by the pairer, until the input is forgotten. */
  group?: Candidates<T>;
}

/** The inputs that share a key. A group is split by a finer key only once it has to be, since keys are costly. */
export class Candidates<T> {
  size = 0;
  /** Whether the group has ever held inputs with different bytes. */
  isMixed = false;
  /** May still hold inputs that have been forgotten. Empty once the group is split. */
  readonly queue = new Queue<T & Held<T>>();
  parts?: Map<string, Candidates<T>>;

  constructor(
    readonly key: string,
    readonly level: number,
    readonly parent?: Candidates<T>,
  ) {}

  /** Whether nothing in an output could tell its inputs apart. If not, to choose one of them is to guess. */
  get areTwins(): boolean {
    return this.parts === undefined;
  }

  get first(): T {
    return this.parts ? firstOf(this.parts).first : (this.queue.first as T);
  }

  /** The earliest of these twins that passes a test. */
  find(test: (input: T) => boolean): T | undefined {
    return this.queue.find((input) => input.group === this && test(input));
  }
}

/** The keys, from coarse to fine. The first treats a number and its rounding to a double as equal. */
const KEYS: ((id: Json | undefined, content: () => Json) => string)[] = [
  (id, content) => (id === undefined ? canonicalAsDoubles(content()) : `#${canonicalAsDoubles(id)}`),
  (id) => (id === undefined ? '' : canonical(id)),
  (_, content) => canonical(content()),
];

/**
 * Ties outputs to the inputs that it has been told of: by id, and by content outside `writes` where ids are absent or
 * repeated. It holds each input until told to forget it, so a caller that forgets needs only bounded memory.
 */
export class Pairer<T extends Held<T>> {
  private readonly groups = new Map<string, Candidates<T>>();

  /** An id that the stage may write could match by chance, so by default only a fixed one is used. */
  constructor(
    private readonly identity: Identity,
    private readonly usesId = identity.isIdFixed,
  ) {}

  get isEmpty(): boolean {
    return this.groups.size === 0;
  }

  sent(input: T): void {
    this.insert(input, this.groups);
  }

  /** The inputs that an output may have come of. */
  sourcesOf(output: Message): Candidates<T> | undefined {
    const keyAt = (level: number): string => this.keyOf(this.identity.output, output, level);
    let group = this.groups.get(keyAt(0));
    while (group) {
      const parts = this.split(group);
      const part = parts && (parts.size === 1 ? firstOf(parts) : parts.get(keyAt(group.level + 1)));
      if (!part) break;
      group = part;
    }
    return group;
  }

  /** The group of this input and of every other that no output could distinguish from it. */
  twinsOf(input: T): Candidates<T> | undefined {
    while (input.group && this.split(input.group));
    return input.group;
  }

  forget(input: T): void {
    const queue = input.group?.queue;
    for (let group = input.group; group; group = group.parent)
      if (--group.size === 0) (group.parent?.parts ?? this.groups).delete(group.key);
    input.group = undefined;
    while (queue?.first && !queue.first.group) queue.shift();
  }

  /** At level 0, an input and its outputs have the same key. */
  keyOf(side: Side, { value, bytes }: Pick<Message, 'value' | 'bytes'>, level = 0): string {
    if (value === undefined) return mapKey(`raw ${bytes.toString('latin1')}`);
    const id = this.usesId ? side.id(value) : undefined;
    return mapKey((KEYS[level] as (typeof KEYS)[number])(id, () => side.content(value)));
  }

  private insert(
    input: T,
    groups: Map<string, Candidates<T>>,
    parent?: Candidates<T>,
    parsed?: Message,
  ): void {
    const message = parsed ?? input.message ?? messageFromBytes(input.bytes);
    const level = parent ? parent.level + 1 : 0;
    const key = this.keyOf(this.identity.input, message, level);
    const group = groups.get(key) ?? new Candidates(key, level, parent);
    if (group.size++ === 0) groups.set(key, group);
    else group.isMixed ||= !group.first.bytes.equals(input.bytes);
    if (group.parts) this.insert(input, group.parts, group, message);
    else (input.group = group).queue.push(input);
  }

  /** The parts of a group, if there is a finer key that could tell its inputs apart. */
  private split(group: Candidates<T>): Candidates<T>['parts'] {
    if (group.parts || group.size === 1 || !group.isMixed || group.level === KEYS.length - 1)
      return group.parts;
    group.parts = new Map();
    for (let input = group.queue.shift(); input; input = group.queue.shift())
      if (input.group) this.insert(input, group.parts, group);
    return group.parts;
  }
}

function firstOf<T>(groups: Map<string, Candidates<T>>): Candidates<T> {
  return groups.values().next().value as Candidates<T>;
}
