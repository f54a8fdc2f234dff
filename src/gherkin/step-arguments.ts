import { dirname } from 'node:path';
import { lineAt } from '../contract/files/read.ts';
import { SetupError } from '../contract/files/setup-error.ts';
import { respelt } from '../contract/ports/as-evolved.ts';
import { onlyBranchBesidesNull } from '../contract/schema/native/native.ts';
import type { SchemaNode } from '../contract/schema/node.ts';
import { accepts } from '../contract/schema/validator.ts';
import { documentsOf, findFiles, messageFromDocument, readTraffic } from '../contract/traffic.ts';
import { MAX_DEPTH } from '../core/json/limits.ts';
import { JsonSyntaxError, parseJsonDocuments, tryParseJson } from '../core/json/parse.ts';
import { formatPointer, type Path, parsePointer, withValueAt } from '../core/json/pointer.ts';
import { isObject, type Json, member, setMember } from '../core/json/value.ts';
import { type JsonMessage, messageFromValue } from '../core/message.ts';
import { personalDataIn } from '../core/redact/personal-data.ts';
import type { Codec } from '../io/formats/codec.ts';
import { completed } from '../io/formats/wire-form.ts';
import type { Expected } from '../judge/checks/expectations/matching.ts';
import type { Scenario } from './scenario.ts';

/** A step's doc string or table, if it has one. */
export type Argument = string | { raw(): string[][] } | undefined;

type End = 'input' | 'output';

/** The JSON values of a doc string, or a message for each row of a table. `schema` settles whether 42 is text. */
export function messagesIn(
  scenario: Scenario,
  argument: Argument,
  schema: SchemaNode,
  codec?: Codec,
): JsonMessage[] {
  const messages =
    typeof argument === 'object'
      ? tableValues(scenario, argument.raw(), schema).map((value) => messageFromValue(value))
      : parseDocString(scenario, argument ?? '', codec);
  if (messages.length > 0) return messages.map((message) => completed(codec, message));
  return scenario.refuse(
    'this step needs one or more messages',
    'Put a doc string of JSON, or a table with a header row, under it.',
  );
}

/** Messages for one end of the subject, which a doc string may give in the format of that end. */
export function messagesFor(scenario: Scenario, end: End, argument: Argument): JsonMessage[] {
  const { contract } = scenario;
  return noteForRedaction(scenario, messagesIn(scenario, argument, contract[end], contract.codecs?.[end]));
}

export function valueIn(scenario: Scenario, argument: Argument, schema: SchemaNode = true): Json {
  const [only, ...others] = messagesIn(scenario, argument, schema);
  return others.length === 0
    ? (only as JsonMessage).value
    : scenario.refuse('this step takes one JSON value', 'Remove the others.');
}

export function textIn(scenario: Scenario, argument: Argument): string {
  return typeof argument === 'string'
    ? argument
    : scenario.refuse('this step needs a doc string', 'Put the text under it, between lines of """.');
}

export function requireText(scenario: Scenario, text: string): void {
  if (text.trim() === '')
    scenario.refuse('any text mentions an empty one', 'Put the words to look for between the quotes.');
}

/** Files are looked for beside the feature, then in the project's folder, then in the current one. */
export function filesNamed(scenario: Scenario, pattern: string): string[] {
  const { text, project } = scenario;
  return findFiles(pattern, [dirname(text.file), project.root, process.cwd()], text.location);
}

export function messagesInFiles(scenario: Scenario, pattern: string, end: End): JsonMessage[] {
  const { contract } = scenario;
  const messages = filesNamed(scenario, pattern).flatMap((file) =>
    readTraffic(file, contract[end], contract.codecs?.[end]),
  );
  return messages.length > 0
    ? noteForRedaction(scenario, messages)
    : scenario.refuse(`"${pattern}" holds no message`, 'Record some, one on each line.');
}

/** Registers messages with the redactor, since a report may quote even those that are never sent. */
export function noteForRedaction<T extends JsonMessage>({ contract }: Scenario, messages: T[]): T[] {
  const personal = personalDataIn(contract.redact);
  for (const message of messages) personal?.noteGiven(message, true);
  return messages;
}

/** `\n`, `\r`, `\t`, `\\` and `\xff` stand for bytes, and all else for its UTF-8. */
export function unescapeBytes(text: string): Buffer {
  const named: Record<string, string> = { n: '\n', r: '\r', t: '\t', '\\': '\\' };
  const bytes = Buffer.from(text)
    .toString('latin1')
    .replace(/\\(?:x([\da-fA-F]{2})|([nrt\\]))/g, (_, hex?: string, name = '') =>
      hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (named[name] as string),
    );
  return Buffer.from(bytes, 'latin1');
}

