import type * as Cel from '@bufbuild/cel';
import type { Json } from '../../core/json/value.ts';
import { contentOf, ENCODINGS, type Encoding, jsonIn, unpack } from '../schema/content.ts';
import { toCel } from './cel-values.ts';

/** The library counts positions in UTF-16 units, which cuts an emoji in half. CEL counts characters. */
export function positionFunctions({ celMethod, CelScalar }: typeof Cel): Cel.CelFunc[] {
  const { STRING, INT } = CelScalar;
  function substring(this: string, start: bigint, end?: bigint): string {
    const characters = [...this];
    const stop = end ?? characters.length;
    if (start < 0n || start > stop || stop > characters.length)
      throw new Error(`a text of ${characters.length} characters has no part from ${start} to ${stop}`);
    return characters.slice(Number(start), Number(stop)).join('');
  }
  return [
    celMethod('substring', STRING, [INT], STRING, substring),
    celMethod('substring', STRING, [INT, INT], STRING, substring),
    celMethod('charAt', STRING, [INT], STRING, function (index) {
      const [character = ''] = substring.call(this, index);
      return character;
    }),
    ...(['indexOf', 'lastIndexOf'] as const).flatMap((name) => {
      function search(this: string, part: string, from?: bigint): bigint {
        const at = this[name](part, from === undefined ? undefined : substring.call(this, 0n, from).length);
        return BigInt(at < 0 ? at : [...this.slice(0, at)].length);
      }
      return [
        celMethod(name, STRING, [STRING], INT, search),
        celMethod(name, STRING, [STRING, INT], INT, search),
      ];
    }),
  ];
}

export function payloadFunctions({ celFunc, CelScalar }: typeof Cel): Cel.CelFunc[] {
  const { STRING, BYTES, DYN } = CelScalar;
  const base64 = ENCODINGS.get('base64') as Encoding;
  const refuse = (problem: string): never => {
    throw new Error(problem);
  };
  const found = (value: Json | undefined): Cel.CelInput =>
    value === undefined ? refuse('json() was given something that holds no JSON') : toCel(value);
  return [
    celFunc('json', [STRING], DYN, (text) => found(contentOf({}, text))),
    celFunc('json', [BYTES], DYN, (bytes) => found(jsonIn(Buffer.from(bytes)))),
    celFunc(
      'base64.decode',
      [STRING],
      BYTES,
      (text) => unpack(base64, text, false) ?? refuse('a text is not base64'),
    ),
    celFunc('base64.encode', [BYTES], STRING, (bytes) => base64.encode(Buffer.from(bytes))),
  ];
}
