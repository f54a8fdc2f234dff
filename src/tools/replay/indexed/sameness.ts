import type { Contract } from '../../../contract/contract.ts';
import { typesAt } from '../../../contract/schema/places.ts';
import { same } from '../../../core/json/differences.ts';
import { memo } from '../../../core/json/memo.ts';
import { toDouble } from '../../../core/json/number.ts';
import { spellsLoneSurrogate } from '../../../core/json/spelling.ts';
import type { JsonNumber } from '../../../core/json/value.ts';
import { FreeTree } from './free-tree.ts';
import { indexMemory, JsonIndex, Kind, NONE } from './json-index.ts';
import { isSameText, isSpeltAlike } from './same-text.ts';
import { ByShape, type Keys } from './shape.ts';

/** How the members of an input's object and an output's correspond. `null` if a key came or went that may not. */
type Matching = {
  shared: { from: number; to: number; free: FreeTree }[];
  added: { to: number; free: FreeTree }[];
  hasRemoved: boolean;
} | null;

const FIXED = new FreeTree([]);

/**
 * Compares an indexed input with an indexed output, however each is spelt. True is certain: they are equal outside the
 * places that may change, and what must be carried was. False only means that parsing must decide.
 */
export class Sameness {
  private sent = new JsonIndex(indexMemory(0, 0));
  private received = this.sent;
  /** What the last comparison that held found: whether the output is another value than the input. */
  isWritten = false;
  /** And whether a token that changed may be a whole float, hold a lone surrogate, or have lost digits. */
  isSpellingInDoubt = false;
  private readonly matchings = new Map<FreeTree, ByShape<ByShape<Matching>>>();
  /** Whether a stage may write `12.0` in a place, since the schema never asks for an integer there. */
  private readonly takesFloats = memo(
    ({ path }: FreeTree) => !path.includes('*') && !typesAt(this.contract.output, path).includes('integer'),
  );
  private readonly membersAtTop = new ByShape(({ keys }) => this.placesOf(keys));
  private readonly fixedMatchings = matchingsUnder(FIXED);

  constructor(
    private readonly contract: Pick<Contract, 'numbers' | 'carries' | 'output'>,
    private readonly free: FreeTree,
  ) {}

  /** An input that the stage has no work to do on must come out whole. */
  holds(sent: JsonIndex, received: JsonIndex, isIdle: boolean): boolean {
    this.sent = sent;
    this.received = received;
    this.isWritten = this.isSpellingInDoubt = false;
    if (isIdle) return this.isSame(sent.root, received.root, FIXED);
    for (const carry of this.contract.carries) {
      const [from, to] = [sent.find(carry.from), received.find(carry.to)];
      // Where there was nothing to carry, a stage may as well write null.
      const isCarried =
        from === NONE
          ? to === NONE || received.kind(to) === Kind.Null
          : to !== NONE && this.isSame(from, to, FIXED);
      if (!isCarried) return false;
    }
    return this.isSame(sent.root, received.root, this.free);
  }

  /** For an output that starts with all of its input but the closing brace. The input need not be indexed. */
  holdsAfter(inputLength: number, received: JsonIndex): boolean {
    this.received = received;
    this.isWritten = this.isSpellingInDoubt = false;
    const shape = received.shape(received.root);
    const members = shape ? this.membersAtTop.get(shape) : this.placesOf(received.keys(received.root));
    for (
      let at = members.length - 1;
      at >= 0 && received.start(received.child(received.root, at)) >= inputLength;
      at--
    ) {
      const free = members[at];
      if (!free || !this.mayAdd(received.child(received.root, at), free)) return false;
    }
    return true;
  }

  private placesOf(keysAtTop: Keys): (FreeTree | undefined)[] {
    return [...keysAtTop.keys()].map((key) => (isOdd(key) ? undefined : this.free.within(key)));
  }

  private isSame(from: number, to: number, free: FreeTree): boolean {
    return isSpeltAlike(this.sent, from, this.received, to) || this.isSameRespelt(from, to, free);
  }

  private isSameRespelt(from: number, to: number, free: FreeTree): boolean {
    if (free.isFree) {
      if (this.isWritten || !this.isSame(from, to, FIXED)) this.noteWritten(to, free);
      return true;
    }
    const kinds = this.sent.kind(from) | this.received.kind(to);
    if (kinds === Kind.Object) return this.areSameObjects(from, to, free);
    if (kinds === Kind.Array) return this.areSameArrays(from, to, free);
    if (!(kinds & ~Kind.String)) return isSameText(this.sent, from, this.received, to);
    if (this.sent.kind(from) === Kind.Null) return this.mayAdd(to, free);
    return !(kinds & ~Kind.Number) && kinds !== Kind.Integer && this.areSameNumbers(from, to);
  }

