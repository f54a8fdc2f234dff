import { type Places, valuesIn } from '../json/places.ts';
import { formatPointer, type Path, walk } from '../json/pointer.ts';
import { stringifyJson } from '../json/stringify.ts';
import { isNumber, type Json } from '../json/value.ts';
import type { Message } from '../message.ts';
import { Traces } from './traces.ts';

const MOST_RECENT = 50_000;

const known = new Map<string, PersonalData>();

/**
 * The values that this process has seen in these places. `undefined` if there are no places, so redaction then
 * costs nothing.
 */
export function personalDataIn(places: Places): PersonalData | undefined {
  if (places.length === 0) return undefined;
  const key = JSON.stringify([...new Set(places.map(formatPointer))].sort());
  const data = known.get(key) ?? new PersonalData(places);
  known.set(key, data);
  return data;
}

export function isAnyRedacted(): boolean {
  return known.size > 0;
}

/** The values that have stood in the redacted places, so that they can be recognised anywhere else. */
export class PersonalData {
  readonly real: Traces;
  /** Values from the generator or the shrinker. They are not personal, and show a fault better than a stand-in would. */
  private readonly madeUp = new Set(['a', '1']);
  private readonly common: ReadonlySet<string>;
  private readonly afterName?: RegExp;
  private readonly recent = [new Set<string>(), new Set<string>()];
  private readonly seen = new WeakSet<Message>();

  constructor(readonly places: Places) {
    this.common = new Set(['true', 'false', 'null', ...places.flat().map((key) => key.toLowerCase())]);
    this.real = this.newTraces();
    const names = places.flatMap((place) => place.findLast((key) => !/^(\*|\d*)$/.test(key)) ?? []);
    const name = `(?:${names.map((each) => each.replace(/[^\w]/g, '\\$&')).join('|')})`;
    const ways = [
      String.raw`(?<quote>\\{0,15}["'])${name}\k<quote>\s*:\s*(?:\k<quote>(?<text>(?:\\.|[^\\\n])*?)(?:\k<quote>|\\?$)|(?<bare>-?[\d.]+|[[{].*?(?:[\]}]|$)))`,
      `<${name}(?: [^<>]*)?>(?<element>[^<]*)`,
      String.raw`\b${name}="(?<attribute>[^"\n]*)`,
    ];
    if (names.length > 0) this.afterName = new RegExp(ways.join('|'), 'dgm');
  }

  newTraces(): Traces {
    return new Traces(this.common);
  }

  /** Records a message from a file, a step or a generator. One that a law derived from those holds no new values. */
  noteGiven(message: Message, isOriginal = message.origin !== undefined): void {
    if (this.seen.has(message)) return;
    this.seen.add(message);
    const { value, bytes, generated } = message;
    if (value === undefined) {
      const text = bytes.toString();
      for (const [start, end] of generated ? [] : this.namedIn(text)) this.noteNew(text.slice(start, end));
    } else if (generated) for (const text of leavesIn(value, this.places)) this.madeUp.add(text);
    else if (isOriginal) for (const text of leavesIn(value, this.places)) this.real.add(text);
  }

  /** For a stream with too many values to keep. Only recent ones are held, and they count only once `keepRecent` is called. */
  notePassing({ value }: Message): void {
    for (const text of leavesIn(value, this.places)) this.recent[1]?.add(text);
    if ((this.recent[1]?.size ?? 0) >= MOST_RECENT)
      this.recent.splice(0, 2, this.recent[1] as Set<string>, new Set());
  }

  keepRecent(): void {
    for (const texts of this.recent) for (const text of texts) this.real.add(text);
  }

  /** A part of a made-up value counts too, since shrinking cuts values short. */
  isMadeUp(text: string): boolean {
    if (this.madeUp.has(text)) return !this.real.has(text);
    return [...this.madeUp].some((each) => each.includes(text)) && !this.real.holds(text);
  }

  /** A stage may bring in personal data of its own, as from a database. */
  noteWritten({ value }: Message, mayWrite: (path: Path) => boolean): void {
    for (const [path, part] of valuesIn(value, this.places))
      if (mayWrite(path)) for (const text of leavesIn(part, [[]])) this.noteNew(text);
  }

  /** In text that does not parse, the stretches that follow the name of a redacted field. */
  namedIn(text: string): [start: number, end: number][] {
    return (this.afterName ? [...text.matchAll(this.afterName)] : []).map(({ indices }) => {
      const { text: quoted, bare, element, attribute } = indices?.groups ?? {};
      return (quoted ?? bare ?? element ?? attribute) as [number, number];
    });
  }

  private noteNew(text: string): void {
    if (!this.madeUp.has(text)) this.real.add(text);
  }
}

/** Each string, number and boolean in the places, as text. */
export function leavesIn(value: Json | undefined, places: Places): string[] {
  return valuesIn(value, places)
    .flatMap(([, part]) => [...walk(part)])
    .flatMap(([, leaf]) =>
      typeof leaf === 'string'
        ? [leaf]
        : isNumber(leaf) || typeof leaf === 'boolean'
          ? [stringifyJson(leaf)]
          : [],
    );
}
