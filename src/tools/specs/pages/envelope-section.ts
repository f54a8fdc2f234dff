import type { Contract } from '../../../contract/contract.ts';
import { isSameName, type Labels, namedIn } from '../../../contract/ports/envelope.ts';
import { anyHeadersOf, type HeaderSchemas } from '../../../contract/schema/header-schemas.ts';
import { formatPointer } from '../../../core/json/pointer.ts';
import { type Block, joined, type Text } from '../../../report/html/content.ts';
import { schemaFields } from '../schema-fields.ts';
import { constraintsText } from './field-pages.ts';

const PASSED = 'as it came in';

/** A row for the key, and for each header and property that the contract speaks of. */
export function envelopeSection({ envelope }: Contract): Block[] {
  const { key, outputKey, passesKey, headers, passesHeaders, properties, passesProperties } = envelope;
  const [taken, given] = [described(envelope.inputHeaders), described(envelope.outputHeaders)];
  const headerNames = [headers, taken, given]
    .flatMap((each) => Object.keys(each))
    .concat(passesHeaders)
    .filter((name, index, all) => all.findIndex((each) => isSameName(each, name)) === index);
  const cell = (...parts: (Text | undefined | false)[]): Text =>
    joined(
      parts.filter((part): part is Text => Boolean(part)),
      '; ',
    );
  const rows: Text[][] = [
    ...(key || outputKey || passesKey
      ? [['The key', cell(sourceText(key)), cell(sourceText(outputKey), passesKey && PASSED)]]
      : []),
    ...headerNames.map((name) => [
      ['Header ', { code: name }],
      cell(sourceText(namedIn(headers, name)), namedIn(taken, name)),
      cell(passesHeaders.some((each) => isSameName(each, name)) && PASSED, namedIn(given, name)),
    ]),
    ...[...new Set([...Object.keys(properties), ...passesProperties])].map((name) => [
      ['Property ', { code: name }],
      cell(sourceText(properties[name])),
      cell(passesProperties.includes(name) && PASSED),
    ]),
  ];
  if (rows.length === 0) return [];
  const title = 'Keys and headers';
  return [{ heading: title }, { table: title, layout: 'list', head: ['Part', 'Input', 'Output'], rows }];
}

function sourceText(source: Labels[string] | undefined): Text | undefined {
  if (source === undefined) return undefined;
  return typeof source === 'string'
    ? { code: JSON.stringify(source) }
    : ['the field ', { code: formatPointer(source) }];
}

function described(schemas: HeaderSchemas | undefined): Record<string, Text> {
  const fields = schemaFields(anyHeadersOf(schemas)).fields.filter(({ path }) => path.length === 1);
  return Object.fromEntries(
    fields.map((field) => [
      field.path[0],
      [
        field.type,
        field.constraints.length > 0 ? ', ' : '',
        constraintsText(field),
        field.description ? { note: field.description } : '',
      ],
    ]),
  );
}
