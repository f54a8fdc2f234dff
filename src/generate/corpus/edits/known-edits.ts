import type { HazardName } from '../../../contract/promises/names.ts';
import { childrenOf } from '../../../contract/schema/node.ts';
import { memo } from '../../../core/json/memo.ts';
import { toDouble } from '../../../core/json/number.ts';
import { covers } from '../../../core/json/places.ts';
import { stringifyJson } from '../../../core/json/stringify.ts';
import { isNumber, isObject, type Json } from '../../../core/json/value.ts';
import { boundariesOf, itemsOf } from '../../values/boundaries.ts';
import { describes } from '../../values/declared.ts';
import { hasType } from '../../values/fits.ts';
import { payloadOf, payloadsFit } from '../../values/payload.ts';
import { randomOf } from '../../values/random.ts';
import { memberShape, misfit, type Shape } from '../../values/shape.ts';
import { solve } from '../../values/solve.ts';
import { textMisfit, textRulesOf } from '../../values/text.ts';
import { type Context, isDecisive, isGuarded, isRead } from '../context.ts';
import { type Field, nameOfVariant } from '../fields.ts';
import { hazardsOf, waivedHazards } from '../hazards.ts';
import type { Edit, Holder } from './edit.ts';
import { EXACT_TRIALS, MARKS, type ProbeValue, ROUND_NUMBERS, VALUE_TRIALS } from './probe-values.ts';
import { wideTexts } from './wide-text.ts';

const WEIGHT = { trial: 1, structure: 20, branch: 40, listed: 150, read: 8, id: 60 };
/** What a stage reads may end up in the address of a request, and servers refuse long ones. */
const LONGEST_ASKED = 6000;
/** A byte takes three characters in an address. */
const WIDE_BYTES = { modest: LONGEST_ASKED / 3 - 100, brief: 600 };

