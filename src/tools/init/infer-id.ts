import { type Path, valueAt, walk } from '../../core/json/pointer.ts';
import { canonical } from '../../core/json/stringify.ts';
import { isNumber, type Json } from '../../core/json/value.ts';

const ID_NAME = /(^|[_-])(id|uuid|guid|key|seq|offset)$|[a-z]I[dD]$/;

export function isIdName(key = ''): boolean {
  return ID_NAME.test(key);
}

/** A field that is named like an id, and that tells nearly all the messages apart. */
export function inferId(values: Json[]): Path | undefined {
  const different = new Set(values.map((value) => canonical(value))).size;
  const isIdentifying = (path: Path): boolean => {
    const ids = values.map((value) => valueAt(value, path));
    const areScalars = ids.every((id) => typeof id === 'string' || isNumber(id));
    return areScalars && new Set(ids.map((id) => canonical(id ?? null))).size >= 0.9 * different;
  };
  const rank = (path: Path): number => 2 * path.length - Number(/^_?id$/.test(path.at(-1) ?? ''));
  return [...walk(values[0] ?? null)]
    .map(([path]) => path)
    .filter((path) => isIdName(path.at(-1)) && !path.some((key) => /^\d+$/.test(key)))
    .sort((a, b) => rank(a) - rank(b))
    .find(isIdentifying);
}
