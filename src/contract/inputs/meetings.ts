import { stringifyJson } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import type { Message } from '../../core/message.ts';
import { type Contract, hasWorkFor } from '../contract.ts';
import { accepts } from '../schema/validator.ts';
import { joinKeyAt, joinKeyText } from './join.ts';

/** What a main message has to meet on the named inputs. */
export interface Meeting {
  /** The contract promises the message its outputs: no inner join is without a partner. */
  isOwed: boolean;
  /** Its partner on each input that has one. Absent where the stage may rightly have met another. */
  partners?: Record<string, Json>;
}

interface Entry {
  /** The record key that a tombstone would have. Absent for a key of several parts, which has no fixed spelling. */
  recordKey?: string;
  /** Absent once it is deleted. */
  partner?: Json;
  /** `which`: the stage has a partner, perhaps another. `whether`: it may have none, or one though it was deleted. */
  doubt?: 'which' | 'whether';
}

/** Keeps what a stage has been sent on its named inputs, by join key, to tell what each main message meets. */
export class Meetings {
  private readonly tables = new Map<string, Map<string, Entry>>();

  constructor(private readonly contract: Contract) {}

  /**
   * `recordKey` is the key that it was sent with. With `mayRace`, the stage may take it before or after its neighbours.
   * Returns false if the message may have outputs or error records of its own.
   */
  add(input: string, { value }: Message, recordKey?: string, mayRace = false): boolean {
    const join = this.contract.joins.get(input);
    if (!join) return false;
    const table = this.tables.get(input) ?? new Map<string, Entry>();
    this.tables.set(input, table);
    const isTimed = join.isLookup && !mayRace;
    if (value === null) {
      for (const [key, entry] of table) {
        const isNamed = entry.recordKey !== undefined && recordKey !== undefined;
        if (!isNamed || entry.recordKey === recordKey)
          table.set(key, isNamed && isTimed ? {} : { doubt: 'whether' });
      }
      return join.isLookup;
    }
    const key = joinKeyText(value, join.partnerKey);
    if (key === undefined || value === undefined) return false;
    const [part, ...others] = joinKeyAt(value, join.partnerKey) ?? [];
    const spelt =
      part === undefined || others.length > 0
        ? undefined
        : typeof part === 'string'
          ? part
          : stringifyJson(part);
    const earlier = isTimed ? undefined : table.get(key);
    // A stage need not validate, so it may keep an invalid message or refuse it.
    const isUnsure = !accepts(this.contract.inputs.get(input) ?? true, value) || (join.isLookup && mayRace);
    const doubt = isUnsure ? 'whether' : earlier && (earlier.doubt ?? 'which');
    table.set(key, { recordKey: recordKey ?? spelt, partner: value, doubt });
    return doubt === undefined;
  }

  /** A lookup sees what has come so far. Any other join also sees what is in `atEnd`, if that is known. */
  of({ value = null }: Message, atEnd: Meetings = this): Meeting {
    const { contract } = this;
    const meeting: Meeting = { isOwed: true, partners: {} };
    for (const name of contract.inputs.keys()) {
      const join = contract.joins.get(name);
      const key = join && joinKeyText(value, join.mainKey);
      const entryIn = ({ tables }: Meetings): Entry =>
        (key !== undefined && tables.get(name)?.get(key)) || {};
      const { partner, doubt } = entryIn(join?.isLookup ? this : atEnd);
      if (join?.type !== 'left' && (partner === undefined || doubt === 'whether'))
        meeting.isOwed = !hasWorkFor(contract, value);
      if (!join || doubt || entryIn(atEnd).doubt) meeting.partners = undefined;
      else if (partner !== undefined && meeting.partners) meeting.partners[name] = partner;
    }
    return meeting;
  }
}
