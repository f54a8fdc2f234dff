// Whether traffic has a message a line, and so can be streamed, judged by its first lines.

import type { SchemaNode } from '../../contract/schema/node.ts';
import { accepts } from '../../contract/schema/validator.ts';
import { LineSplitter } from '../../core/json/lines.ts';
import { JsonSyntaxError, parseJsonDocuments, tryParseJson } from '../../core/json/parse.ts';
import { isObject } from '../../core/json/value.ts';
import type { Codec } from '../../io/formats/codec.ts';
import { decoded } from '../../io/formats/wire-form.ts';

const OPENS = /^\s*[[{]/;

/** Whether the first line alone shows the layout. A line that opens an array, or half an object, does not. */
export function showsLayout(head: Buffer): boolean {
  const [first] = firstLines(head);
  return first !== undefined && (!OPENS.test(first) || isObject(tryParseJson(first)));
}

/** A capture may begin in the middle of a message, but a wrapper or a document on several lines begins with a tag. */
export function isFormattedByLine(head: Buffer, codec: Codec): boolean {
  const [first = head] = new LineSplitter().push(head);
  return !codec.format.opening?.test(first.toString()) || !decoded(codec, first).wire?.problem;
}

export function isLineByLine(head: Buffer, schema: SchemaNode): boolean {
  const [first = '', second, third] = firstLines(head);
  const value = tryParseJson(first);
  if (Array.isArray(value) && second === undefined)
    return accepts(schema, value) && !value.every((item) => accepts(schema, item));
  if (value !== undefined) return true;
  // The first line is either a bad one, or a part of something larger.
  const isFollowedByMessage = first.trim().length > 1 && isObject(tryParseJson(second ?? ''));
  if (isFollowedByMessage && third === undefined) return true;
  if (OPENS.test(first) && isJsonSoFar(head.toString())) return false;
  return isFollowedByMessage || !/^\s*(\[|\{\s*$)/.test(first);
}

function firstLines(head: Buffer): string[] {
  return new LineSplitter().push(head).slice(0, 3).map(String);
}

function isJsonSoFar(text: string): boolean {
  try {
    parseJsonDocuments(text);
    return true;
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    return error.offset === text.length;
  }
}