/** All that is tried at one site. `isStudied` adds what is only worth its room where the stage reads. */
export function editsAt(context: Context, site: Field, isStudied: boolean): Edit[] {
  const { holder, key, place } = site;
  const { contract } = context;
  const sample = site.variants.find((variant) => variant.sample !== undefined)?.sample;
  if (sample === undefined) return [];
  const isId = String(place) === String(context.id);
  const factor = isId ? WEIGHT.id : contract.reads && covers(contract.reads, place) ? WEIGHT.read : 1;
  const edit = (
    trial: Omit<ProbeValue, 'value'>,
    value: Json | undefined,
    weight: number,
    style?: Edit['style'],
    isInert = false,
  ): Edit => ({
    what: trial.what,
    rank: trial.rank,
    hazard: trial.hazard,
    spelling: trial.spelling,
    holder,
    key,
    value,
    weight: weight * factor,
    style,
    isInert,
  });

  const edits: Edit[] = [];
  if (site.isOptional) edits.push(edit({ what: 'nothing', rank: 0 }, undefined, WEIGHT.structure, 'full'));
  const isSensitive = isGuarded(context, place);
  const isSpokenOf = site.shape.nodes.length > 0 || describes(contract.input, place);
  if (isSensitive && !isSpokenOf && holder) return edits;
  if (site.isOptional) edits.push(edit(labelled('a value', 0, sample), sample, WEIGHT.structure, 'lean'));

  const isTyped = site.variants.some(({ shape }) => shape.nodes.some((node) => node.type));
  const hasPayload = context.hasPayloads && site.variants.some(({ shape }) => payloadOf(shape));
  const isAsked = contract.services.length > 0 && isRead(context, place);
  const takes = judgeFor(context, site.shape);
  const isAllowed = (value: Json): boolean =>
    takes(value) &&
    (isTyped || !isSensitive || site.shape.likelyTypes.some((type) => hasType(value, type))) &&
    (typeof value !== 'string' || (!hasPayload && !(isAsked && value.length > LONGEST_ASKED))) &&
    (!context.hasPayloads || payloadsFit(site.shape, value));

  for (const [rank, variant] of site.variants.entries()) {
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
  if (site.shape.values) return edits;

  const listed = (contract.numbers === 'exact' ? [...VALUE_TRIALS, ...EXACT_TRIALS] : VALUE_TRIALS).filter(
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
  const wide = site.shape.types.includes('string')
    ? wideTexts(site.shape, start, wideBytes, isStudied ? 4 : 2)
    : [];
  const fitted = [
    ...wide,
    ...(isStudied ? ROUND_NUMBERS : []),
    ...grownFrom(sample, new Set(listed.map(({ what }) => what))),
    ...nearMisses(site),
    ...site.holders.flatMap((each) => containerTrials(context, each, isStudied && !isAsked)),
  ].filter(({ value }) => isAllowed(value));
  const isInert = !isId && !isDecisive(context, place);
  for (const trial of [...listed, ...fitted])
    edits.push(
      edit(
        trial,
        trial.value,
        WEIGHT.trial,
        undefined,
        isInert && !(avoidsLongLines && wide.includes(trial)),
      ),
    );
  return edits;
}

const judgesOf = memo((_: Context) => new Map<Shape | string, (value: Json) => boolean>());

/** Each site is offered the same trials, so those that have one shape, or leaves that read alike, share their verdicts. */
function judgeFor(context: Context, shape: Shape): (value: Json) => boolean {
  const isLeaf = !shape.conflict && shape.nodes.every((node) => childrenOf(node).length === 0);
  const [judges, name] = [judgesOf(context), isLeaf ? JSON.stringify(shape.nodes) : shape];
  const verdicts = new Map<Json, boolean>();
  const judge =
    judges.get(name) ??
    ((value: Json): boolean => {
      let verdict = verdicts.get(value);
      if (verdict === undefined)
        verdicts.set(
          value,
          (verdict = !misfit(shape, value) && (typeof value !== 'string' || isPlainlySpelt(shape, value))),
        );
      return verdict;
    });
  judges.set(name, judge);
  return judge;
}

/** A value that is tried for another reason may happen to be a hazard. */
function labelled(what: string, rank: number, value: Json): Omit<ProbeValue, 'value'> {
  return { what, rank, hazard: hazardsOf(value).find((name) => name !== 'date-time') };
}

function isPlainlySpelt(shape: Shape, text: string): boolean {
  return textRulesOf(shape).format === undefined || !textMisfit(shape, text);
}

/** Where a pattern or a range refuses the usual cases of a hazard, one made from the site's own value may fit. */
function grownFrom(sample: Json, reached: Set<string>): ProbeValue[] {
  const trials: ProbeValue[] = [];
  const offer = (hazard: HazardName, ...values: Json[]): void => {
    const cases = reached.has(hazard) ? [] : values.filter((value) => hazardsOf(value).includes(hazard));
    trials.push(...cases.map((value, rank) => ({ what: hazard, rank, hazard, value })));
  };
  if (isNumber(sample))
    offer('float17', toDouble(sample) * (1 + 2 ** -50), toDouble(sample) * (1 - 2 ** -50));
  if (typeof sample !== 'string') return trials;
  for (const [hazard, mark] of Object.entries(MARKS) as [HazardName, string][])
    offer(hazard, sample + mark, sample.slice(0, -2) + mark + sample.slice(-1));
  offer('digit-string', '1'.repeat(sample.length), '7'.padStart(sample.length, '0'));
  if (!reached.has('mixed case')) trials.push({ what: 'mixed case', rank: 0, value: sample.toUpperCase() });
  return trials;
}

/** Values that a careless comparison takes for one that `when` or `keeps` asks for. */
function nearMisses({ variants }: Field): ProbeValue[] {
  const refused = variants.flatMap(({ shape }) =>
    shape.nodes.flatMap(({ not }) => (typeof not === 'object' && not.enum) || []),
  );
  return refused
    .slice(0, 4)
    .flatMap((value): Json[] => {
      if (typeof value === 'string')
        return [
          value.toUpperCase(),
          value.toLowerCase(),
          `${value}x`,
          `${value}-x`,
          `x${value}`,
          value.slice(0, -1),
          ` ${value}`,
          `${value.slice(0, -1)}x`,
        ];
      return [stringifyJson(value), ...(typeof value === 'number' ? [value + 1, value - 1] : [])];
    })
    .map((value, rank) => ({ ...labelled('a near miss', rank, value), value }));
}

/** Arrays and objects made of what the schema allows in them. */
function containerTrials({ styles }: Context, { shape, sample }: Holder, mayBeLong: boolean): ProbeValue[] {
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
  const trials: ProbeValue[] = [
    { what: 'two items', rank: 0, value: two },
    { what: 'many items', rank: 0, value: many },
    { what: 'many items', rank: 1, value: mayBeLong && size < 600 ? listOf(10) : [] },
    { what: 'many items', rank: 2, value: mayBeLong && size < 60 ? listOf(101) : [] },
    { what: 'repeated items', rank: 0, value: [...two.slice(0, 1), ...two] },
  ];
  if (hazardsOf(unsorted).includes('unsorted-array'))
    trials.push({ what: 'unsorted-array', hazard: 'unsorted-array', rank: 0, value: unsorted });
  if (sample.length > 0)
    trials.push({ what: 'null', hazard: 'null', rank: 1, value: [...sample, null, ...sample] });
  return trials.filter(({ value }) => (value as Json[]).length > 0);
}
