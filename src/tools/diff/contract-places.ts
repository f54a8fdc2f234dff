import { mentionedKeys, schemasOfItem, schemasOfKey } from '../../contract/schema/members.ts';
import type { SchemaNode } from '../../contract/schema/node.ts';
import { covers, type Places } from '../../core/json/places.ts';
import { formatPointer, type Path } from '../../core/json/pointer.ts';
import { inPlace } from './compose.ts';
import type { Replacement } from './contract-schemas.ts';
import type { ContractChange } from './finding.ts';
import { saysNothing } from './schemas/same-schema.ts';
import { usesPlace } from './usage.ts';

const EVERYTHING: Places = [[]];

/** `writes`, `reads` and `volatile` each bound what a stage may do: a wider bound withdraws a promise. */
export function placeFindings({ before, after, sides: { from, to }, strict }: Replacement): ContractChange[] {
  const isAddedField = (place: Path): boolean =>
    !strict &&
    [after.input, after.output].some((schema) => describes(schema, place)) &&
    ![before.input, before.output].some((schema) => describes(schema, place)) &&
    !usesPlace(before, place);

  function compare(part: string, was: Places, is: Places, wider: string, narrower: string): ContractChange[] {
    const gained = is.filter((place) => !covers(was, place));
    const lost = was.filter((place) => !covers(is, place));
    return [
      ...gained.map((place): ContractChange => {
        const isAssumed = isAddedField(place);
        const words = isAssumed
          ? `${to} adds this field to "${part}". It is taken that nobody sends it under ${from}.`
          : wider;
        return { weight: isAssumed ? 'assumed' : 'breaking', part, pointer: formatPointer(place), words };
      }),
      ...lost.map((place): ContractChange => {
        const isGone =
          part === 'writes' && describes(before.output, place) && !is.some((other) => overlap(place, other));
        const words = isGone
          ? `${from} writes it and ${to} does not, so consumers stop getting it.`
          : narrower;
        return { weight: isGone ? 'breaking' : 'added', part, pointer: formatPointer(place), words };
      }),
    ];
  }

  return [
    ...compare(
      'writes',
      before.writes,
      after.writes,
      `${to} may change it; ${from} passes it through.`,
      `${to} writes less here than ${from} may.`,
    ),
    ...compare(
      'reads',
      before.reads ?? EVERYTHING,
      after.reads ?? EVERYTHING,
      `The result of ${to} may depend on it, and that of ${from} does not: a stage that writes it can no longer come in any order.`,
      `${to} depends on less here than ${from} may.`,
    ),
    ...compare(
      'volatile',
      before.volatile,
      after.volatile,
      `Under ${to} it may differ from run to run; under ${from} it does not.`,
      `${to} varies less here than ${from} may.`,
    ),
    ...redacted(after.redact, before.redact, `${to} hides it in reports, and ${from} does not.`),
    ...redacted(before.redact, after.redact, `${from} hides it in reports, and ${to} shows it.`),
  ];
}

/** `redact` affects only reports, so changing it cannot break a neighbouring stage. */
function redacted(places: Places, others: Places, words: string): ContractChange[] {
  return places
    .filter((place) => !covers(others, place))
    .map((place) => ({ weight: 'noted', part: 'redact', pointer: formatPointer(place), words }));
}

/** Whether two paths can reach the same value: one is a prefix of the other, with `*` matching any key. */
export function overlap(left: Path, right: Path): boolean {
  return left.every((key, depth) => [key, '*', undefined].includes(right[depth]) || key === '*');
}

/** Whether any branch of the schema describes the place, rather than just allowing it as an unlisted key. */
function describes(schema: SchemaNode, [key, ...rest]: Path): boolean {
  if (key === undefined) return true;
  const nodes = inPlace([schema]);
  const items =
    key === '*' || /^\d+$/.test(key) ? schemasOfItem(nodes, key === '*' ? Infinity : Number(key)) : [];
  const named = key === '*' ? [...mentionedKeys(nodes)] : [];
  const inner = [...items, ...[key, ...named].flatMap((each) => schemasOfKey(nodes, each))].filter(
    (each) => each !== false,
  );
  if (rest.length > 0) return inner.some((each) => describes(each, rest));
  return mentionedKeys(nodes).has(key) || !inner.every(saysNothing);
}
