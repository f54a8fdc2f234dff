import type { Contract } from '../../../contract/contract.ts';
import { toDouble } from '../../../core/json/number.ts';
import { touches } from '../../../core/json/places.ts';
import type { JsonNumber } from '../../../core/json/value.ts';
import { changeable } from '../../../judge/pairing/identity.ts';
import { FreeTree } from './free-tree.ts';
import { type JsonIndex, Kind, NONE } from './json-index.ts';

const FIXED = new FreeTree([]);
const HASHED_CHARACTERS = 40;
const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);

/**
 * Gives a number that an input and its output share, however each is spelt, and that other messages seldom do. It spares
 * comparing an output with each input that it might belong to.
 */
export function fingerprinter(
  contract: Contract,
  free: FreeTree,
  side: 'input' | 'output',
): (line: JsonIndex) => number {
  const { id = [], carries } = contract;
  const isIdFixed = id.length > 0 && !id.some((part) => touches(changeable(contract), part));
  const paths = isIdFixed ? id : carries.map(({ from, to }) => (side === 'input' ? from : to));
  return (line) => {
    let sum = isIdFixed ? 0 : hashOf(line, line.root, free);
    for (const path of paths) {
      const node = line.find(path);
      if (node !== NONE) sum = (sum + hashOf(line, node, FIXED)) | 0;
    }
    return sum;
  };
}

/** Children are added up, so that their order does not matter. */
function hashOf(line: JsonIndex, node: number, free: FreeTree): number {
  if (free.isFree) return 0;
  const kind = line.kind(node);
  let hash = 0;
  if (kind === Kind.Object && !free.isFixed) {
    for (const [key, position] of line.keys(node))
      hash = (hash + hashOf(line, line.child(node, position), free.within(key))) | 0;
  } else if (kind & Kind.Container) {
    for (let at = 0, count = line.childCount(node); at < count; at++)
      hash = (hash + hashOf(line, line.child(node, at), free.within(at))) | 0;
  } else if (kind & Kind.String) {
    const text = line.text(node);
    for (let at = Math.max(0, text.length - HASHED_CHARACTERS); at < text.length; at++)
      hash = mixed(hash + text.charCodeAt(at));
  } else if (kind & Kind.Number) {
    // Adding zero makes -0 into 0.
    double[0] = toDouble(line.value(node) as JsonNumber) + 0;
    hash = mixed(mixed(halves[0] as number) + (halves[1] as number));
  } else hash = kind & Kind.Boolean;
  return hash;
}

function mixed(hash: number): number {
  return Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d);
}
