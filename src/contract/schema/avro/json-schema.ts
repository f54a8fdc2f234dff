import { numberFrom } from '../../../core/json/number.ts';
import type { JsonNumber } from '../../../core/json/value.ts';
import { holding } from '../compose.ts';
import { meaningOf, type Translation, withMeaning } from '../native/native.ts';
import {
  bytesSchema,
  floatSchema,
  INT32,
  INT64,
  integerSchema,
  respellDigits,
  spellInteger,
} from '../native/scalars.ts';
import { timeSchema } from '../native/times.ts';
import type { Keywords, Reference } from '../node.ts';
import {
  type AvroField,
  type AvroRecord,
  type AvroScalar,
  type AvroType,
  needsName,
  shortName,
} from './types.ts';

const NEWER_SYMBOL = 'NEWER_SYMBOL';

export function avroAsJsonSchema(root: AvroType, how: Translation): Keywords {
  const references = new Map<AvroRecord, Reference>();

  function schemaOf(type: AvroType): Keywords {
    switch (type.kind) {
      case 'record':
        return { $ref: referenceTo(type) };
      case 'enum':
        return withMeaning({ type: ['string'], enum: type.symbols }, { unknownValue: NEWER_SYMBOL });
      case 'array':
        return { type: ['array'], items: schemaOf(type.items) };
      case 'map':
        return { type: ['object'], additionalProperties: schemaOf(type.items) };
      case 'union': {
        // Generation starts from the first branch, and null makes a poor start.
        const branches = type.branches.toSorted(
          (a, b) => Number(a.kind === 'null') - Number(b.kind === 'null'),
        );
        const anyOf = branches.map((branch) =>
          branch.kind === 'record' && needsName(type, branch)
            ? { ...holding(shortName(branch.name), schemaOf(branch)), additionalProperties: false }
            : schemaOf(branch),
        );
        return { anyOf };
      }
      default:
        return scalarSchema(type, how);
    }
  }

  function referenceTo(record: AvroRecord): Reference {
    const { name, fields, written } = record;
    const known = references.get(record);
    if (known) return known;
    const reference: Reference = { name, target: true };
    references.set(record, reference);
    reference.target = withMeaning(
      {
        type: ['object'],
        title: name,
        ...(typeof written.doc === 'string' && { description: written.doc }),
        properties: Object.fromEntries(fields.map((field) => [field.name, fieldSchema(field)])),
        required: fields
          .filter((field) => how === 'written' || field.default === undefined)
          .map((field) => field.name),
        ...(how === 'written' && { additionalProperties: false }),
      },
      { record: { format: 'avro', name } },
    );
    return reference;
  }

  function fieldSchema({ type, written, default: usual }: AvroField): Keywords {
    const node = schemaOf(type);
    if (typeof written.doc === 'string') node.description = written.doc;
    if (usual === undefined || how === 'written') return node;
    return withMeaning(Object.assign(node, { default: usual }), {
      field: { whenAbsent: usual },
      probes: [...(meaningOf(node).probes ?? []), usual],
    });
  }

  return root.kind === 'record' ? (referenceTo(root).target as Keywords) : schemaOf(root);
}

function scalarSchema(type: AvroScalar, how: Translation): Keywords {
  const { time, decimal, name } = type.logical ?? {};
  if (time) return timeSchema(time, how);
  if (decimal) {
    const { precision, scale } = decimal;
    const fitting = 'size' in type ? 2n ** BigInt(8 * type.size - 1) : Infinity;
    const greatest = (10n ** BigInt(precision) < fitting ? 10n ** BigInt(precision) : BigInt(fitting)) - 1n;
    const [minimum, maximum] = [-greatest, greatest].map((end) => spellInteger(end, scale) as JsonNumber);
    return withMeaning(
      { type: [scale > 0 ? 'number' : 'integer'], minimum, maximum, multipleOf: numberFrom(`1e-${scale}`) },
      // The second has every digit in use. The third needs one more byte for its sign.
      {
        isDecimal: true,
        respell: respellDigits,
        probes: [-1n, (greatest * 10n) / 81n, 128n].map((each) => spellInteger(each, scale)),
      },
    );
  }
  if (name === 'uuid')
    return withMeaning(
      { type: ['string'], format: 'uuid', ...(how === 'written' && { pattern: '^[0-9a-f-]+$' }) },
      { respell: (value) => (typeof value === 'string' ? value.toLowerCase() : value) },
    );
  if (type.kind === 'int' || type.kind === 'long') return integerSchema(type.kind === 'int' ? INT32 : INT64);
  if (type.kind === 'float' || type.kind === 'double') return floatSchema(type.kind, how);
  if (type.kind === 'fixed') return bytesSchema(type.size);
  return type.kind === 'bytes' ? bytesSchema() : { type: [type.kind] };
}
