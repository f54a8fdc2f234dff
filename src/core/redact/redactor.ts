import { isUtf8 } from 'node:buffer';
import { tryParseJson } from '../json/parse.ts';
import { coversAll, type Places, placesWithin } from '../json/places.ts';
import { escapeNonAscii, stringifyJson } from '../json/stringify.ts';
import { isObject, type Json, members } from '../json/value.ts';
import { lettersOf } from './letters.ts';
import { leavesIn, type PersonalData } from './personal-data.ts';
import { StandIns } from './stand-ins.ts';
import type { Traces } from './traces.ts';

/**
 * What to hide. `key`: known values. `traces`: also their single words. `names`: also whatever follows the name of
 * a redacted field. `all`: every letter.
 */
type Reach = 'key' | 'traces' | 'names' | 'all';

/** Replaces personal data with stand-ins in one fault or text. Within it, a value always has the same stand-in. */
export class Redactor {
  private readonly standIns = new StandIns();
  /** The values in this report's own messages, which may be truncated or damaged copies of known ones. */
  private readonly local: Traces;

  constructor(private readonly data: PersonalData) {
    this.local = data.newTraces();
  }

  /** Call this for every message in the report, before any of them is redacted. */
  learn(json: string, places = this.data.places): void {
    const value = tryParseJson(json);
    // An error record may quote a message as text.
    const quoted = (value === undefined ? [json] : leavesIn(value, [[]])).flatMap((text) =>
      this.data.namedIn(text).map(([start, end]) => text.slice(start, end)),
    );
    for (const text of [...leavesIn(value, places), ...quoted])
      if (!this.data.isMadeUp(text)) this.local.add(text);
  }

  text(text: string, reach: Reach = 'names'): string {
    const letters = lettersOf(text, reach !== 'all');
    const marks = new Uint8Array(letters.length).fill(reach === 'all' ? 1 : 0);
    for (const traces of [this.data.real, this.local]) traces.mark(letters, marks, reach !== 'key');
    let at = 0;
    for (const [start, end] of reach === 'names' ? this.data.namedIn(text) : []) {
      if (this.data.isMadeUp(text.slice(start, end))) continue;
      for (; (letters[at]?.start ?? end) < end; at++) if ((letters[at]?.start ?? 0) >= start) marks[at] = 1;
    }
    return this.standIns.put(text, letters, marks);
  }

  /** JSON stays JSON, with its types. It keeps its spelling only if there is nothing to hide. */
  json(text: string, places = this.data.places): string {
    const value = tryParseJson(text);
    if (value === undefined) return this.text(text);
    const hidden = stringifyJson(this.value(value, places));
    // A repeated key holds a value that parsing drops.
    if (hidden === stringifyJson(value) && (hidden === text || this.text(text, 'key') === text)) return text;
    return /\\u(?!00[01])/.test(text) ? escapeNonAscii(hidden) : hidden;
  }

  /** A line that holds one character per byte. */
  line(line: string): string {
    const bytes = Buffer.from(line, 'latin1');
    return isUtf8(bytes) ? Buffer.from(this.json(bytes.toString())).toString('latin1') : this.text(line);
  }

  value(value: Json, places: Places = this.data.places): Json {
    if (value === null) return value;
    if (Array.isArray(value) || isObject(value)) {
      const parts = members(value).map(([key, part]): [string, Json] => [
        Array.isArray(value) ? key : this.text(key, 'key'),
        this.value(part, placesWithin(places, key)),
      ]);
      return Array.isArray(value) ? parts.map(([, part]) => part) : Object.fromEntries(parts);
    }
    const text = typeof value === 'string' ? value : stringifyJson(value);
    const isHidden = coversAll(places) && !this.data.isMadeUp(text);
    if (typeof value === 'string') return this.text(text, isHidden ? 'all' : 'names');
    if (typeof value === 'boolean') return value && !isHidden;
    const digits = text.replace(/^[^e]+/i, (part) => this.text(part, isHidden ? 'all' : 'traces'));
    return digits === text ? value : (tryParseJson(digits) ?? 1);
  }
}
