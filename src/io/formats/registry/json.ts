import { stringifyJson } from '../../../core/json/stringify.ts';
import { messageFromBytes } from '../../../core/message.ts';
import type { Format } from '../format.ts';
import { FormatError } from '../format-error.ts';
import { misframed, withId, withoutId } from './framing.ts';
import { registerJson } from './schemas.ts';

/** JSON as Confluent's serializer for JSON Schema writes it. */
export const registeredJson: Format = {
  name: 'json',
  title: 'JSON with a schema id',
  binary: true,
  framing: 'uint32',
  meaninglessAsInput: { escapes: 'with a registry, each message is spelt anew' },
  encode: (value, { schema }) => withId(registerJson(schema), Buffer.from(stringifyJson(value))),
  decode(bytes) {
    const { value, problem = '' } = messageFromBytes(withoutId(bytes, 'JSON')[1]);
    if (value === undefined) throw new FormatError(problem);
    return value;
  },
  spoil: (message) => [...misframed(message), message.subarray(0, -1)],
};
