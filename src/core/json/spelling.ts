// What the text of a message shows, beyond its value.
import { isIntegerLiteral, toDouble } from './number.ts';
import { parseJsonAsSpelt } from './parse.ts';
import { type Path, walk } from './pointer.ts';
import { ExactNumber, type Json } from './value.ts';

/** A whole number that is written with a fraction or an exponent, such as `1071.0` or `1e3`. */
export interface WholeFloat {
  path: Path;
  literal: string;
}

const WHOLE_FLOAT = /\d(?:\.0+|[eE][+-]?\d+)\s*(?:[,\]}]|$)/;
// UTF-8 cannot hold a lone surrogate, so in JSON it is always an escape. In a nested payload, it has more backslashes.
const LONE_SURROGATE_ESCAPE =
  /\\ud[89ab]\w\w(?!\\+ud[c-f])|ud[c-f]\w\w(?<=\\ud...)(?<!\\ud[89ab]\w\w\\+ud...)/i;
const LONE_SURROGATE = /\p{Surrogate}/u;

/** A quick test on JSON text. False is certain: it holds neither a whole float nor a lone surrogate. */
export function mayBeMisspelt(json: Buffer): boolean {
  const text = json.toString('latin1');
  return WHOLE_FLOAT.test(text) || text.includes('\\ud') || text.includes('\\uD');
}

/** `json` must be valid. */
export function wholeFloatsIn(json: Buffer): WholeFloat[] {
  if (!WHOLE_FLOAT.test(json.toString('latin1'))) return [];
  return [...walk(parseJsonAsSpelt(json.toString()))].flatMap(([path, part]) =>
    part instanceof ExactNumber && !isIntegerLiteral(part) && Number.isInteger(toDouble(part))
      ? [{ path, literal: part.literal }]
      : [],
  );
}

/** Whether JSON text holds half of a surrogate pair, if only inside a string that is itself JSON. */
export function spellsLoneSurrogate(json: Buffer): boolean {
  return LONE_SURROGATE_ESCAPE.test(json.toString('latin1'));
}

/** The paths of the strings and keys that hold half of a surrogate pair. */
export function loneSurrogatesIn(value: Json): Path[] {
  return [...walk(value)]
    .filter(([path, part]) =>
      [path.at(-1), part].some((text) => typeof text === 'string' && LONE_SURROGATE.test(text)),
    )
    .map(([path]) => path);
}
