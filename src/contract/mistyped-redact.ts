// A mistyped `redact` pointer hides nothing, and no run would say so.
import { distance } from 'fastest-levenshtein';
import { covers, type Places, valuesIn } from '../core/json/places.ts';
import { formatPointer, type Path, startsWith } from '../core/json/pointer.ts';
import { isObject, type Json } from '../core/json/value.ts';
import { type Contract, readableExamples } from './contract.ts';
import { type Location, SetupError } from './files/setup-error.ts';
import { declaredPlaces, declares, forbids, namesAt } from './schema/places.ts';

const IF_RIGHT = 'If it is right, name the field in "input" or "output".';

export function refuseMistypedRedact(contract: Contract, locate: (index: number) => Location): void {
  const { input, output, inputs, outputs, control, redact, carries, kind, writes } = contract;
  const schemas = [input, output, ...inputs.values(), ...outputs.values(), control ?? false];
  const written = [...writes, ...carries.map(({ to }) => to)];
  for (const [index, place] of redact.entries()) {
    if (schemas.some((schema) => declares(schema, place))) continue;
    if (written.some((path) => startsWith(path, place))) continue;
    const examples = [...readableExamples(contract), ...contract.preamble].map(({ value }) => value);
    if (examples.some((value) => valuesIn(value, [place]).length > 0)) continue;

    const namesIn = (parent: Path): string[] => [
      ...schemas.flatMap((schema) => namesAt(schema, parent)),
      ...keysIn(examples, parent),
    ];
    const meant = [
      ...respellings(place, namesIn),
      ...schemas.flatMap(declaredPlaces).filter(endsAs(place)),
    ].find((other) => !covers(redact, other));
    const mayBeWritten = kind === 'aggregate' || covers(written, place);
    const isAbsent = examples.length > contract.preamble.length && !mayBeWritten;
    if (meant || isAbsent || schemas.every((schema) => forbids(schema, place)))
      throw new SetupError(
        `"redact" names ${formatPointer(place)}, which is in no schema or example, and so would hide nothing`,
        `${meant ? `Did you mean ${formatPointer(meant)}?` : 'Write a pointer such as /cards/*/number.'} ${IF_RIGHT}`,
        locate(index),
      );
  }
}

function keysIn(examples: Json[], parent: Path): string[] {
  return examples
    .flatMap((example) => valuesIn(example, [parent]))
    .flatMap(([, value]) => (isObject(value) ? Object.keys(value) : []));
}

/** Variants of the place, each with one unknown key corrected to a similar known one. */
function respellings(place: Path, namesIn: (parent: Path) => string[]): Places {
  return place.flatMap((key, depth) => {
    const names = new Set(namesIn(place.slice(0, depth)));
    const near = names.has(key) ? [] : [...names].filter((name) => isTypoFor(key, name));
    return near.map((name) => [...place.slice(0, depth), name, ...place.slice(depth + 1)]);
  });
}

/** Matches longer paths that end in `place`, such as /user/email for /email. */
function endsAs(place: Path): (other: Path) => boolean {
  return (other) => other.length > place.length && startsWith(other.slice(-place.length), place);
}

/** Short names must match more closely: "ip" is not a typo for "id". */
function isTypoFor(key: string, name: string): boolean {
  const bare = (text: string): string => text.toLowerCase().replace(/[\s_@-]/g, '');
  const sorted = (text: string): string => [...text].sort().join('');
  const [typed, known] = [bare(key), bare(name)];
  const length = Math.max(typed.length, known.length);
  const allowed = length < 4 ? 0 : length >= 8 || sorted(typed) === sorted(known) ? 2 : 1;
  return distance(typed, known) <= allowed;
}