function parseDocString(scenario: Scenario, text: string, codec?: Codec): JsonMessage[] {
  const { file, line = 0 } = scenario.text.location;
  if (codec?.format.documents && (codec.format.opening?.test(text) ?? true))
    return documentsOf(text, codec, { file, line: line + 2 });
  try {
    return parseJsonDocuments(text).map((document) => messageFromDocument(document));
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    const remedy = 'Fix it. To send what is not JSON on purpose, use "upstream sends the raw lines:".';
    throw new SetupError(`the doc string is not JSON: ${error.message}`, remedy, {
      file,
      line: line + 1 + lineAt(text, error.offset),
    });
  }
}

/** Each row of a table, as its cells under the names of their columns. */
export function rowsIn(scenario: Scenario, argument: Argument): [column: string, cell: string][][] {
  const [header = [], ...rows] = typeof argument === 'object' ? argument.raw() : [];
  if (rows.length === 0)
    scenario.refuse('this step needs a table', 'Put a header row and one or more rows under it.');
  pathsIn(scenario, header);
  return rows.map((row) => row.map((cell, column) => [header[column] as string, cell]));
}

export function columnPath(name: string): Path {
  return name.startsWith('/') ? parsePointer(name) : [name];
}

function pathsIn(scenario: Scenario, header: string[]): Path[] {
  const paths = header.map(columnPath);
  if (paths.some((path) => path.length > MAX_DEPTH))
    scenario.refuse(`a column is nested deeper than the limit of ${MAX_DEPTH}`, 'Shorten its pointer.');
  const repeated = header.find(
    (name, column) =>
      name === '' ||
      paths.findIndex((path) => formatPointer(path) === formatPointer(paths[column] as Path)) < column,
  );
  if (repeated !== undefined)
    scenario.refuse(
      `the table has a column "${repeated}" that is unnamed or repeated`,
      'Head each column with a field name or a pointer of its own.',
    );
  return paths;
}

function tableValues(scenario: Scenario, [header = [], ...rows]: string[][], schema: SchemaNode): Json[] {
  const paths = pathsIn(scenario, header);
  return rows.map((row) => {
    const message: Json = {};
    for (const [column, cell] of row.entries()) {
      const path = paths[column] as Path;
      if (cell !== '' && !put(message, path, cellValue(cell, path, schema))) {
        scenario.refuse(
          `the column "${header[column]}" does not fit with those before it`,
          'Give the items of an array in order from 0, give a value before its parts, and do not go inside a value that is not an object.',
        );
      }
    }
    return message;
  });
}

/** The rows of a table that names only some fields, so a column may point at any item of an array. */
export function partialRowsIn(
  scenario: Scenario,
  argument: Argument,
  schema: SchemaNode,
): (JsonMessage & Expected)[] {
  return rowsIn(scenario, argument).map((cells) => {
    const fields = cells
      .filter(([, cell]) => cell !== '')
      .map(([column, cell]): [Path, Json] => [
        columnPath(column),
        respelt(cellValue(cell, columnPath(column), schema), schema, columnPath(column)),
      ]);
    const value = fields.reduce<Json>((message, [path, cell]) => withValueAt(message, path, cell), {});
    return { ...messageFromValue(value), fields };
  });
}

export function cellValue(cell: string, path: Path, schema: SchemaNode): Json {
  const value = tryParseJson(cell);
  if (value === undefined) return cell;
  const declared = declarationsAt(schema, path);
  const isText =
    typeof value !== 'string' &&
    !declared.every((node) => accepts(node, value)) &&
    declared.every((node) => accepts(node, cell));
  return isText ? cell : value;
}

/** The schemas that always apply at a path, whichever `anyOf` or `oneOf` branch matches. */
export function declarationsAt(node: SchemaNode | undefined, path: Path): SchemaNode[] {
  const [key, ...rest] = path;
  if (key === undefined) return node === undefined ? [] : [node];
  if (typeof node !== 'object') return [];
  const child =
    node.properties && Object.hasOwn(node.properties, key)
      ? node.properties[key]
      : (node.prefixItems?.[Number(key)] ?? node.items ?? node.additionalProperties);
  return [
    ...[node.$ref?.target, ...(node.allOf ?? []), onlyBranchBesidesNull(node)].flatMap((each) =>
      declarationsAt(each, path),
    ),
    ...declarationsAt(child, rest),
  ];
}

function put(container: Json, [key = '', ...rest]: Path, value: Json): boolean {
  const earlier = member(container, key);
  // What an earlier column put there is never replaced.
  if (earlier === null || (rest.length === 0 && earlier !== undefined)) return false;
  const child = rest.length === 0 ? value : (earlier ?? (rest[0] === '0' ? [] : {}));
  if (isObject(container)) setMember(container, key, child);
  else if (Array.isArray(container) && /^(0|[1-9]\d*)$/.test(key) && Number(key) <= container.length)
    container[Number(key)] = child;
  else return false;
  return rest.length === 0 || put(child, rest, value);
}
