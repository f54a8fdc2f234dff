import { isObject, type Json, type JsonObject, member, members } from '../../core/json/value.ts';
import type { JsonMessage } from '../../core/message.ts';
import { distinct } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { observeAlone } from './observe.ts';

/** Traffic, sorted into the messages that the stage works on and those that steer it. */
export interface SortedTraffic {
  data: JsonMessage[];
  preamble: JsonMessage[];
  /** The first control message of each kind, but for those of the preamble. */
  controls: JsonMessage[];
  /** The field that names a message's kind, and the kinds that are control messages. */
  tag?: { key: string; kinds: string[] };
}

const TAG_NAME = /^[_@]?(type|kind)$/i;
/** As Singer, Airbyte and change streams name them. */
const CONTROL_KIND =
  /^(schema|state|activate_version|log|trace|control|heartbeat|keepalive|checkpoint|watermark)$/i;

/** A control message is named like one, and lacks a field that all the other messages have. */
export function sortTraffic(traffic: JsonMessage[]): SortedTraffic {
  for (const [key] of members(traffic[0]?.value).filter(([name]) => TAG_NAME.test(name))) {
    const kindOf = ({ value }: JsonMessage): string => String(member(value, key));
    const data = traffic.filter((message) => !CONTROL_KIND.test(kindOf(message)));
    const others = traffic.filter((message) => CONTROL_KIND.test(kindOf(message)));
    const isPayload = (name: string): boolean =>
      data.every(({ value }) => member(value, name) !== undefined) &&
      others.every(({ value }) => member(value, name) === undefined);
    if (others.length === 0 || !members(data[0]?.value).some(([name]) => isPayload(name))) continue;
    const kinds = [...new Set(others.map(kindOf))];
    const isSchema = (message: JsonMessage): boolean => kindOf(message).toLowerCase() === 'schema';
    return {
      data,
      preamble: distinct(others.filter(isSchema)),
      controls: kinds.flatMap(
        (kind) => others.find((each) => kindOf(each) === kind && !isSchema(each)) ?? [],
      ),
      tag: { key, kinds },
    };
  }
  return { data: traffic, preamble: [], controls: [] };
}

export function controlSchema({ tag }: SortedTraffic): JsonObject | undefined {
  return tag && { type: 'object', required: [tag.key], properties: { [tag.key]: { enum: tag.kinds } } };
}

/** Holds to their recorded values the fields that name a message's kind, or something that the preamble declares. */
export function withDeclaredNames(schema: JsonObject, { data, preamble, tag }: SortedTraffic): JsonObject {
  if (!isObject(schema.properties)) return schema;
  const properties = members(schema.properties).map(([key, property]): [string, Json] => {
    const values = [...new Set(data.map(({ value }) => member(value, key)))];
    const isDeclared = (name: Json | undefined): name is string =>
      typeof name === 'string' &&
      (key === tag?.key || preamble.some(({ value }) => member(value, key) === name));
    return [key, values.every(isDeclared) ? { type: 'string', enum: values } : property];
  });
  return { ...schema, properties: Object.fromEntries(properties) };
}

/** Whether the first message is a header: it has a field that no other has, and the second is answered only after it. */
export async function opensWithHeader(session: Session, [first, ...rest]: JsonMessage[]): Promise<boolean> {
  const [second] = rest;
  const isOwn = ([key]: [string, Json]): boolean =>
    rest.every(({ value }) => member(value, key) === undefined);
  if (!first || !second || !members(first.value).some(isOwn)) return false;
  if ((await observeAlone(session, second))[0]?.outputs.length) return false;
  const answers = async (messages: JsonMessage[]): Promise<number> =>
    (await session.run(messages)).events.filter(({ type }) => type === 'received').length;
  return (await answers([first, second])) > (await answers([first]));
}
