import { avroIncompatibilities } from '../../../contract/schema/avro/resolution.ts';
import type { Incompatibility } from '../../../contract/schema/native/incompatibility.ts';
import { nativesOf } from '../../../contract/schema/native/native.ts';
import type { SchemaNode } from '../../../contract/schema/node.ts';
import { protobufIncompatibilities } from '../../../contract/schema/protobuf/evolution.ts';
import type { Sides } from '../schemas/wording.ts';

/** What a reader with `to` cannot take from a writer with `from`. Undefined unless both are Avro, or both Protobuf. */
export function incompatibilitiesOf(
  from: SchemaNode,
  to: SchemaNode,
  sides: Sides,
): Incompatibility[] | undefined {
  const [[writer], [reader]] = [nativesOf(from), nativesOf(to)];
  if (writer?.format === 'avro' && reader?.format === 'avro')
    return avroIncompatibilities(writer.type, reader.type, sides);
  if (writer?.format === 'protobuf' && reader?.format === 'protobuf')
    return protobufIncompatibilities(writer.message, reader.message, sides);
  return undefined;
}
