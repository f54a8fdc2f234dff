import { isMap, isNode, isScalar, isSeq, parseDocument } from 'yaml';
import { JsonLimitError, JsonSyntaxError, parseJson } from '../../core/json/parse.ts';
import { type Path, valueAt } from '../../core/json/pointer.ts';
import { type Json, members } from '../../core/json/value.ts';
import { lineAt, readText, withoutComments } from './read.ts';
import { repeatedKey } from './repeated-key.ts';
import { type Location, SetupError } from './setup-error.ts';
import { parseYaml, REPEATED_KEY_REMEDY, YAML_OPTIONS } from './yaml.ts';

/** A JSON or YAML file that can say on which line each of its values stands. */
export interface DataFile {
  file: string;
  value: Json;
  locate(path: Path): Location;
  /** The same value with each scalar as a string, exactly as written. */
  spelt?(): Json;
}

export function readDataFile(file: string, namedAt?: Location): DataFile {
  // Avro's own parser takes comments, and many schemas start with a licence.
  const text = /\.avsc$/i.test(file) ? withoutComments(readText(file, namedAt)) : readText(file, namedAt);
  const value = /\.(json|avsc)$/i.test(file) ? fromJson(text, file) : parseYaml(text, file);
  return {
    file,
    value,
    locate: (path) => ({ file, line: lineAt(text, offsetOf(text, path)) }),
    spelt: () => parseDocument(text, { ...YAML_OPTIONS, schema: 'failsafe' }).toJS({ maxAliasCount: -1 }),
  };
}

/** For a setting that is text, however it looks: the version 1.10 is not 1.1, and the code 007 is not 7. */
export function textAt(source: DataFile, path: Path): string | undefined {
  const value = valueAt(source.value, path);
  if (value === undefined || typeof value === 'string') return value;
  return String(valueAt(source.spelt?.() ?? source.value, path));
}

export function textsAt(source: DataFile, path: Path): Record<string, string> {
  const entries = members(valueAt(source.value, path));
  return Object.fromEntries(entries.map(([key]) => [key, textAt(source, [...path, key]) ?? '']));
}

/** A remedy, for a word that YAML 1.1 took for true or false. */
export function booleanRemedy(value: Json | undefined): string | undefined {
  const [word, yes] = (typeof value === 'string' && /^(?:(y|yes|on)|n|no|off)$/i.exec(value)) || [];
  return word && `Write ${yes !== undefined}. In YAML 1.2, "${word}" is text.`;
}

/** Runs a JSON parser over a file's text, and turns its complaint into one with a file and line. */
export function locatingSyntaxErrors<T>(text: string, file: string, parse: (text: string) => T): T {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    if (error instanceof JsonLimitError)
      throw new SetupError(error.message, 'Make it smaller.', { file, line: lineAt(text, error.offset) });
    const remedy = 'Fix the JSON: it takes double quotes, no comments and no trailing commas.';
    throw new SetupError(`not JSON: ${error.message}`, remedy, { file, line: lineAt(text, error.offset) });
  }
}

function fromJson(text: string, file: string): Json {
  const value = locatingSyntaxErrors(text, file, parseJson);
  const repeat = repeatedKey(text);
  if (!repeat) return value;
  throw new SetupError(`the key "${repeat.key}" is given twice`, REPEATED_KEY_REMEDY, {
    file,
    line: lineAt(text, repeat.offset),
  });
}

/** JSON is YAML, so one parser finds positions in both. A missing member stands where its parent does. */
function offsetOf(text: string, path: Path): number {
  let node: unknown = parseDocument(text, YAML_OPTIONS).contents;
  let offset = 0;
  for (const key of path) {
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && item.key.value === key)
      : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const marker = pair?.key ?? node;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
  }
  return offset;
}
