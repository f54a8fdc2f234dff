import { isIdPart } from '../../../contract/id.ts';
import type { HazardName } from '../../../contract/promises/names.ts';
import { toDouble } from '../../../core/json/number.ts';
import { covers } from '../../../core/json/places.ts';
import { stringifyJson } from '../../../core/json/stringify.ts';
import { isNumber, isObject, type Json } from '../../../core/json/value.ts';
import { boundariesOf, itemsOf } from '../../values/boundaries.ts';
import { nearMissesOf } from '../../values/neighbours.ts';
import { randomOf } from '../../values/random.ts';
import { memberShape } from '../../values/shape.ts';
import { solve } from '../../values/solve.ts';
import { type Context, isDecisive, isRead } from '../context.ts';
import { type Field, nameOfVariant } from '../fields.ts';
import { hazardsOf, waivedHazards } from '../hazards.ts';
import type { Edit, Holder } from './edit.ts';
import { fairnessTestOf, LONGEST_IN_URL, labelled, sampleOf, takesValues } from './field-values.ts';
import { EXACT_PROBES, MARKS, type ProbeValue, ROUND_NUMBERS, VALUE_PROBES } from './probe-values.ts';
import { specialValues } from './special-values.ts';
import { wideTexts } from './wide-text.ts';

const WEIGHT = { probe: 1, structure: 20, branch: 40, listed: 150, read: 8, id: 60 };
/** A percent-encoded byte takes three characters in a URL. */
const WIDE_BYTES = { modest: LONGEST_IN_URL / 3 - 100, brief: 600 };

/**
 * Every edit for one field that the schema describes. `isStudied` adds costlier values, worth trying only where the
 * stage reads.
 */
export function editsAt(context: Context, field: Field, isStudied: boolean): Edit[] {
  const { holder, key, place } = field;
  const { contract } = context;
  const sample = sampleOf(field);
  if (sample === undefined) return [];
  const isId = isIdPart(place, context.id);
  const factor = isId ? WEIGHT.id : contract.reads && covers(contract.reads, place) ? WEIGHT.read : 1;
  const edit = (
    probe: Omit<ProbeValue, 'value'>,
    value: Json | undefined,
    weight: number,
    style?: Edit['style'],
    isInert = false,
  ): Edit => ({
    what: probe.what,
    rank: probe.rank,
    hazard: probe.hazard,
    spelling: probe.spelling,
    isShared: probe.isShared,
    holder,
    key,
    value,
    weight: weight * factor,
    style,
    isInert,
  });

  const edits: Edit[] = [];
  if (field.isOptional) edits.push(edit({ what: 'nothing', rank: 0 }, undefined, WEIGHT.structure, 'full'));
  if (!takesValues(context, field)) return edits;
  if (field.isOptional) edits.push(edit(labelled('a value', 0, sample), sample, WEIGHT.structure, 'lean'));

  const isAsked = contract.services.length > 0 && isRead(context, place);
  const isAllowed = fairnessTestOf(context, field);

  for (const [rank, variant] of field.variants.entries()) {
    const name = nameOfVariant(variant);
    if (variant.sample === undefined) continue;
    if (name && holder)
      edits.push(edit(labelled('a branch', rank, variant.sample), variant.sample, WEIGHT.branch));
    for (const [index, value] of (variant.shape.values ?? []).entries())
      edits.push(edit(labelled('an enum value', index, value), value, WEIGHT.listed));
    for (const { what, make } of boundariesOf(variant.shape)) {
      const value = make(context.styles.lean);
      if (value !== undefined && isAllowed(value))
        edits.push(edit(labelled(what, 0, value), value, WEIGHT.structure));
    }
  }
  if (field.shape.values) return edits;

  const listed = (contract.numbers === 'exact' ? [...VALUE_PROBES, ...EXACT_PROBES] : VALUE_PROBES).filter(
    ({ value }) => isAllowed(value),
  );
  // A reader that damages long lines may do so from its first block of 4,096 bytes, as jq 1.6 does.
  const avoidsLongLines = waivedHazards(contract).includes('long-line');
  const wideBytes = Math.min(
    isStudied ? Infinity : WIDE_BYTES.brief,
    isAsked || avoidsLongLines ? WIDE_BYTES.modest : Infinity,
    (contract.maxBytes ?? Infinity) / 2,
  );
  const start = typeof sample === 'string' ? sample : '';
  const wide = field.shape.types.includes('string')
    ? wideTexts(field.shape, start, wideBytes, isStudied ? 4 : 2)
    : [];
  const fitted = [
    ...wide,
    ...(isStudied ? ROUND_NUMBERS : []),
    ...grownFrom(sample, new Set(listed.map(({ what }) => what))),
    ...nearMisses(field),
    ...(isId ? [] : specialValues(context, field, isStudied)),
    ...field.holders.flatMap((each) => containerProbes(context, each, isStudied && !isAsked)),
  ].filter(({ value }) => isAllowed(value));
  const isInert = !isId && !isDecisive(context, place);
  for (const probe of [...listed, ...fitted])
    edits.push(
      edit(
        probe,
        probe.value,
        WEIGHT.probe,
        undefined,
        isInert && !(avoidsLongLines && wide.includes(probe)),
      ),
    );
  return edits;
}

