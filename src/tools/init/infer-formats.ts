import type { Formats } from '../../contract/ports/codecs.ts';
import type { SchemaNode } from '../../contract/schema/node.ts';
import { trafficIn, unzipped } from '../../contract/traffic.ts';
import { tryParseJson } from '../../core/json/parse.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import { isContainer, type Json, type JsonObject, member, members } from '../../core/json/value.ts';
import { type JsonMessage, messageFromValue } from '../../core/message.ts';
import { messagesOf } from '../../core/script/history.ts';
import { type FormatChoice, formatNamed, JSON_FORMAT } from '../../io/formats/catalogue.ts';
import { codecOf } from '../../io/formats/codec.ts';
import type { ContractDraft } from './draft.ts';
import { sessionFor } from './session-for.ts';

const TEXT: FormatChoice = { name: 'text' };
const SEPARATORS = { ',': undefined, '\t': 'tab', ';': 'semicolon', '|': 'pipe' };
/** "007" and "1e3" are more likely codes than numbers. */
const CELL_TYPES = { number: /^-?(0|[1-9]\d*)(\.\d+)?$/, boolean: /^(true|false)$/i };

/** Goes by the file's name, and failing that by its first line. */
export function formatOfTraffic(bytes: Buffer, file: string): FormatChoice {
  const extension = /\.(\w+)(\.gz)?$/.exec(file.toLowerCase())?.[1] ?? '';
  // An XML file is read into values by its name, and the stage gets XML only if its format says so.
  if (['json', 'ndjson', 'jsonl', 'xml'].includes(extension)) return JSON_FORMAT;
  const [line = ''] = unzipped(bytes, file).toString('utf8', 0, 65_536).trim().split('\n');
  if (['csv', 'tsv'].includes(extension)) return csvWith(line) ?? { name: 'csv' };
  return looksLikeJson(line) ? JSON_FORMAT : TEXT;
}

/** Broken JSON counts, so that it is reported as broken and not taken for text. */
function looksLikeJson(line: string): boolean {
  return /^\s*(\{|\[\s*([{"]|$))/.test(line) || tryParseJson(line) !== undefined;
}

function csvWith(header: string): FormatChoice | undefined {
  const found = Object.entries(SEPARATORS).find(([separator]) => header.includes(separator));
  return found && { name: 'csv', argument: found[1] };
}

/** Reads the traffic as values. A column of CSV is given the type that all its cells have. */
export function readRecorded(bytes: Buffer, file: string, format: FormatChoice): JsonMessage[] {
  const read = (schema: SchemaNode): JsonMessage[] =>
    trafficIn(bytes, file, false, codecOf(format, [schema]));
  const untyped = read(true);
  if (format.name === 'json') return untyped;
  const typed = formatNamed(format.name)?.header ? read(columnTypes(untyped) as SchemaNode) : untyped;
  return typed.map(({ value, origin }) => messageFromValue(value, origin));
}

/** A schema that gives a type to each column whose cells are all numbers, or all booleans. */
export function columnTypes(rows: { value: Json | undefined }[]): JsonObject {
  const columns = new Set(rows.flatMap(({ value }) => members(value).map(([key]) => key)));
  const properties = [...columns].map((column) => {
    const cells = rows.flatMap(({ value }) => member(value, column) ?? []);
    const texts = cells.map((cell) => (typeof cell === 'string' ? cell : stringifyJson(cell)));
    const [type = 'string'] =
      Object.entries(CELL_TYPES).find(([, form]) => texts.every((text) => form.test(text))) ?? [];
    return [column, { type: [type] }];
  });
  return { properties: Object.fromEntries(properties) };
}

/** Reads a command's output as text, to see which format it is in. A header is a first line that no message changes. */
export async function inferFormats(
  draft: ContractDraft,
  command: string,
  input: FormatChoice,
): Promise<Formats> {
  const formats = { input, output: TEXT, errors: JSON_FORMAT };
  const session = sessionFor({ ...draft, implementation: { command, formats }, preamble: [], clauses: {} });
  const linesFor = async (messages: JsonMessage[]): Promise<string[]> =>
    messagesOf(await session.run([...draft.preamble, ...messages]), 'received').map(({ value }) =>
      String(value),
    );
  const lines = await linesFor(draft.examples);
  const [first = ''] = lines;
  const isJson =
    lines.every(looksLikeJson) ||
    /^[{[]$/.test(first) ||
    lines.some((line) => isContainer(tryParseJson(line)));
  if (isJson) return { ...formats, output: JSON_FORMAT };
  const csv = lines.lastIndexOf(first) === 0 && (csvWith(first) ?? (input.name === 'csv' && input));
  const hasHeader = csv && (await linesFor(draft.examples.toReversed()))[0] === first && lines.length > 1;
  return { ...formats, output: hasHeader ? csv : TEXT };
}
