import { parsePointer, valueAt, withoutValueAt, withValueAt } from '../../core/json/pointer.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import { isObject, type Json } from '../../core/json/value.ts';

/** A route that looks up many keys at once. `schemas/contract.schema.json` describes each key. */
export interface Bulk {
  keys: string;
  commas?: boolean;
  answers?: string;
  as?: 'list' | 'object';
  id?: string;
}

/** A bulk request, taken apart. */
export interface Split {
  keys: Json[];
  /** The request without its keys. */
  target: string;
  body: Json | undefined;
}

export function splitRequest(
  { keys: place, commas = true }: Bulk,
  target: string,
  body: Json | undefined,
): Split {
  if (place === '' || place.startsWith('/')) {
    const at = parsePointer(place);
    const found = valueAt(body, at);
    const rest = body === undefined || at.length === 0 ? undefined : withoutValueAt(body, at);
    return { keys: Array.isArray(found) ? found : found === undefined ? [] : [found], target, body: rest };
  }
  const [path = '', query = ''] = target.split(/\?(.*)/s);
  const parameters = new URLSearchParams(query);
  const lists = parameters.getAll(place);
  parameters.delete(place);
  const keys = lists.flatMap((list) => (commas ? list.split(',') : [list]));
  return { keys, target: `${path}?${parameters}`, body };
}

/** A query string holds only text, so 7 and "7" are the same key. */
export function keyText(key: Json): string {
  return typeof key === 'string' ? key : stringifyJson(key);
}

export function joinAnswers(bulk: Bulk, keys: Json[], answerTo: (key: Json) => Json): Json {
  const answers = keys.map((key): [string, Json] => {
    const answer = answerTo(key);
    if (bulk.id === undefined || !isObject(answer)) return [keyText(key), answer];
    const at = parsePointer(bulk.id);
    const isNumeric = typeof valueAt(answer, at) === 'number' && String(Number(key)) === key;
    return [keyText(key), withValueAt(answer, at, isNumeric ? Number(key) : key)];
  });
  const all = bulk.as === 'object' ? Object.fromEntries(answers) : answers.map(([, answer]) => answer);
  return withValueAt(undefined, parsePointer(bulk.answers ?? ''), all);
}
