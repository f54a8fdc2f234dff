import { isObject, type Json, member, members } from './value.ts';

/** The keys and indexes that lead to a value: a parsed JSON Pointer. */
export type Path = readonly string[];

export function parsePointer(pointer: string): Path {
  return pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

export function formatPointer(path: Path): string {
  let pointer = '';
  for (const key of path)
    pointer += `/${/[~/]/.test(key) ? key.replaceAll('~', '~0').replaceAll('/', '~1') : key}`;
  return pointer;
}

export function valueAt(root: Json | undefined, path: Path): Json | undefined {
  return path.reduce(member, root);
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((key, index) => key === path[index]);
}

/** A copy with `value` at `path`. Objects are created on the way; what is not on the path is shared. */
export function withValueAt(root: Json | undefined, path: Path, value: Json): Json {
  const [key, ...rest] = path;
  if (key === undefined) return value;
  const child = withValueAt(member(root, key), rest, value);
  if (Array.isArray(root)) return root.toSpliced(Number(key), 1, child);
  return { ...(isObject(root) ? root : {}), [key]: child };
}

/** A copy without the member at `path`. */
export function withoutValueAt(root: Json, path: Path): Json {
  const [parentPath, key] = [path.slice(0, -1), path.at(-1)];
  const parent = valueAt(root, parentPath);
  if (key === undefined || member(parent, key) === undefined) return root;
  const pruned = Array.isArray(parent)
    ? parent.toSpliced(Number(key), 1)
    : Object.fromEntries(members(parent).filter(([name]) => name !== key));
  return withValueAt(root, parentPath, pruned);
}

/** Every value within `root`, itself included, parents first. */
export function* walk(root: Json, path: Path = []): Generator<[Path, Json]> {
  yield [path, root];
  for (const [key, child] of members(root)) yield* walk(child, [...path, key]);
}

/** The path with each array index replaced by `*`. */
export function generalise(root: Json | undefined, path: Path): Path {
  let value = root;
  return path.map((key) => {
    const inArray = Array.isArray(value);
    value = member(value, key);
    return inArray ? '*' : key;
  });
}
