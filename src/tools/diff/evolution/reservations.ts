// A Protobuf number must keep its meaning for good, since old messages outlive their schemas. So this goes from OLD to NEW in every mode.
import type { DescEnum, DescMessage } from '@bufbuild/protobuf';
import type { Contract } from '../../../contract/contract.ts';
import { type Incompatibility, inside } from '../../../contract/schema/native/incompatibility.ts';
import { nativesOf } from '../../../contract/schema/native/native.ts';
import type { SchemaNode } from '../../../contract/schema/node.ts';
import { inField, plainField } from '../../../contract/schema/protobuf/evolution.ts';
import { requiredPart } from '../../../contract/schema/protobuf/values.ts';
import { formatPointer } from '../../../core/json/pointer.ts';
import { stringifyJson } from '../../../core/json/stringify.ts';
import type { ContractChange } from '../finding.ts';
import type { Operands } from '../operands.ts';

type Declaration = DescMessage | DescEnum;

const REUSED = 'reserved';
const FREED = 'unreserved';

export function reservationFindings(operands: Operands, strict: boolean): ContractChange[] {
  if (operands.kind === 'schema') return findingsIn(operands.old, operands.next, strict);
  const next = schemasByPart(operands.next);
  return [...schemasByPart(operands.old)].flatMap(([part, old]) =>
    findingsIn(old, next.get(part), strict).map((finding) => ({ ...finding, part })),
  );
}

function schemasByPart({ input, output, outputs }: Contract): Map<string, SchemaNode> {
  const named = [...outputs].map(([name, schema]) => [`outputs.${name}`, schema] as const);
  return new Map([['input', input], ...(output === input ? [] : [['output', output] as const]), ...named]);
}

function findingsIn(before: SchemaNode, after: SchemaNode | undefined, strict: boolean): ContractChange[] {
  const [[old], [next]] = [nativesOf(before), nativesOf(after)];
  if (old?.format !== 'protobuf' || next?.format !== 'protobuf') return [];
  return compare(old.message, next.message, new Set()).map(({ path, rule, words, witness }) => ({
    pointer: formatPointer(path),
    keyword: rule,
    words,
    ...(rule === REUSED || strict
      ? { weight: 'breaking', witness: stringifyJson(witness) }
      : { weight: 'assumed' }),
  }));
}

function compare(old: Declaration, next: Declaration, seen: Set<Declaration>): Incompatibility[] {
  if (seen.has(old) || old.kind !== next.kind) return [];
  seen.add(old);
  const [was, is] = [numbered(old), numbered(next)];
  const noun = old.kind === 'enum' ? 'value' : 'field';
  const reused = is
    .filter(({ number }) => isReserved(old, number))
    .map(({ name, number, path, witness }) => ({
      path,
      rule: REUSED,
      words: `NEW gives the ${noun} "${name}" the number ${number}, which OLD reserves. Older messages may hold something else there.`,
      witness,
    }));
  const freed = was
    .filter(
      ({ name, number }) =>
        !isReserved(next, number) && !is.some((each) => each.number === number || each.name === name),
    )
    .map(({ name, number, path, witness }) => ({
      path,
      rule: FREED,
      words: `NEW removes the ${noun} "${name}", and does not reserve its number. It is taken that nobody will use ${number} again.`,
      witness,
    }));
  if (old.kind === 'enum' || next.kind === 'enum') return [...reused, ...freed];
  const deeper = old.fields.flatMap((field) => {
    const other = next.fields.find(({ number }) => number === field.number);
    const [inner, othersInner] = [field.message ?? field.enum, other?.message ?? other?.enum];
    const found = inner && othersInner ? compare(inner, othersInner, seen) : [];
    return inside(field.name, inField(field, found), (part) => ({
      ...requiredPart(old),
      [field.name]: part,
    }));
  });
  return [...reused, ...freed, ...deeper];
}

function numbered(
  type: Declaration,
): (Pick<Incompatibility, 'path' | 'witness'> & { name: string; number: number })[] {
  if (type.kind === 'enum')
    return type.values.map(({ name, number }) => ({ name, number, path: [], witness: name }));
  return type.fields.map((field) => {
    const { name, number } = field;
    return { name, number, path: [name], witness: { ...requiredPart(type), [name]: plainField(field) } };
  });
}

/** A message's ranges end after their last number, and an enum's end on it. */
function isReserved({ kind, proto }: Declaration, number: number): boolean {
  return proto.reservedRange.some(
    ({ start, end }) => number >= start && number < end + Number(kind === 'enum'),
  );
}
