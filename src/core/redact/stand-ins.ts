import { type Letter, speltLike } from './letters.ts';

/**
 * Digits, and then letters by their length in UTF-8, which a stand-in keeps. All ones make a valid date, time and
 * IP address.
 */
const ALPHABETS = ['123456789', 'xyzwvutsr', 'éèêëáàâäå', '字文名言語句詞号記', '😀😁😂😃😄😅😆😇😈'].map(
  (each) => [...each],
);
const HEX = [...'abcdefabc'];
const UUID = /^[\da-f]{32}$/i;
const DATE_TIME = /^\d{8}T\d{4,}Z?$/;

/**
 * Made-up values with the length and the punctuation of real ones. They are numbered as they come, and not worked
 * out from the values, so equal values stay equal, different ones stay different, and none can be worked back.
 */
export class StandIns {
  private readonly numbers = new Map<string, number>();
  private readonly counts = new Map<string, number>();

  /** The text with each stretch of marked letters replaced. */
  put(text: string, letters: Letter[], marks: Uint8Array): string {
    let [result, done] = ['', 0];
    for (let start = marks.indexOf(1); start >= 0; ) {
      const gap = marks.indexOf(0, start);
      const stretch = letters.slice(start, gap < 0 ? undefined : gap);
      const characters = this.standInFor(stretch.map(({ character }) => character));
      for (const [index, { start: from, end }] of stretch.entries()) {
        result += text.slice(done, from) + speltLike(text.slice(from, end), characters[index] as string);
        done = end;
      }
      start = gap < 0 ? -1 : marks.indexOf(1, gap);
    }
    return result + text.slice(done);
  }

  private standInFor(characters: string[]): string[] {
    const real = characters.join('');
    const [isUuid, isDateTime] = [UUID.test(real), DATE_TIME.test(real)];
    const spelt = (number: number): string[] => {
      let left = number;
      const standIn = [...characters];
      for (let at = characters.length - 1; at >= 0; at--) {
        const character = characters[at] as string;
        const isDigit = /\d/.test(character);
        if (isDigit ? at === 0 && character === '0' && real !== '0' : isDateTime) continue;
        const alphabet = isUuid && !isDigit ? HEX : ALPHABETS[isDigit ? 0 : Buffer.byteLength(character)];
        const letter = alphabet?.[left % HEX.length] as string;
        standIn[at] = character === character.toLowerCase() ? letter : letter.toUpperCase();
        left = Math.floor(left / HEX.length);
      }
      return standIn;
    };
    const [value, shape] = [real.toLowerCase(), spelt(0).join('').toLowerCase()];
    if (!this.numbers.has(value)) {
      const count = this.counts.get(shape) ?? 0;
      this.numbers.set(value, count);
      this.counts.set(shape, count + 1);
    }
    return spelt(this.numbers.get(value) as number);
  }
}