  private areSameObjects(from: number, to: number, free: FreeTree): boolean {
    const { sent, received } = this;
    const matching = this.matchingOf(from, to, free);
    if (matching === null) return false;
    const firstFrom = sent.childrenAt(from);
    const firstTo = received.childrenAt(to);
    for (const member of matching.shared) {
      const before = sent.lists[firstFrom + member.from] as number;
      if (!this.isSame(before, received.lists[firstTo + member.to] as number, member.free)) return false;
    }
    for (const member of matching.added)
      if (!this.mayAdd(received.child(to, member.to), member.free)) return false;
    this.isWritten ||= matching.hasRemoved;
    return true;
  }

  private matchingOf(from: number, to: number, free: FreeTree): Matching {
    const before = this.sent.shape(from);
    const after = this.received.shape(to);
    if (!before || !after) return matchingOf(this.sent.keys(from), this.received.keys(to), free);
    let matchings = free.isFixed ? this.fixedMatchings : this.matchings.get(free);
    if (!matchings) this.matchings.set(free, (matchings = matchingsUnder(free)));
    return matchings.get(before).get(after);
  }

  private areSameArrays(from: number, to: number, free: FreeTree): boolean {
    const { sent, received } = this;
    const count = sent.childCount(from);
    if (count !== received.childCount(to)) return false;
    for (let at = 0; at < count; at++)
      if (!this.isSame(sent.child(from, at), received.child(to, at), free.within(at))) return false;
    return true;
  }

  /** A stage may add a value in a free place, and the objects on the way to it. */
  private mayAdd(node: number, free: FreeTree): boolean {
    const { received } = this;
    if (free.isFree) this.noteWritten(node, free);
    if (free.isFree || free.isFixed || received.kind(node) !== Kind.Object) return free.isFree;
    this.isWritten = true;
    for (const [key, position] of received.keys(node))
      if (!this.mayAdd(received.child(node, position), free.within(key))) return false;
    return !hasOddKey(received.keys(node));
  }

  private areSameNumbers(from: number, to: number): boolean {
    const [before, after] = [this.sent.value(from), this.received.value(to)];
    if (before !== after && !same(before, after, { numbers: this.contract.numbers })) return false;
    this.isSpellingInDoubt ||= before !== after || this.mayBeMisspelt(to);
    return true;
  }

  private noteWritten(node: number, place: FreeTree): void {
    this.isWritten = true;
    if (this.received.kind(node) === Kind.OtherNumber && this.takesFloats(place)) return;
    this.isSpellingInDoubt ||= this.mayBeMisspelt(node);
  }

  private mayBeMisspelt(node: number): boolean {
    const { received } = this;
    const kind = received.kind(node);
    if (kind === Kind.OtherNumber)
      return (
        /[.e]/i.test(received.spelling(node)) &&
        Number.isInteger(toDouble(received.value(node) as JsonNumber))
      );
    if (kind === Kind.Escaped)
      return spellsLoneSurrogate(received.bytes.subarray(received.start(node), received.end(node)));
    if (kind === Kind.Object && hasOddKey(received.keys(node))) return true;
    for (let at = 0, count = kind & Kind.Container ? received.childCount(node) : 0; at < count; at++)
      if (this.mayBeMisspelt(received.child(node, at))) return true;
    return false;
  }
}

const isOdd = (key: string): boolean =>
  /[\\\ud800-\udfff]/.test(key) && spellsLoneSurrogate(Buffer.from(JSON.stringify(key)));
const hasOddKey = memo((keys: Keys) => [...keys.keys()].some(isOdd));

function matchingsUnder(free: FreeTree): ByShape<ByShape<Matching>> {
  return new ByShape((before) => new ByShape((after) => matchingOf(before.keys, after.keys, free)));
}

function matchingOf(before: Keys, after: Keys, free: FreeTree): Matching {
  const matching: Matching = { shared: [], added: [], hasRemoved: false };
  for (const [key, from] of before) {
    const to = after.get(key);
    if (to !== undefined) matching.shared.push({ from, to, free: free.within(key) });
    else if (free.within(key).isFree) matching.hasRemoved = true;
    else return null;
  }
  for (const [key, to] of after) {
    if (before.has(key)) continue;
    if (free.within(key).isFixed || isOdd(key)) return null;
    matching.added.push({ to, free: free.within(key) });
  }
  return matching;
}
