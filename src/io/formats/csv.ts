import { CsvError, parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { memo } from '../../core/json/memo.ts';
import {
  isContainer,
  isObject,
  type Json,
  type JsonObject,
  member,
  setMember,
} from '../../core/json/value.ts';
import type { Format, SchemaContext } from './format.ts';
import { FormatError } from './format-error.ts';
import type { Hint } from './hint.ts';
import { scalarIn, scalarText } from './typed-text.ts';

/** Each separator, by the argument that names it. */
const SEPARATORS = new Map([
  ['comma', ','],
  ['semicolon', ';'],
  ['tab', '\t'],
  ['pipe', '|'],
]);
const FLAT = 'a row of CSV has no nested values';
const FIXED_COLUMNS =
  'a stream of CSV has one header, so only the columns of the contract and its examples are sent';
const UNTYPED = 'in CSV it is text unless the schema gives its type';
const QUOTING_PROBLEMS: Partial<Record<string, string>> = {
  CSV_QUOTE_NOT_CLOSED: 'a quoted cell is never closed',
  INVALID_OPENING_QUOTE: 'a cell holds a quote, and is not itself quoted',
  CSV_INVALID_CLOSING_QUOTE: 'a quote inside a quoted cell is not doubled',
};

interface Columns {
  names: string[];
  separator: string;
}

/** Its argument names the separator. A message is one row, as an object with a key for each column. */
export const csv: Format = {
  name: 'csv',
  title: 'CSV',
  about: `
    A message is one row, as an object with a key for each column. Cells are quoted as in RFC 4180. For
    other separators, write \`csv:semicolon\`, \`csv:tab\` or \`csv:pipe\`.

    The header that is sent has the columns of the contract's \`examples\`, and then the other fields of
    \`input\`. Output is read by its own header. On a broker or HTTP, each body is a header and one row; a
    reply may have more rows.

    - A cell is a number or a boolean (\`true\`, \`TRUE\`, \`1\`) only where the schema says so. Otherwise
      it is a string, with its spaces.
    - An empty cell is \`null\` if the schema allows it, \`""\` if the field is required, and otherwise
      absent.
    - A stage that turns CSV into JSON may write \`7\` or \`"7"\`, as \`output\` allows. Turning the text
      \`007\` into \`7\` is damage.
    - An output row with a stray quote, or the wrong number of cells, breaks \`conforms\`.
    - Nested values, NUL and fields outside the header cannot be sent.
    - Doc strings are JSON. A file named \`.csv\` or \`.tsv\` serves as examples or traffic for a JSON stage
      too, with any of the four separators.`,
  contentType: 'text/csv; charset=utf-8',
  framing: 'rows',
  parseArgument(word) {
    if (word === undefined || SEPARATORS.has(word)) return word;
    throw new FormatError(`the separator of CSV must be one of ${[...SEPARATORS.keys()].join(', ')}`);
  },
  header: ({ fields, argument }) => rowOf(fields, separatorOf(argument)),
  encode,
  decode,
  asField: (value, key, { hint }) =>
    isContainer(value) ? value : cellValue(scalarText(value) ?? '', key, hint),
  unwritable: /[\0\p{Cs}]/u,
  malformed: ['not csv', `${'too,many;cells\tin|'.repeat(300)}one row`],
  neverCarries: {
    'unknown-fields': FIXED_COLUMNS,
    'index-keys': FIXED_COLUMNS,
    'proto-key': FIXED_COLUMNS,
    'mixed-case-keys': FIXED_COLUMNS,
    'reserved-keys': FIXED_COLUMNS,
    'dotted-keys': FIXED_COLUMNS,
    'empty-object': FLAT,
    'empty-array': FLAT,
    'unsorted-array': FLAT,
    'deep-nesting': FLAT,
    nul: 'CSV cannot hold NUL',
  },
  needsSchemaFor: {
    int64: UNTYPED,
    float17: UNTYPED,
    false: UNTYPED,
    zero: UNTYPED,
    null: 'an empty cell is null only where the schema allows null',
    'empty-string': 'an empty cell is "" only where the schema requires a string',
  },
  meaninglessAsInput: { 'blank-lines': 'in CSV, a blank line may be read as a row' },
  usualCause: (_, problem) =>
    /quote|cells, and/.test(problem)
      ? 'Rows are split or joined by hand, so a separator, quote or line break in a cell is not quoted. Or a log line is written to the output.'
      : undefined,
};

function separatorOf(argument = 'comma'): string {
  return SEPARATORS.get(argument) as string;
}

/** Leaves out what has no column, and what no cell can hold. */
function encode(value: Json, { fields, argument, isOrnate }: SchemaContext): string {
  if (!isObject(value)) throw new FormatError('a row is an object');
  const cells = fields.map((key) => scalarText(member(value, key))?.replaceAll('\0', '') ?? '');
  // Some readers take any quoted cell for text, so the hazard `escapes` quotes no number.
  const row = rowOf(cells, separatorOf(argument), isOrnate ? /^\p{L}+ /u : undefined);
  if (row.trim() === '') throw new FormatError('a blank line is no row');
  return row;
}

function rowOf(cells: readonly string[], delimiter: string, alsoQuoted?: RegExp): string {
  const quoted = [/[\r\n]/, ...(alsoQuoted ? [alsoQuoted] : [])];
  return stringify([cells], { delimiter, eof: false, quoted_match: quoted });
}

function decode(row: Buffer, context: SchemaContext): Json {
  const { names, separator } = columnsOf(context);
  const cells = cellsIn(row.toString(), separator);
  if (cells.length !== names.length)
    throw new FormatError(
      `the row has ${cells.length} cells, and the header has ${names.length}${names.length === 1 ? ` ("${names[0]}")` : ''}`,
    );
  const message: JsonObject = {};
  for (const [index, name] of names.entries()) {
    const value = cellValue(cells[index] as string, name, context.hint);
    if (value !== undefined) setMember(message, name, value);
  }
  return message;
}

function cellValue(cell: string, column: string, row: Hint): Json | undefined {
  const hint = row.member(column);
  if (cell === '') return hint.types.has('null') ? null : row.requires(column) ? '' : undefined;
  // Spreadsheets write TRUE, and Python writes True.
  const isTruth = hint.types.has('boolean') && !hint.types.has('string') && /^(true|false)$/i.test(cell);
  return scalarIn(isTruth ? cell.toLowerCase() : cell, hint);
}

/** Row after row has the same header, so each is parsed once. */
const columnsOf = memo(({ header, argument, isFile }: SchemaContext) =>
  readHeader(String(header), separatorOf(argument), isFile),
);

/** A stage must use the separator of its format. A file may use any, which its header shows. */
function readHeader(header: string, usual: string, isFile = false): Columns {
  const unquoted = header.replace(/"[^"]*"/g, '');
  const other = unquoted.includes(usual)
    ? undefined
    : [...SEPARATORS].find(([, each]) => unquoted.includes(each));
  if (other && !isFile)
    throw new FormatError(`its separator is a ${other[0]} (the format for that is csv:${other[0]})`);
  const separator = other?.[1] ?? usual;
  const names = cellsIn(header.replace(/^\ufeff/, ''), separator);
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated === undefined) return { names, separator };
  throw new FormatError(`the header has two columns ${repeated ? `named "${repeated}"` : 'with no name'}`);
}

function cellsIn(row: string, delimiter: string): string[] {
  // The library takes twenty times as long to set itself up as to read a row.
  if (row && !/["\n]/.test(row)) return row.split(delimiter);
  try {
    return parse(row, { delimiter, record_delimiter: '\n' })[0] ?? [];
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new FormatError(QUOTING_PROBLEMS[error.code] ?? error.message);
  }
}
