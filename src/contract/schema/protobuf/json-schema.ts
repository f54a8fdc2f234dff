import type { DescEnum, DescField, DescMessage, ScalarType } from '@bufbuild/protobuf';
import { meaningOf, type Translation, withMeaning } from '../native/native.ts';
import { bytesSchema, floatSchema, INT32, integerSchema } from '../native/scalars.ts';
import { timeSchema } from '../native/times.ts';
import type { Keywords, Reference } from '../node.ts';
import { type ProtoFile, withImports } from './compile.ts';
import {
  isRequired,
  rangeOf,
  spellScalar,
  typeName,
  type ValueType,
  valueTypeOf,
  wrappedIn,
  zeroOf,
} from './values.ts';

export function protobufAsJsonSchema(root: DescMessage, file: ProtoFile, how: Translation): Keywords {
  const references = new Map<DescMessage, Reference>();
  const comments = new Map(withImports(file).flatMap((each) => [...(each.comments ?? [])]));
  const described = (name: string): Keywords =>
    comments.has(name) ? { description: comments.get(name) } : {};

  function schemaOf(type: ValueType): Keywords {
    if (typeof type === 'number') return scalarSchema(type, how);
    if (type.kind === 'enum') return enumSchema(type, how);
    const wrapped = wrappedIn(type);
    return wrapped
      ? schemaOf(valueTypeOf(wrapped))
      : (wellKnownSchema(type, how) ?? { $ref: referenceTo(type) });
  }

  function referenceTo(message: DescMessage): Reference {
    const { typeName: name, fields, oneofs } = message;
    const known = references.get(message);
    if (known) return known;
    const reference: Reference = { name, target: true };
    references.set(message, reference);
    const isAlwaysThere = (field: DescField): boolean =>
      isRequired(field) || (how === 'written' && zeroOf(field) !== undefined);
    const rivals = oneofs.flatMap((oneof) =>
      oneof.fields.map((field) => {
        const others = oneof.fields.filter((other) => other !== field);
        return [field.name, { properties: Object.fromEntries(others.map((other) => [other.name, false])) }];
      }),
    );
    reference.target = withMeaning(
      {
        type: ['object'],
        title: name,
        ...described(name),
        properties: Object.fromEntries(fields.map((field) => [field.name, fieldSchema(field)])),
        required: fields.filter(isAlwaysThere).map((field) => field.name),
        ...(rivals.length > 0 && { dependentSchemas: Object.fromEntries(rivals) }),
        ...(how === 'written' && { additionalProperties: false }),
      },
      { record: { format: 'protobuf', name } },
    );
    return reference;
  }

  function fieldSchema(field: DescField): Keywords {
    const node = Object.assign(containerOf(field), described(`${field.parent.typeName}.${field.name}`));
    const isSingle = field.fieldKind === 'scalar' || field.fieldKind === 'enum';
    // A field that is set to its default is not an absent one.
    const usual = isSingle ? (field.getDefaultValue() ?? field.enum?.values[0]?.number) : undefined;
    const probes = isSingle && usual !== undefined ? [spellScalar(field.enum ?? field.scalar, usual)] : [];
    return withMeaning(node, {
      field: {
        whenAbsent: zeroOf(field),
        takesNullAsAbsent: typeName(valueTypeOf(field)) !== 'google.protobuf.Value',
      },
      probes: [...(meaningOf(node).probes ?? []), ...probes],
    });
  }

  function containerOf(field: DescField): Keywords {
    const item = schemaOf(valueTypeOf(field));
    if (field.fieldKind === 'list') return { type: ['array'], items: item };
    return field.fieldKind === 'map'
      ? { type: ['object'], additionalProperties: item, ...keySchema(field.mapKey, how) }
      : item;
  }

  const node = schemaOf(root);
  return (node.$ref?.target as Keywords | undefined) ?? node;
}

function scalarSchema(type: ScalarType, how: Translation): Keywords {
  const [name, range] = [typeName(type), rangeOf(type)];
  if (range) return integerSchema(range);
  if (name === 'float' || name === 'double') return floatSchema(name, how);
  return name === 'bytes' ? bytesSchema() : { type: [name === 'bool' ? 'boolean' : 'string'] };
}

/** An open enum, as those of proto3 are, takes any number. One that it has no name for is spelt as that number. */
function enumSchema({ values, open }: DescEnum, how: Translation): Keywords {
  const named = values.filter((value) => values.find(({ number }) => number === value.number) === value);
  const node: Keywords = {
    type: ['string'],
    enum: (how === 'read' ? values : named).map(({ name }) => name),
  };
  if (!open || how === 'written') return node;
  const unknownValue = Math.min(Math.max(...values.map(({ number }) => number)) + 100, Number(INT32[1]));
  return withMeaning({ anyOf: [node, integerSchema(INT32)] }, { unknownValue });
}

function keySchema(type: ScalarType, how: Translation): Keywords {
  if (typeName(type) === 'bool') return { propertyNames: { enum: ['true', 'false'] } };
  const range = rangeOf(type);
  if (!range) return {};
  const digits = how === 'read' ? '[0-9]*' : '[0-9]{0,8}';
  return { propertyNames: { pattern: `^(0|${range[0] < 0n ? '-?' : ''}[1-9]${digits})$` } };
}

function wellKnownSchema({ typeName: name }: DescMessage, how: Translation): Keywords | undefined {
  switch (name) {
    case 'google.protobuf.Timestamp':
      return Object.assign(timeSchema({ shape: 'instant', unit: 1n }, how), { type: ['string'] });
    case 'google.protobuf.Duration':
      return {
        type: ['string'],
        pattern:
          how === 'read' ? '^-?[0-9]+(\\.[0-9]{1,9})?s$' : '^(0|-?[1-9][0-9]{0,5}(\\.[0-9]{2}[1-9])?)s$',
      };
    case 'google.protobuf.Struct':
      return { type: ['object'] };
    case 'google.protobuf.ListValue':
      return { type: ['array'] };
    default:
      return name === 'google.protobuf.Value' ? {} : undefined;
  }
}
