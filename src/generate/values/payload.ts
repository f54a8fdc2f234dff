import { gzipSync } from 'node:zlib';
import { ENCODINGS, jsonIn, PLAIN_TEXT, unpack } from '../../contract/schema/content.ts';
import type { Keywords } from '../../contract/schema/node.ts';
import { memo } from '../../core/json/memo.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import { type Json, members } from '../../core/json/value.ts';
import { memberShape, misfit, type Shape, settledBy, shapeOf } from './shape.ts';

/** A value that travels inside a string, under `contentEncoding`, `contentMediaType` and `contentSchema`. */
export interface Payload {
  shape: Shape;
  /** The keyword whose content cannot be made up, such as an image. Only the schema's examples serve then. */
  obstacle?: string;
  encode(value: Json): string;
  /** `undefined` for text that is no such payload. */
  decode(text: string): Json | undefined;
}

const TEXT: Keywords = { type: ['string'] };

export const payloadOf = memo(({ nodes }: Shape): Payload | undefined => {
  const encodingName = nodes
    .map((node) => node.contentEncoding ?? (node.format === 'byte' ? 'base64' : undefined))
    .find(Boolean);
  const media = nodes.map((node) => node.contentMediaType).find(Boolean) ?? '';
  const schemas = nodes.flatMap((node) => node.contentSchema ?? []);
  const isJson = schemas.length > 0 || /[/+]json\b/i.test(media);
  const isGzip = /gzip/i.test(media);
  const isText = /^$|^text\/(?!xml)|octet-stream/i.test(media);
  if (!encodingName && !isJson && isText) return undefined;
  const encoding = ENCODINGS.get(encodingName?.toLowerCase() ?? 'utf8');
  const { encode } = encoding ?? PLAIN_TEXT;
  const isMade = isText || (isGzip ? encodingName : /[/+](json|yaml)\b/i.test(media));
  return {
    shape: isJson ? shapeOf(...schemas) : shapeOf(TEXT),
    obstacle: encoding ? (isMade ? undefined : 'contentMediaType') : 'contentEncoding',
    encode(value) {
      const bytes = Buffer.from(isJson ? stringifyJson(value) : String(value));
      return encode(isGzip ? gzipSync(bytes) : bytes);
    },
    decode(text) {
      const bytes = unpack(encoding ?? PLAIN_TEXT, text, isGzip);
      return isJson ? jsonIn(bytes) : bytes?.toString();
    },
  };
});

/** Whether each payload within a valid value decodes, and fits its schema. The validator does not look. */
export function payloadsFit(unsettled: Shape, value: Json): boolean {
  if (unsettled.nodes.length === 0) return true;
  const shape = settledBy(unsettled, value);
  if (typeof value !== 'string') {
    const isArray = Array.isArray(value);
    return members(value).every(([key, child]) =>
      payloadsFit(memberShape(shape, isArray ? Number(key) : key), child),
    );
  }
  const payload = payloadOf(shape);
  if (!payload || payload.obstacle) return true;
  const inner = payload.decode(value);
  return inner !== undefined && !misfit(payload.shape, inner) && payloadsFit(payload.shape, inner);
}
