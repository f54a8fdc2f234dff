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
  /** By pointer: the container that edits pass through there, or `true` where one of them ends. */
  taken: Map<string, Holder | true>;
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
  const groups = new Map<Holder | undefined, Map<string, Edit[]>>();
  const alone: EditGroup[] = [];
  for (const edit of edits) {
    if (!edit.holder || standsAlone(edit)) {
      alone.push({ edits: [edit], weight: edit.weight });
      continue;
    }
    const base = baseOf(edit);
    const byKind = groups.get(base) ?? new Map<string, Edit[]>();
    const kind = `${edit.what} ${edit.rank} ${edit.hazard} ${Boolean(edit.isInert || edit.isShared)}`;
    const group = byKind.get(kind);
    if (group) group.push(edit);
    else groups.set(base, byKind.set(kind, [edit]));
  }
  const lists = [...groups.values()].flatMap((byKind) => [...byKind.values()]);
  const widthOf = ([first]: Edit[], width: number): number =>
    Math.max(width, first?.isInert || first?.isShared ? SHARED_BY : 1);
  const countAt = (width: number): number =>
    lists.reduce((sum, list) => sum + Math.ceil(list.length / widthOf(list, width)), alone.length);
  let width = 1;
  while (width < WIDEST && countAt(width) > room) width = Math.ceil(width * 1.4);
  return [...alone, ...lists.flatMap((list) => groupsOf(list, widthOf(list, width)))];
}

function groupsOf(edits: Edit[], width: number): EditGroup[] {
  if (width === 1) return edits.map((edit) => ({ edits: [edit], weight: edit.weight }));
  const packs: OpenGroup[] = [];
  for (const edit of edits) {
    const pointer = `${edit.holder?.pointer}/${edit.key}`;
    let chosen = packs
      .slice(-LOOKED_BACK)
      .find((each) => each.edits.length < width && isFree(each, pointer, edit.holder));
    if (!chosen) packs.push((chosen = { edits: [], weight: 0, taken: new Map() }));
    chosen.edits.push(edit);
    chosen.weight += edit.weight;
    chosen.taken.set(pointer, true);
    for (let at = edit.holder; at; at = at.parent) chosen.taken.set(at.pointer, at);
  }
  return packs;
}

function isFree({ taken }: OpenGroup, pointer: string, holder: Holder | undefined): boolean {
  for (let at = holder; at; at = at.parent) if ((taken.get(at.pointer) ?? at) !== at) return false;
  return !taken.has(pointer);
}
