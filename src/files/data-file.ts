import { isMap, isNode, isScalar, isSeq, parseDocument, visit } from 'yaml';
import { numberFrom } from '../json/number.ts';
import { JsonSyntaxError, parseJson, tryParseJson } from '../json/parse.ts';
import type { Path } from '../json/pointer.ts';
import type { Json } from '../json/value.ts';
import { lineAt, readText } from './read.ts';
import { type Location, SetupError } from './setup-error.ts';

/** A JSON or YAML file that can say on which line each of its values stands. */
export interface DataFile {
  file: string;
  value: Json;
  locate(path: Path): Location;
}

const YAML_OPTIONS = { intAsBigInt: true, stringKeys: true, merge: true, prettyErrors: false };
const MAX_ALIASES = 10_000;

export function readDataFile(file: string, namedAt?: Location): DataFile {
  const text = readText(file, namedAt);
  const value = /\.json$/i.test(file) ? fromJson(text, file) : fromYaml(text, file);
  return { file, value, locate: (path) => ({ file, line: lineAt(text, offsetOf(text, path)) }) };
}

/** Runs a JSON parser over a file's text, and turns its complaint into one with a file and line. */
export function locatingSyntaxErrors<T>(text: string, file: string, parse: (text: string) => T): T {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    const remedy = 'Mend the JSON: it takes double quotes, no comments and no trailing commas.';
    throw new SetupError(`not JSON: ${error.message}`, remedy, { file, line: lineAt(text, error.offset) });
  }
}

function fromJson(text: string, file: string): Json {
  return locatingSyntaxErrors(text, file, parseJson);
}

function fromYaml(text: string, file: string): Json {
  const document = parseDocument(text, YAML_OPTIONS);
  const refuse = (problem: string, offset = 0): never => {
    const remedy =
      'Mend the YAML: indent with spaces, and quote text that holds ": " or starts with a symbol.';
    throw new SetupError(`not valid YAML: ${problem}`, remedy, { file, line: lineAt(text, offset) });
  };
  const [error] = document.errors;
  if (error) refuse(error.message, error.pos[0]);
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'bigint') node.value = numberFrom(String(node.value));
      else if (typeof node.value !== 'number') return;
      else if (Number.isFinite(node.value)) node.value = tryParseJson(node.source ?? '') ?? node.value;
      else refuse(`${node.source} is not a JSON number`, node.range?.[0]);
    },
    Alias(_, node, ancestors) {
      const target = node.resolve(document);
      if (!target) refuse(`*${node.source} has no anchor`, node.range?.[0]);
      else if (ancestors.includes(target)) refuse(`*${node.source} holds itself`, node.range?.[0]);
    },
  });
  try {
    return document.toJS({ maxAliasCount: MAX_ALIASES }) as Json;
  } catch (cause) {
    return refuse((cause as Error).message);
  }
}

/** JSON is YAML, so one parser finds positions in both. A missing member stands where its parent does. */
function offsetOf(text: string, path: Path): number {
  let node: unknown = parseDocument(text, { ...YAML_OPTIONS, uniqueKeys: false }).contents;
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
