import { stringifyJson } from '../../core/json/stringify.ts';
import type { Format } from './format.ts';

export const text: Format = {
  name: 'text',
  about: `
    Each line, without its line end, is a string, so \`input\` is a schema such as \`{ type: string,
    pattern: "^GET " }\`. Spaces are kept, and blank lines are not messages. Output that is not UTF-8 breaks
    \`conforms\`. Doc strings and files have one message on each line.`,
  contentType: 'text/plain; charset=utf-8',
  holdsOnlyStrings: true,
  // Line ends would make several messages of one, and a blank line is none.
  encode(value) {
    const line = (typeof value === 'string' ? value : stringifyJson(value)).replace(/[\n\r\0\p{Cs}]/gu, '');
    return /^[ \t]*$/.test(line) ? '-' : line;
  },
  decode: (bytes) => bytes.toString(),
  documents: (lines) =>
    [...lines.matchAll(/[^\n]+/g)]
      .filter(([line]) => /[^ \t\r]/.test(line))
      .map(({ 0: line, index }) => {
        const value = line.replace(/\r$/, '');
        return { value, spelling: value, offset: index };
      }),
  neverCarries: { nul: 'a line of text cannot hold NUL', 'empty-string': 'a blank line is no message' },
  meaninglessAsInput: {
    crlf: 'in plain text, a CR is part of the line',
    'blank-lines': 'in plain text, it is for the stage to say what a blank line means',
    escapes: 'plain text has no escapes',
  },
};
