import { type Edit, type Holder, topOf } from './edit.ts';

/** Edits of one kind, at places that do not overlap, that go into one message. */
export interface Pack {
  edits: Edit[];
  weight: number;
}

interface OpenPack extends Pack {
  /** By pointer: the container that edits pass through there, or `true` where one of them ends. */
  taken: Map<string, Holder | true>;
}

const WIDEST = 512;
const LOOKED_BACK = 6;

export function baseOf({ base, holder }: Edit): Holder | undefined {
  return base ?? (holder && topOf(holder));
}

/** One edit a message while `room` allows that, and no more than it takes otherwise. */
export function pack(edits: Edit[], room: number, standsAlone: (edit: Edit) => boolean): Pack[] {
  const groups = new Map<Holder | undefined, Map<string, Edit[]>>();
  const alone: Pack[] = [];
  for (const edit of edits) {
    if (!edit.holder || standsAlone(edit)) {
      alone.push({ edits: [edit], weight: edit.weight });
      continue;
    }
    const base = baseOf(edit);
    const byKind = groups.get(base) ?? new Map<string, Edit[]>();
    const kind = `${edit.what} ${edit.rank} ${edit.hazard}`;
    const group = byKind.get(kind);
    if (group) group.push(edit);
    else groups.set(base, byKind.set(kind, [edit]));
  }
  const lists = [...groups.values()].flatMap((byKind) => [...byKind.values()]);
  const countAt = (width: number): number =>
    lists.reduce((sum, list) => sum + Math.ceil(list.length / width), alone.length);
  let width = 1;
  while (width < WIDEST && countAt(width) > room) width = Math.ceil(width * 1.4);
  return [...lists.flatMap((list) => packsOf(list, width)), ...alone];
}

function packsOf(edits: Edit[], width: number): Pack[] {
  if (width === 1) return edits.map((edit) => ({ edits: [edit], weight: edit.weight }));
  const packs: OpenPack[] = [];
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

function isFree({ taken }: OpenPack, pointer: string, holder: Holder | undefined): boolean {
  for (let at = holder; at; at = at.parent) if ((taken.get(at.pointer) ?? at) !== at) return false;
  return !taken.has(pointer);
}
