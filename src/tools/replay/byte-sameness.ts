import { same } from '../../core/json/differences.ts';
import { coversAll, type Places, placesWithin } from '../../core/json/places.ts';
import { mayBeMisspelt } from '../../core/json/spelling.ts';
import type { NumberMode } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import { messageFromBytes } from '../../core/message.ts';
import {
  BACKSLASH,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  isClosingAt,
  isOpeningAt,
  isSameSpan,
  lastToken,
  nextKey,
  OPEN_OBJECT,
  passSameValue,
  QUOTE,
  skipSpace,
  skipString,
  skipValue,
} from './json-bytes.ts';
import { OpenMembers } from './open-members.ts';

/** The places that may change, as a tree whose keys can be compared with bytes. */
export interface FreeTree {
  isFree: boolean;
  named: { name: string; quoted: Buffer; tree: FreeTree }[];
  others?: FreeTree;
}

/** A free place that differs in the output. Without `value`, it was removed. */
export interface Written {
  /** Its key, if it is a member at the top. */
  key?: string;
  value?: Json;
}

export function freeTreeOf(places: Places): FreeTree | undefined {
  if (places.length === 0) return undefined;
  if (coversAll(places)) return { isFree: true, named: [] };
  const names = [...new Set(places.map(([first]) => first as string))].filter((name) => name !== '*');
  const named = names.map((name) => ({
    name,
    quoted: Buffer.from(JSON.stringify(name)),
    tree: freeTreeOf(placesWithin(places, name)) as FreeTree,
  }));
  return { isFree: false, named, others: freeTreeOf(placesWithin(places, '*')) };
}

/**
 * Compares an input line, known to be JSON, with an output line, without parsing either. True is certain: the
 * output is JSON too, and equal outside the places that may change. False only means that parsing must decide.
 */
export class ByteSameness {
  /** The changes that the last successful comparison found. */
  written: Written[] = [];
  /** Whether a token that it found changed may be a whole float or hold a lone surrogate. */
  isSpellingInDoubt = false;
  private sent: Buffer = Buffer.alloc(0);
  private received: Buffer = Buffer.alloc(0);
  /** How far `sent` and `received` have been read. */
  s = 0;
  r = 0;
  private readonly open = new OpenMembers();

  constructor(private readonly numbers: NumberMode) {}

  holds(sent: Buffer, received: Buffer, free: FreeTree | undefined): boolean {
    if (this.written.length > 0) this.written = [];
    this.isSpellingInDoubt = false;
    if (sent.length === received.length && sent.equals(received)) return true;
    this.sent = sent;
    this.received = received;
    this.s = this.r = 0;
    this.open.reset(sent, received);
    return this.value(free, true) && skipSpace(received, this.r) === received.length;
  }

  private value(free: FreeTree | undefined, isTop = false, key?: string): boolean {
    const { sent, received } = this;
    const s = (this.s = skipSpace(sent, this.s));
    const r = (this.r = skipSpace(received, this.r));
    const isContainer = isOpeningAt(sent, s);
    if ((!free || !isContainer) && passSameValue(sent, received, this)) return true;
    if (free?.isFree || !isContainer) {
      this.s = skipValue(sent, s);
      this.r = skipValue(received, r);
      return this.r <= received.length && (free?.isFree ? this.noteWritten(r, key, s) : this.isRespelt(s, r));
    }
    if (received[r] !== sent[s]) return false;
    this.s = skipSpace(sent, s + 1);
    this.r = skipSpace(received, r + 1);
    if (isClosingAt(sent, this.s) && received[this.r] === sent[this.s]) return this.closeBoth();
    return sent[s] === OPEN_OBJECT ? this.object(free, isTop) : this.array(free);
  }

  private array(free: FreeTree | undefined): boolean {
    if (free?.named.length || isClosingAt(this.sent, this.s)) return false;
    while (this.value(free?.others)) {
      const separator = this.nextOfBoth();
      if (separator !== COMMA) return separator === CLOSE_ARRAY && this.closeBoth();
      this.s++;
      this.r++;
    }
    return false;
  }

  /** Both cursors are at a key. Members are compared in step while their keys agree. */
  private object(free: FreeTree | undefined, isTop: boolean): boolean {
    const { sent, received } = this;
    for (let shift = Number.NaN; sent[this.s] === QUOTE; ) {
      const { s, r } = this;
      const keyEnd = skipString(sent, s);
      if (!isSameSpan(sent, s, keyEnd, received, r, r + keyEnd - s)) break;
      const isPassed = isTop && r - s !== shift && this.passSameMembers();
      shift = r - s;
      if (!isPassed && !this.member(free, isTop, s, keyEnd, r + keyEnd - s)) return false;
      const separator = this.nextOfBoth();
      if (separator === CLOSE_OBJECT) return this.closeBoth();
      if (sent[this.s] === COMMA) this.s = skipSpace(sent, this.s + 1);
      if (received[this.r] !== COMMA)
        return received[this.r] === CLOSE_OBJECT && this.restOfObject(free, isTop, true);
      this.r = skipSpace(received, this.r + 1);
    }
    return this.restOfObject(
      free,
      isTop,
      received[this.r] === CLOSE_OBJECT && received[lastToken(received, this.r)] === OPEN_OBJECT,
    );
  }

