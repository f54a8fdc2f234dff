import { escapeNonAscii } from '../../core/json/stringify.ts';

/** Rewrites compact JSON as other text with the same value. */
export type Spelling = (json: string) => string;

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;
const STRING_OR_MARK = new RegExp(`${STRING.source}|[{}[\\],:]`, 'g');

/** As PHP writes by default: ASCII alone, with `\/`. */
export const escaped: Spelling = (json) => escapeNonAscii(json).replaceAll('/', '\\/');

/** Also escapes the first letter of every key and string, which a stage that searches the raw text then misses. */
export const overEscaped: Spelling = (json) =>
  escaped(json).replace(STRING, (text) =>
    text.replace(/^"(\w)/, (_, letter: string) => `"\\u00${letter.charCodeAt(0).toString(16).toUpperCase()}`),
  );

/** Adds white space between tokens, but not around the line, which no producer does. */
export const spaced: Spelling = (json) =>
  json
    .replace(STRING_OR_MARK, (token) => (token.length > 1 ? token : token === ',' ? ',\t' : ` ${token} `))
    .trim();
