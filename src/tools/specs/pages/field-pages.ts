import type { Contract } from '../../../contract/contract.ts';
import { startsWith } from '../../../core/json/pointer.ts';
import { type Field, namedPlaces, undeclared, useOf } from '../contract-fields.ts';
import type { ContractSpec, Model } from '../model.ts';
import type { SchemaField } from '../schema-fields.ts';
import type { Constraint } from './constraints.ts';
import type { Links } from './links.ts';
import { type Block, joined, type Page, paragraphs, type Text } from './page.ts';

type Use = [Contract, Field];

export function typeText(field: Field): Text {
  const { type, asOutput, only } = field;
  return [
    type,
    asOutput && asOutput.type !== type
      ? { note: `as output: ${asOutput.type}` }
      : only
        ? { note: `${only} schema only` }
        : '',
  ];
}

export function constraintsText(field: SchemaField & Pick<Field, 'asOutput'>): Text {
  const list = (constraints: Constraint[]): Text =>
    joined(
      constraints.map(([words, value]) => (value === undefined ? words : [`${words} `, { code: value }])),
    );
  const all = ({ constraints, variants }: SchemaField): Text[] => [
    list(constraints),
    variants.length > 0 ? { note: ['in some variants: ', list(variants)] } : '',
  ];
  const [before, after] = [all(field), all(field.asOutput ?? field)];
  const isBare = field.asOutput?.constraints.length === 0 && field.asOutput.variants.length === 0;
  return JSON.stringify(before) === JSON.stringify(after)
    ? before
    : [before, { note: ['as output: ', isBare ? 'none' : after] }];
}

export function useText({
  read,
  written,
  passes,
  isVolatile,
  isRedacted,
  carriedFrom,
  carriedTo,
}: Field): Text {
  const said = (extent: string, word: string): Text[] =>
    extent === 'all' ? [{ strong: word }] : extent === 'part' ? [{ strong: `partly ${word}` }] : [];
  const parts = [
    ...said(read, 'read'),
    ...(read === 'maybe' ? ['may be read'] : []),
    ...(carriedFrom.length > 0
      ? carriedFrom.map((code): Text => [{ strong: 'carried from' }, ' ', { code: code || '""' }])
      : said(written, 'written')),
    ...carriedTo.map((code): Text => ['carried to ', { code: code || '""' }]),
    ...(isVolatile ? ['volatile'] : []),
    ...(isRedacted ? ['redacted'] : []),
    ...(passes ? ['passed through'] : []),
  ];
  return parts.length > 0 ? joined(parts) : 'not used';
}

/**
 * An index of all fields, and a page for each. Only fields that a contract names get a Markdown page; the site has
 * them all.
 */
export function fieldPages(model: Model, links: Links): Page[] {
  const uses = usesByPointer(model);
  const named = model.contracts.flatMap(({ contract }) => namedPlaces(contract));
  const index: Page = {
    path: 'fields',
    title: 'Fields',
    blocks: [
      {
        paragraph: ['Who writes each field, and who reads it. ', { code: '*' }, ' is any one index or key.'],
      },
      flowTable([...uses], links),
    ],
  };
  const pages = [...uses].map(([pointer, all]): Page => {
    const { path } = (all[0] as Use)[1];
    return {
      path: links.pathOf(pointer),
      sort: 'Field',
      title: pointer,
      siteOnly: !named.some((place) => place.length === path.length && startsWith(place, path)),
      blocks: fieldBlocks(all, links),
    };
  });
  return [index, ...pages];
}

export function flowTable(uses: [string, Use[]][], links: Links): Block {
  if (uses.length === 0) return { paragraph: 'No contract names a field.' };
  return {
    table: 'Who writes and reads each field',
    layout: 'list',
    head: ['Field', 'Written by', 'Read by'],
    rows: uses.map(([pointer, all]) => [links.toField(pointer), writers(all, links), readers(all, links)]),
  };
}

/** How each contract uses each field, including fields that only another stage of the same pipeline declares. */
export function usesByPointer({ contracts, pipelines }: Model): Map<string, Use[]> {
  const uses = new Map<string, Use[]>();
  const listed = (spec: ContractSpec): void => {
    for (const field of spec.fields)
      uses.set(field.pointer, [...(uses.get(field.pointer) ?? []), [spec.contract, field]]);
  };
  contracts.forEach(listed);
  for (const all of uses.values()) {
    const { path } = (all[0] as Use)[1];
    const has = (contract: Contract): boolean => all.some(([each]) => each === contract);
    for (const contract of pipelines
      .filter((each) => each.contracts.some(has))
      .flatMap((each) => each.contracts))
      if (!has(contract)) all.push([contract, useOf(contract, undeclared(path))]);
  }
  return new Map([...uses].sort(([left], [right]) => (left < right ? -1 : 1)));
}

function fieldBlocks(all: Use[], links: Links): Block[] {
  const passers = all.filter(([, field]) => field.passes).map(([contract]) => links.to(contract));
  const descriptions = new Set(all.map(([, field]) => field.description).filter(Boolean));
  return [
    ...(descriptions.size === 1 ? paragraphs([...descriptions][0]) : []),
    {
      facts: [
        ['Written by', writers(all, links)],
        ['Read by', readers(all, links)],
        ['Passed through by', passers.length > 0 ? joined(passers) : 'no stage'],
      ],
    },
    { heading: 'In each contract' },
    {
      table: 'The field in each contract',
      layout: 'list',
      head: ['Contract', 'Use', 'Type', 'Constraints'],
      rows: all.map(([contract, field]) => [
        [links.to(contract), descriptions.size > 1 && field.description ? { note: field.description } : ''],
        useText(field),
        typeText(field),
        constraintsText(field),
      ]),
    },
  ];
}

function writers(all: Use[], links: Links): Text {
  const found = all.filter(([, { written }]) => written !== 'none');
  if (found.length === 0) return 'upstream only';
  return joined(
    found.map(([contract, { written }]) => [links.to(contract), written === 'part' ? ' (in part)' : '']),
  );
}

function readers(all: Use[], links: Links): Text {
  const found = all.filter(([, { read }]) => read !== 'none');
  const notes = { all: '', none: '', part: ' (in part)', maybe: ' (may read anything)' };
  return found.length > 0
    ? joined(found.map(([contract, { read }]) => [links.to(contract), notes[read]]))
    : 'no stage';
}
