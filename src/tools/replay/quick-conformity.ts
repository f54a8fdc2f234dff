import type { Contract } from '../../contract/contract.ts';
import type { Keywords, SchemaNode } from '../../contract/schema/node.ts';
import { accepts } from '../../contract/schema/validator.ts';
import { messageFromBytes } from '../../core/message.ts';
import type { Written } from './byte-sameness.ts';

/** Under these keywords alone, whether one member fits does not depend on the others. */
const MEMBERWISE = [
  'type',
  'required',
  'properties',
  'additionalProperties',
  'title',
  'description',
  'default',
  'examples',
];

/** Whether an output fits, given that it is a valid input with just `written` changed. */
export function quickConformity({ input, output }: Contract): (bytes: Buffer, written: Written[]) => boolean {
  const root = memberwise(output);
  const schemaOf = (key: string): SchemaNode =>
    (root?.properties && Object.hasOwn(root.properties, key)
      ? root.properties[key]
      : root?.additionalProperties) ?? true;
  return (bytes, written) => {
    const isDecided =
      input === output &&
      written.every(
        ({ key, value }) => root && key !== undefined && value !== undefined && accepts(schemaOf(key), value),
      );
    return isDecided || accepts(output, messageFromBytes(bytes).value ?? null);
  };
}

function memberwise(node: SchemaNode): Keywords | undefined {
  if (typeof node === 'boolean') return node ? {} : undefined;
  const keywords = Object.keys(node);
  if (node.$ref && keywords.length === 1) return memberwise(node.$ref.target);
  return keywords.every((keyword) => MEMBERWISE.includes(keyword)) ? node : undefined;
}