  /** A shortcut from a top-level key: most stages keep the bytes after their last edit, and add their field at the end. */
  private passSameMembers(): boolean {
    const { sent, received, s, r } = this;
    const end = lastToken(sent, sent.length);
    const receivedEnd = r + end - s;
    if (receivedEnd >= received.length) return false;
    const next = received[skipSpace(received, receivedEnd)];
    if (next !== COMMA && next !== CLOSE_OBJECT) return false;
    if (sent.compare(received, r, receivedEnd, s, end) !== 0) return false;
    this.s = end;
    this.r = receivedEnd;
    return true;
  }

  /** Looks up each remaining member of the output among the remaining members of the input. */
  private restOfObject(free: FreeTree | undefined, isTop: boolean, isOutputDone = false): boolean {
    const { sent, received, open } = this;
    const bottom = open.top;
    open.unread = this.s;
    for (let more = !isOutputDone; more; ) {
      const r = skipSpace(received, this.r);
      if (received[r] !== QUOTE) return false;
      const isSame = open.take(bottom, r)
        ? this.takenMember(free, isTop, r)
        : this.addedMember(free, isTop, r, skipString(received, r));
      if (!isSame) return false;
      this.r = skipSpace(received, this.r);
      more = received[this.r] === COMMA;
      if (more) this.r++;
    }
    const removed = open.close(
      bottom,
      (key, keyEnd) => branchOf(free, sent, key, keyEnd)?.tree.isFree === true,
    );
    if (removed > 0) this.written.push({});
    this.s = open.unread;
    return removed >= 0 && received[this.r] === CLOSE_OBJECT && this.closeBoth();
  }

  private takenMember(free: FreeTree | undefined, isTop: boolean, r: number): boolean {
    const { received, open } = this;
    const { key, keyEnd, end, unread } = open;
    this.r = r + end - key;
    const isDelimited =
      end > 0 &&
      this.r < received.length &&
      (received[this.r] === COMMA || received[this.r] === CLOSE_OBJECT);
    if (isDelimited && open.isAt(keyEnd, end, r + keyEnd - key)) return true;
    if (!this.member(free, isTop, key, keyEnd, r + keyEnd - key)) return false;
    open.unread = end > 0 ? unread : nextKey(this.sent, this.s);
    return true;
  }

  private member(
    free: FreeTree | undefined,
    isTop: boolean,
    key: number,
    sentKeyEnd: number,
    keyEnd: number,
  ): boolean {
    this.s = skipSpace(this.sent, sentKeyEnd) + 1;
    this.r = skipSpace(this.received, keyEnd) + 1;
    const branch = branchOf(free, this.sent, key, sentKeyEnd);
    return (
      this.received[this.r - 1] === COLON && this.value(branch?.tree, false, isTop ? branch?.name : undefined)
    );
  }

  private addedMember(free: FreeTree | undefined, isTop: boolean, key: number, keyEnd: number): boolean {
    const { received } = this;
    const branch = branchOf(free, received, key, keyEnd);
    const colon = skipSpace(received, keyEnd);
    if (!branch?.tree.isFree || received[colon] !== COLON) return false;
    if (branch.name === undefined && messageFromBytes(received.subarray(key, keyEnd)).value === undefined)
      return false;
    if (branch.name === undefined) this.isSpellingInDoubt ||= mayBeMisspelt(received.subarray(key, keyEnd));
    this.r = skipValue(received, skipSpace(received, colon + 1));
    return this.r <= received.length && this.noteWritten(colon + 1, isTop ? branch.name : undefined);
  }

  private noteWritten(from: number, key: string | undefined, sentFrom?: number): boolean {
    const bytes = this.received.subarray(from, this.r);
    const { value } = messageFromBytes(bytes);
    this.isSpellingInDoubt ||= mayBeMisspelt(bytes);
    const old =
      sentFrom === undefined ? undefined : messageFromBytes(this.sent.subarray(sentFrom, this.s)).value;
    if (!same(old, value, { numbers: 'exact' })) this.written.push({ key, value });
    return value !== undefined;
  }

  /** Two tokens with other bytes may still be one value: 1.0 and 1, or a character and its escape. */
  private isRespelt(s: number, r: number): boolean {
    const [before, after] = [this.sent.subarray(s, this.s), this.received.subarray(r, this.r)];
    if (before[0] === QUOTE && !before.includes(BACKSLASH) && !after.includes(BACKSLASH)) return false;
    const { value } = messageFromBytes(after);
    this.isSpellingInDoubt ||= before[0] !== QUOTE && mayBeMisspelt(after);
    return value !== undefined && same(messageFromBytes(before).value, value, { numbers: this.numbers });
  }

  /** The next byte, if both lines have the same. */
  private nextOfBoth(): number | undefined {
    this.s = skipSpace(this.sent, this.s);
    this.r = skipSpace(this.received, this.r);
    return this.sent[this.s] === this.received[this.r] ? this.sent[this.s] : undefined;
  }

  private closeBoth(): true {
    this.s++;
    this.r++;
    return true;
  }
}

function branchOf(
  free: FreeTree | undefined,
  bytes: Buffer,
  from: number,
  to: number,
): { name?: string; tree: FreeTree } | undefined {
  if (!free) return undefined;
  for (const branch of free.named)
    if (isSameSpan(bytes, from, to, branch.quoted, 0, branch.quoted.length)) return branch;
  return free.others && { tree: free.others };
}
