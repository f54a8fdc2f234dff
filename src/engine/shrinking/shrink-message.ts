import { type Contract, hasWorkFor } from '../../contract/contract.ts';
import { isIdPart } from '../../contract/id.ts';
import { accepts } from '../../contract/schema/validator.ts';
import { isValidInput } from '../../contract/validity.ts';
import { covers, type Places, touches } from '../../core/json/places.ts';
import { type Path, valueAt, walk, withoutValueAt, withValueAt } from '../../core/json/pointer.ts';
import { escapeNonAscii, stringifyJson } from '../../core/json/stringify.ts';
import { isNumber, type Json } from '../../core/json/value.ts';
import { type JsonMessage, messageFromValue } from '../../core/message.ts';
import { leastPassing } from './shrink-list.ts';

type Edit = (value: Json) => Json;

const LONG_TEXT = 12;
const WIDEST_LEVEL = 400;

/**
 * Makes one valid message smaller while it stays valid and still fails. The result is the last message for which
 * `fails` returned true. `place` is where the failure shows, which is likely to be all that matters.
 */
export async function shrinkMessage(
  original: JsonMessage,
  contract: Contract,
  place: Path | undefined,
  fails: (message: JsonMessage) => Promise<boolean>,
  isOutOfTime: () => boolean,
): Promise<void> {
  let current = original.value;
  const keepsEscapes = /\\u(?!00[01])/.test(original.bytes.toString('latin1'));
  const serialise = (value: Json): JsonMessage =>
    keepsEscapes
      ? { bytes: Buffer.from(escapeNonAscii(stringifyJson(value))), value }
      : messageFromValue(value);
  // Far more values are validated than sent, and serialising one costs more than validating it.
  const isValid = (value: Json): boolean =>
    contract.maxBytes === undefined && !contract.legs?.length
      ? accepts(contract.input, value)
      : isValidInput(contract, serialise(value));

  /** Applies each edit that leaves the message acceptable, and keeps the result if it still fails. */
  async function attempt(edits: Edit[], acceptable = isValid): Promise<boolean> {
    const candidate = edits.reduce((value, edit) => {
      const edited = edit(value);
      return edited !== value && acceptable(edited) ? edited : value;
    }, current);
    if (candidate === current) return true;
    const stillFails = await fails({ ...serialise(candidate), key: original.key });
    if (stillFails) current = candidate;
    return stillFails;
  }

  async function attemptByHalves(edits: Edit[]): Promise<void> {
    if (isOutOfTime() || (await attempt(edits)) || edits.length < 2) return;
    await attemptByHalves(edits.slice(0, edits.length >> 1));
    await attemptByHalves(edits.slice(edits.length >> 1));
  }

  const paths = (): Path[] => [...walk(current)].map(([path]) => path);
  // In reverse, so that removing an array item does not shift the items still to be removed.
  const removals = (which: (path: Path) => boolean): Edit[] =>
    paths()
      .filter((path) => path.length > 0 && which(path))
      .slice(0, WIDEST_LEVEL)
      .reverse()
      .map((path) => (value) => withoutValueAt(value, path));

  const focus: Places = place ? [place] : [];
  const hadWork = hasWorkFor(contract, current);
  const removeAllBut = (spared: Places, acceptable = isValid): Promise<boolean> => {
    if (isOutOfTime()) return Promise.resolve(false);
    let value = current;
    for (let depth = 1; [...walk(value)].some(([path]) => path.length === depth); depth++) {
      const level = [...walk(value)]
        .filter(([path]) => path.length === depth && !touches(spared, path))
        .slice(0, WIDEST_LEVEL);
      for (const [path] of level.reverse()) {
        const edited = withoutValueAt(value, path);
        if (acceptable(edited)) value = edited;
      }
    }
    return attempt([() => value]);
  };
  if (!(await removeAllBut(focus))) {
    await removeAllBut(
      [...focus, ...(contract.reads ?? [])],
      (value) => isValid(value) && hasWorkFor(contract, value) === hadWork,
    );
  }
  for (let depth = 1; paths().some((path) => path.length === depth); depth++) {
    await attemptByHalves(removals((path) => path.length === depth));
  }
  // Where a schema cannot describe the input, a value that we made up may not be valid at all.
  if (contract.generate === 'examples') return;

  const leaves = [...walk(current)].filter(
    ([path, value]) => simplest(value) !== undefined && !isIdPart(path, contract.id),
  );
  const simplify =
    ([path, leaf]: [Path, Json]): Edit =>
    (value) =>
      withValueAt(value, path, simplest(leaf) as Json);
  await attemptByHalves(leaves.filter(([path]) => !covers(focus, path)).map(simplify));
  await attemptByHalves(leaves.filter(([path]) => covers(focus, path)).map(simplify));
  for (const [path] of leaves) {
    const text = valueAt(current, path);
    if (typeof text !== 'string' || text.length < LONG_TEXT || isOutOfTime()) continue;
    // A string with a format could be cut to an oddity such as "a@e", which a sound stage may refuse.
    if (!isValid(withValueAt(current, path, ' '.repeat(text.length)))) continue;
    const characters = Array.from(text);
    const cutTo = (cut: string[]): Promise<boolean> => {
      const edited = withValueAt(current, path, cut.join(''));
      return isValid(edited) ? attempt([() => edited]) : Promise.resolve(false);
    };
    const end = await leastPassing(1, characters.length, (length) => cutTo(characters.slice(0, length)));
    if (end < 1000) await leastPassing(1, end, (length) => cutTo(characters.slice(end - length, end)));
  }
}

/** Not "" or 0, which are hazards of their own and could bring on another fault. */
function simplest(value: Json): Json | undefined {
  if (typeof value === 'string') return value.length > 1 ? 'a' : undefined;
  return isNumber(value) && stringifyJson(value).length > 1 ? 1 : undefined;
}
