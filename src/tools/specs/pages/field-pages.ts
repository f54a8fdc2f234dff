import type { Contract } from '../../../contract/contract.ts';
import { memo } from '../../../core/json/memo.ts';
import { formatPointer, type Path } from '../../../core/json/pointer.ts';
import { type Block, joined, paragraphs, section, type Text } from '../../../report/html/content.ts';
import type { Consumer } from '../consumers.ts';
import { type Field, namedPlaces, undeclared, useOf } from '../contract-fields.ts';
import type { Model } from '../model.ts';
import type { SchemaField } from '../schema-fields.ts';
import type { Constraint } from './constraints.ts';
import { fieldList } from './field-list.ts';
import type { Links } from './links.ts';
import type { Page } from './page.ts';

/** What each contract does with one field, and what each consumer needs of it. */
interface Usage {
  path: Path;
  uses: [Contract, Field][];
  /** A consumer whose schema cannot be read has no field, and may need any. */
  needs: [Consumer, SchemaField?][];
}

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

/** An index of all fields, and a page for each. Only named fields get a Markdown page; the site has them all. */
export function fieldPages(model: Model, links: Links): Page[] {
  const usages = usageByPointer(model);
  const index: Page = {
    path: 'fields',
    title: 'Fields',
    blocks: [
      {
        paragraph: ['Who writes each field, and who reads it. ', { code: '*' }, ' is any one index or key.'],
      },
      ...flowTable(model, [...usages.values()], links),
    ],
  };
  const pages = [...usages].map(
    ([pointer, usage]): Page => ({
      path: links.pathOf(pointer),
      sort: 'Field',
      title: pointer,
      siteOnly: !isNamed(model, pointer),
      blocks: fieldBlocks(usage, links),
    }),
  );
  return [index, ...pages];
}

const namedPointers = memo(
  ({ contracts, consumers }: Model) =>
    new Set(
      [
        ...contracts.flatMap(({ contract }) => namedPlaces(contract)),
        ...consumers.flatMap(({ fields = [] }) => fields.map(({ path }) => path)),
      ].map((path) => formatPointer(path)),
    ),
);

/** Whether a contract names the field, as in `reads`, or a consumer's schema has it. */
export function isNamed(model: Model, pointer: string): boolean {
  return namedPointers(model).has(pointer);
}

export function flowTable(model: Model, usages: Usage[], links: Links): Block[] {
  if (usages.length === 0) return [{ paragraph: 'No contract names a field.' }];
  const rows = usages.map((usage) => {
    const pointer = formatPointer(usage.path);
    const cells = [links.toField(pointer), writers(usage, links), readers(usage, links)];
    return { path: usage.path, isNamed: isNamed(model, pointer), cells };
  });
  return fieldList('Who writes and reads each field', ['Field', 'Written by', 'Read by'], rows);
}

/** Includes the fields that only another stage of the same pipeline declares, or only a consumer. */
export const usageByPointer: (model: Model) => Map<string, Usage> = memo(
  ({ contracts, pipelines, consumers }: Model) => {
    const usages = new Map<string, Usage>();
    const usageAt = (path: Path): Usage => {
      const usage = usages.get(formatPointer(path)) ?? { path, uses: [], needs: [] };
      usages.set(formatPointer(path), usage);
      return usage;
    };
    for (const { contract, fields } of contracts)
      for (const field of fields) usageAt(field.path).uses.push([contract, field]);
    for (const consumer of consumers)
      for (const field of consumer.fields ?? []) usageAt(field.path).needs.push([consumer, field]);
    for (const { path, uses, needs } of usages.values()) {
      const has = (contract: Contract): boolean => uses.some(([each]) => each === contract);
      const related = [
        ...pipelines.filter((each) => each.contracts.some(has)),
        ...needs.map(([each]) => each),
      ];
      for (const contract of related.flatMap((each) => each.contracts))
        if (!has(contract)) uses.push([contract, useOf(contract, undeclared(path))]);
      for (const consumer of consumers)
        if (!consumer.fields && consumer.contracts.some(has)) needs.push([consumer]);
    }
    return new Map([...usages].sort(([left], [right]) => (left < right ? -1 : 1)));
  },
);

function fieldBlocks(usage: Usage, links: Links): Block[] {
  const { uses, needs } = usage;
  const passers = uses.filter(([, field]) => field.passes).map(([contract]) => links.to(contract));
  const descriptions = new Set(uses.map(([, field]) => field.description).filter(Boolean));
  const table = (name: string, head: string[], rows: Text[][]): Block[] =>
    section(name, rows.length > 0 ? [{ table: name, layout: 'list', head, rows }] : []);
  return [
    ...(descriptions.size === 1 ? paragraphs([...descriptions][0]) : []),
    {
      facts: [
        ['Written by', writers(usage, links)],
        ['Read by', readers(usage, links)],
        ['Passed through by', passers.length > 0 ? joined(passers) : 'no stage'],
      ],
    },
    ...table(
      'What consumers need of it',
      ['Consumer', 'Of', 'Type', 'Constraints'],
      needs.flatMap(([consumer, field]) =>
        field
          ? [[links.toConsumer(consumer), links.to(consumer.owner), field.type, constraintsText(field)]]
          : [],
      ),
    ),
    ...table(
      'In each contract',
      ['Contract', 'Use', 'Type', 'Constraints'],
      uses.map(([contract, field]) => [
        [links.to(contract), descriptions.size > 1 && field.description ? { note: field.description } : ''],
        useText(field),
        typeText(field),
        constraintsText(field),
      ]),
    ),
  ];
}

function writers({ uses }: Usage, links: Links): Text {
  const found = uses.filter(([, { written }]) => written !== 'none');
  if (found.length === 0) return 'upstream only';
  return joined(
    found.map(([contract, { written }]) => [links.to(contract), written === 'part' ? ' (in part)' : '']),
  );
}

function readers({ uses, needs }: Usage, links: Links): Text {
  const notes = { all: '', none: '', part: ' (in part)', maybe: ' (may read anything)' };
  const found: Text[] = [
    ...uses
      .filter(([, { read }]) => read !== 'none')
      .map(([contract, { read }]) => [links.to(contract), notes[read]]),
    ...needs.map(([consumer, field]) => [
      links.toConsumer(consumer),
      ` (${consumer.sort}${field ? '' : ', may need anything'})`,
    ]),
  ];
  return found.length > 0 ? joined(found) : 'no stage';
}
