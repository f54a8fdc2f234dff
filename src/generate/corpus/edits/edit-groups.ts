import { memo } from '../../../core/json/memo.ts';
import { stringifyJson } from '../../../core/json/stringify.ts';
import { member } from '../../../core/json/value.ts';
import { type Edit, type Holder, topOf } from './edit.ts';

/** Edits of one kind, at places that do not overlap, that go into one message. */
export interface EditGroup {
  edits: Edit[];
  weight: number;
}

interface OpenGroup extends EditGroup {
  /** By pointer, the containers that edits pass through. Each has the keys that are taken in it. */
  entered: Map<string, { holder: Holder; keys: Set<string> }>;
}

const WIDEST = 512;
const SHARED_BY = 16;
const LOOKED_BACK = 6;

export function baseOf({ base, holder }: Edit): Holder | undefined {
  return base ?? (holder && topOf(holder));
}

export const sizeOf = memo(({ sample }: Holder): number => stringifyJson(sample).length);

/** Estimates the size of the message that the group will make. */
export function bytesOf({ edits }: EditGroup): number {
  const base = baseOf(edits[0] as Edit);
  let bytes = base ? sizeOf(base) : 0;
  const added = new Set<Holder>();
  for (const { holder, key, value = null } of edits) {
    bytes += key.length + (typeof value === 'string' ? value : stringifyJson(value)).length;
    for (let at = holder; at?.parent && !added.has(at); at = at.parent) {
      added.add(at);
      if (!at.isOnly || member(at.parent.sample, at.key) === undefined) bytes += sizeOf(at);
    }
  }
  return bytes;
}

/**
 * Groups edits into about `room` messages. Inert and shared edits of one kind always share a message; others do
 * only if they must.
 */
export function pack(edits: Edit[], room: number, standsAlone: (edit: Edit) => boolean): EditGroup[] {
  const alone: EditGroup[] = [];
  const byBase = new Map<Holder | undefined, { lists: Edit[][]; byWhat: Map<string, Edit[][]> }>();
  for (const edit of edits) {
    if (!edit.holder || standsAlone(edit)) {
      alone.push({ edits: [edit], weight: edit.weight });
      continue;
    }
    const base = baseOf(edit);
    if (!byBase.has(base)) byBase.set(base, { lists: [], byWhat: new Map() });
    const { lists, byWhat } = byBase.get(base) as NonNullable<ReturnType<typeof byBase.get>>;
    const named = byWhat.get(edit.what) ?? [];
    if (named.find((list) => isSameKind(list[0] as Edit, edit))?.push(edit)) continue;
    lists.push([edit]);
    byWhat.set(edit.what, [...named, lists.at(-1) as Edit[]]);
  }
  const lists = [...byBase.values()].flatMap((each) => each.lists);
  const widthOf = ([first]: Edit[], width: number): number =>
    Math.max(width, isShared(first as Edit) ? SHARED_BY : 1);
  const countAt = (width: number): number =>
    lists.reduce((sum, list) => sum + Math.ceil(list.length / widthOf(list, width)), alone.length);
  let width = 1;
  while (width < WIDEST && countAt(width) > room) width = Math.ceil(width * 1.4);
  return [...alone, ...lists.flatMap((list) => groupsOf(list, widthOf(list, width)))];
}

function isSameKind(one: Edit, other: Edit): boolean {
  return one.rank === other.rank && one.hazard === other.hazard && isShared(one) === isShared(other);
}

function isShared(edit: Edit): boolean {
  return Boolean(edit.isInert || edit.isShared);
}

function groupsOf(edits: Edit[], width: number): EditGroup[] {
  if (width === 1) return edits.map((edit) => ({ edits: [edit], weight: edit.weight }));
  const packs: OpenGroup[] = [];
  for (const edit of edits) {
    const { holder, key } = edit;
    let at = Math.max(0, packs.length - LOOKED_BACK);
    while (at < packs.length && !hasRoom(packs[at] as OpenGroup, edit, width)) at++;
    const chosen = (packs[at] ??= { edits: [], weight: 0, entered: new Map() });
    chosen.edits.push(edit);
    chosen.weight += edit.weight;
    take(chosen, holder, key);
  }
  return packs.map(({ edits, weight }) => ({ edits, weight }));
}

function hasRoom(group: OpenGroup, { holder, key }: Edit, width: number): boolean {
  return group.edits.length < width && isFree(group, holder, key);
}

function isFree(group: OpenGroup, holder: Holder | undefined, key: string): boolean {
  if (!holder) return true;
  const entered = group.entered.get(holder.pointer);
  return entered
    ? entered.holder === holder && !entered.keys.has(key)
    : isFree(group, holder.parent, holder.key);
}

function take(group: OpenGroup, holder: Holder | undefined, key: string): void {
  if (!holder || group.entered.get(holder.pointer)?.keys.add(key)) return;
  group.entered.set(holder.pointer, { holder, keys: new Set([key]) });
  take(group, holder.parent, holder.key);
}
