import type { Keywords, SchemaNode } from '../../../contract/schema/node.ts';
import { formatPointer, type Path } from '../../../core/json/pointer.ts';
import { isObject, type Json, type JsonObject, member, setMember, typeOf } from '../../../core/json/value.ts';
import type { Payload } from '../../values/payload.ts';
import { misfit, type Shape } from '../../values/shape.ts';
import type { Fate } from '../context.ts';
import type { ProbeValue } from './probe-values.ts';

/** An object, an array or a payload within a message, in one of the forms that the schema allows it. */
export interface Holder {
  parent?: Holder;
  key: string;
  path: Path;
  pointer: string;
  fate: Fate['name'];
  shape: Shape;
  /** The value to use where a message lacks this container, or has it in another form. */
  sample: Json;
  /** Whether the schema allows no other form of its type. */
  isOnly: boolean;
  payload?: Payload;
  /** Set on the root of one of the contract's examples: where the example came from. */
  example?: string;
}

/** The pseudo-key under which paths reach the decoded content of a payload. */
export const DECODED = '(decoded)';

/** One change to a message: `value` goes under `key` in `holder`. With no holder, it is the whole message. */
export interface Edit extends Omit<ProbeValue, 'value'> {
  holder?: Holder;
  key: string;
  /** `undefined` takes the key out. */
  value: Json | undefined;
  /** The edit's priority, when there is not room for every edit. */
  weight: number;
  /** Whether the edit cannot change what a sound stage does, so that it may share a message with others of its kind. */
  isInert?: boolean;
  /** The message to start from, if not the top of `holder` in the base style. */
  base?: Holder;
  style?: 'lean' | 'full';
  /** The path from `key` down to the value being tested. */
  inner?: Path;
}

export function holderIn(
  parent: Holder | undefined,
  key: string,
  rest: Omit<Holder, 'parent' | 'key' | 'path' | 'pointer'>,
): Holder {
  const path = parent ? [...parent.path, key] : [];
  return { parent, key, path, pointer: formatPointer(path), ...rest };
}

export function topOf(holder: Holder): Holder {
  return holder.parent ? topOf(holder.parent) : holder;
}

export function pathOf({ holder, key }: Pick<Edit, 'holder' | 'key'>): Path {
  return holder ? [...holder.path, key] : [];
}

export function describeEdits(edits: Edit[]): string {
  const [first] = edits as [Edit];
  const place = formatPointer([...pathOf(first), ...(first.inner ?? [])]) || 'the top';
  const top = first.base ?? (first.holder && topOf(first.holder));
  const others = edits.length > 1 ? ` and ${edits.length - 1} more` : '';
  const setting = top?.example ? `, in ${top.example}` : top && top.fate !== 'kept' ? `, ${top.fate}` : '';
  return `${first.what} at ${place}${others}${setting}`;
}

/** A copy with the edits made. Only the containers on the way to an edit are copied, and each just once. */
export function applyEdits(base: Json, edits: Edit[]): Json {
  const opened = new Map<Holder, JsonObject | Json[]>();
  let top = base;

  function put(holder: Holder | undefined, key: string, value: Json | undefined): void {
    if (!holder) {
      top = value as Json;
      return;
    }
    const container = open(holder);
    if (!Array.isArray(container)) {
      if (value === undefined) delete container[key];
      else setMember(container, key, value);
      return;
    }
    while (container.length < Number(key))
      container.push(member(holder.sample, String(container.length)) ?? null);
    container.splice(Number(key), 1, ...(value === undefined ? [] : [value]));
  }

  function open(holder: Holder): JsonObject | Json[] {
    const known = opened.get(holder);
    if (known) return known;
    const { parent, key, sample, payload } = holder;
    const found = parent ? member(open(parent), key) : top;
    const serves =
      found !== undefined &&
      typeOf(found) === typeOf(sample) &&
      (!parent || holder.isOnly || !misfit(holder.shape, found));
    const value = serves ? found : sample;
    const copy = payload
      ? { [DECODED]: payload.decode(value as string) ?? null }
      : isObject(value)
        ? { ...value }
        : [...(value as Json[])];
    opened.set(holder, copy);
    put(parent, key, copy);
    return copy;
  }

  for (const { holder, key, value } of edits) put(holder, key, value);
  for (const [{ parent, key, payload }, box] of [...opened].reverse())
    if (payload) put(parent, key, payload.encode(member(box, DECODED) as Json));
  return top;
}

/** The edit as a schema, for when the rest of the message must change to suit it. */
export function demandOf({ holder, key, value }: Edit): SchemaNode {
  let demand: SchemaNode = value === undefined ? false : { const: value };
  for (let [at, name] = [holder, key]; at; [at, name] = [at.parent, at.key]) {
    const index = Number(name);
    const inner: Keywords = at.payload
      ? { type: ['string'], contentSchema: demand }
      : Array.isArray(at.sample)
        ? {
            type: ['array'],
            minItems: index + 1,
            prefixItems: [...Array<SchemaNode>(index).fill(true), demand],
          }
        : { type: ['object'], required: demand ? [name] : [], properties: { [name]: demand } };
    demand = inner;
  }
  return demand;
}
