import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { locatingSyntaxErrors } from '../files/data-file.ts';
import { decodeText, readBytes } from '../files/read.ts';
import { displayPath, type Location, SetupError } from '../files/setup-error.ts';
import { type JsonMessage, messageFromBytes } from '../json/message.ts';
import {
  type JsonDocument,
  JsonSyntaxError,
  parseJsonDocuments,
  parseJsonElements,
  tryParseJson,
} from '../json/parse.ts';
import type { SchemaNode } from '../schema/node.ts';
import { accepts } from '../schema/validator.ts';

/** The files that a name or a glob stands for, in the first folder that has any. */
export function findFiles(pattern: string, folders: string[], namedAt?: Location): string[] {
  for (const cwd of folders) {
    const plain = resolve(cwd, pattern);
    const files = existsSync(plain) ? [plain] : globSync(pattern, { cwd, absolute: true }).sort();
    if (files.length > 0) return files;
  }
  const remedy = `The path is relative to ${[...new Set(folders.map(displayPath))].join(' or ')}.`;
  throw new SetupError(`no file matches "${pattern}"`, remedy, namedAt);
}

/** Recorded messages: NDJSON, a JSON array, or documents laid out in any way. Each keeps its own spelling. */
export function readTraffic(file: string, schema: SchemaNode): JsonMessage[] {
  return parseTrafficText(readBytes(file), file, schema);
}

export function parseTrafficText(bytes: Buffer, file: string, schema: SchemaNode): JsonMessage[] {
  const text = decodeText(bytes, file);
  let documents = locatingSyntaxErrors(text, file, parseTraffic);
  const [only] = documents;
  if (documents.length === 1 && Array.isArray(only?.value)) {
    const isOneMessage = accepts(schema, only.value) && !only.value.every((item) => accepts(schema, item));
    if (!isOneMessage) documents = parseJsonElements(text);
  }
  const name = displayPath(file);
  let [line, counted] = [1, 0];
  return documents.map((document) => {
    line += text.slice(counted, document.offset).split('\n').length - 1;
    counted = document.offset;
    return messageFromDocument(document, `${name}:${line}`);
  });
}

/** A line that was cut short only becomes an error on a later line, so in NDJSON each line answers for itself. */
function parseTraffic(text: string): JsonDocument[] {
  try {
    return parseJsonDocuments(text);
  } catch (error) {
    const lines = [...text.matchAll(/[^\n]+/g)].filter(([line]) => line.trim() !== '');
    const isWhole = (line: RegExpExecArray | undefined): boolean =>
      tryParseJson(line?.[0] ?? '') !== undefined;
    const bad = isWhole(lines[0]) || isWhole(lines.at(-1)) ? lines.find((line) => !isWhole(line)) : undefined;
    throw bad ? new JsonSyntaxError(messageFromBytes(Buffer.from(bad[0])).problem ?? '', bad.index) : error;
  }
}

export function messageFromDocument({ compact, value }: JsonDocument, origin?: string): JsonMessage {
  return { bytes: Buffer.from(compact), value, origin };
}
