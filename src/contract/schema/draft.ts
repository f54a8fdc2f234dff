import { type Json, member } from '../../core/json/value.ts';

/** A schema that names no draft may use the keywords of any, and none is ignored. */
export type Draft = '4' | '6' | '7' | '2019-09' | '2020-12' | 'any';

const META_SCHEMA =
  /^https?:\/\/json-schema\.org\/(?:draft-0([467])|draft\/(2019-09|2020-12))\/(?:hyper-)?schema#?$/;
const SNOWPLOW = /\/com\.snowplowanalytics\.self-desc\/schema\/jsonschema\//;

export function draftOf(schema: Json, inherited: Draft): Draft {
  const uri = member(schema, '$schema');
  if (typeof uri !== 'string') return asyncApiDraft(schema) ?? inherited;
  if (SNOWPLOW.test(uri)) return '4';
  const match = META_SCHEMA.exec(uri);
  return (match?.[1] ?? match?.[2] ?? 'any') as Draft;
}

/** AsyncAPI's own schemas extend draft 7, and a message or a payload may name another format. */
function asyncApiDraft(value: Json): Draft | undefined {
  const format = member(value, 'schemaFormat');
  if (typeof format !== 'string') return typeof member(value, 'asyncapi') === 'string' ? '7' : undefined;
  if (/openapi.*version=3\.[1-9]/.test(format)) return '2020-12';
  const [, old, recent] = /draft-0([467])|(2019-09|2020-12)/.exec(format) ?? [];
  return (old ?? recent ?? '7') as Draft;
}

export function ignoresRefSiblings(draft: Draft): boolean {
  return draft === '4' || draft === '6' || draft === '7';
}

export function idOf(schema: Json, draft: Draft): string | undefined {
  if (ignoresRefSiblings(draft) && member(schema, '$ref') !== undefined) return undefined;
  const id = member(schema, '$id') ?? (draft === '4' || draft === 'any' ? member(schema, 'id') : undefined);
  return typeof id === 'string' ? id : undefined;
}