/**
 * Where a pattern or a range refuses the usual cases of a hazard, a case derived from the field's sample may still fit.
 */
function grownFrom(sample: Json, reached: Set<string>): ProbeValue[] {
  const probes: ProbeValue[] = [];
  const offer = (hazard: HazardName, ...values: Json[]): void => {
    const cases = reached.has(hazard) ? [] : values.filter((value) => hazardsOf(value).includes(hazard));
    probes.push(...cases.map((value, rank) => ({ what: hazard, rank, hazard, value })));
  };
  if (isNumber(sample))
    offer('float17', toDouble(sample) * (1 + 2 ** -50), toDouble(sample) * (1 - 2 ** -50));
  if (typeof sample !== 'string') return probes;
  for (const [hazard, mark] of Object.entries(MARKS) as [HazardName, string][])
    offer(hazard, sample + mark, sample.slice(0, -2) + mark + sample.slice(-1));
  offer('digit-string', '1'.repeat(sample.length), '7'.padStart(sample.length, '0'));
  if (!reached.has('mixed case')) probes.push({ what: 'mixed case', rank: 0, value: sample.toUpperCase() });
  return probes;
}

/** Values that a careless comparison takes for one that `when` or `keeps` asks for. */
function nearMisses({ variants }: Field): ProbeValue[] {
  const refused = variants.flatMap(({ shape }) =>
    shape.nodes.flatMap(({ not }) => (typeof not === 'object' && not.enum) || []),
  );
  return refused
    .slice(0, 4)
    .flatMap((value): Json[] => {
      if (typeof value === 'string') return nearMissesOf(value);
      return [stringifyJson(value), ...(typeof value === 'number' ? [value + 1, value - 1] : [])];
    })
    .map((value, rank) => ({ ...labelled('a near miss', rank, value), value }));
}

/** Arrays and objects made of what the schema allows in them. */
function containerProbes({ styles }: Context, { shape, sample }: Holder, mayBeLong: boolean): ProbeValue[] {
  if (isObject(sample)) {
    const value = Object.fromEntries(
      ['0', '1'].map((key) => [
        key,
        solve(memberShape(shape, key), randomOf(Number(key)), styles.lean).value ?? null,
      ]),
    );
    return memberShape(shape, '0').nodes.length > 0
      ? [{ what: 'index-keys', hazard: 'index-keys', rank: 0, value }]
      : [];
  }
  if (!Array.isArray(sample)) return [];
  const listOf = (count: number): Json[] => itemsOf(shape, count, styles.lean);
  const [two, three] = [listOf(2), listOf(3)];
  const size = stringifyJson(sample).length;
  const many = size < 60 ? listOf(30) : size < 600 ? listOf(12) : [];
  const unsorted = three.length > 0 ? [...three.slice(1), ...three.slice(0, 1)] : two.toReversed();
  const probes: ProbeValue[] = [
    { what: 'two items', rank: 0, value: two },
    { what: 'many items', rank: 0, value: many },
    { what: 'many items', rank: 1, value: mayBeLong && size < 600 ? listOf(10) : [] },
    { what: 'many items', rank: 2, value: mayBeLong && size < 60 ? listOf(101) : [] },
    { what: 'repeated items', rank: 0, value: [...two.slice(0, 1), ...two] },
  ];
  if (hazardsOf(unsorted).includes('unsorted-array'))
    probes.push({ what: 'unsorted-array', hazard: 'unsorted-array', rank: 0, value: unsorted });
  if (sample.length > 0)
    probes.push({ what: 'null', hazard: 'null', rank: 1, value: [...sample, null, ...sample] });
  return probes.filter(({ value }) => (value as Json[]).length > 0);
}
