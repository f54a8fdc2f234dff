// Most transports carry a header as text, so its schema says whether "3" is a number. AMQP has types of its own.
import { memo } from '../../core/json/memo.ts';
import { tryParseJson } from '../../core/json/parse.ts';
import { type Json, typeOf } from '../../core/json/value.ts';
import type { Envelope } from '../../core/message.ts';
import { type Hint, hintOf } from '../../io/formats/hint.ts';
import { scalarIn } from '../../io/formats/typed-text.ts';
import type { Traits } from '../../io/transports/transport.ts';
import type { Keywords, SchemaNode } from '../schema/node.ts';
import { isSameName } from './envelope.ts';

const NO_HINT = hintOf([true]);
const hintOfKeywords = memo((schema: Keywords) => hintOf([schema]));

export function headerHint(schema: SchemaNode): Hint {
  return typeof schema === 'object' ? hintOfKeywords(schema) : NO_HINT;
}

/** A header's text as the type that its schema asks for. Text that spells no such value stays text. */
export function asDeclared(text: string, hint: Hint): Json {
  if (hint.types.has('string')) return text;
  if (hint.types.has('null') && (text === '' || text === 'null')) return null;
  const parsed = hint.types.has('object') || hint.types.has('array') ? tryParseJson(text) : undefined;
  return parsed !== undefined && hint.types.has(typeOf(parsed)) ? parsed : scalarIn(text, hint);
}

/** A message's headers as the object that their schema describes. `carrier` is the transport that they came by. */
export function headerValues(
  envelope: Envelope | undefined,
  schema: SchemaNode,
  carrier: Pick<Traits, 'typedHeaders' | 'ignoresHeaderCase'> = {},
): Record<string, Json> {
  const { headers = {}, typedHeaders = {}, contentType } = envelope ?? {};
  const hint = headerHint(schema);
  const declaredAs = (name: string): string | undefined => hint.names.find((each) => isSameName(each, name));
  const texts = Object.entries(headers);
  if (contentType !== undefined && declaredAs('content-type')) texts.push(['content-type', contentType]);
  return Object.fromEntries(
    texts.map(([spelt, text]) => {
      const name = (carrier.ignoresHeaderCase && declaredAs(spelt)) || spelt;
      if (!carrier.typedHeaders) return [name, asDeclared(text, hint.member(name))];
      return [name, Object.hasOwn(typedHeaders, spelt) ? (typedHeaders[spelt] as Json) : text];
    }),
  );
}
