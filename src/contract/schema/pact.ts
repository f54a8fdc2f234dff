import { tryParseJson } from '../../core/json/parse.ts';
import { valueAt } from '../../core/json/pointer.ts';
import { type Json, member, members } from '../../core/json/value.ts';
import type { DataFile } from '../files/data-file.ts';
import { SetupError } from '../files/setup-error.ts';
import type { SchemaNode } from './node.ts';
import { schemaOfExample } from './pact-rules.ts';

/** One message that a consumer expects, with its example and matching rules turned into a schema. */
export interface PactMessage {
  description: string;
  schema: SchemaNode;
}

export function isPact(value: Json): boolean {
  return ['consumer', 'provider'].every((party) => typeof valueAt(value, [party, 'name']) === 'string');
}

/** The messages of a Pact file of version 3 or 4. HTTP interactions are passed over. */
export function pactMessages(source: DataFile): PactMessage[] {
  const messages = ['messages', 'interactions'].flatMap((list) =>
    members(member(source.value, list)).flatMap(([index, message]): PactMessage[] => {
      const isV4 = list === 'interactions';
      if (isV4 && member(message, 'type') !== 'Asynchronous/Messages') return [];
      const refuse = (problem: string, remedy: string): never => {
        throw new SetupError(problem, remedy, source.locate([list, index]));
      };
      const example = isV4 ? contentOf(member(message, 'contents')) : member(message, 'contents');
      if (example === undefined)
        return refuse('this message has no JSON contents', 'Only JSON messages can be matched.');
      const rules =
        valueAt(message, ['matchingRules', 'body']) ?? valueAt(message, ['matchingRules', 'content']);
      return [
        {
          description: String(member(message, 'description')),
          schema: schemaOfExample(example, rules, refuse),
        },
      ];
    }),
  );
  if (messages.length > 0) return messages;
  throw new SetupError('this is not a pact with messages', 'Use a message pact of version 3 or 4.', {
    file: source.file,
  });
}

function contentOf(contents: Json | undefined): Json | undefined {
  const [content, encoded] = [member(contents, 'content'), member(contents, 'encoded')];
  if (typeof content !== 'string' || !encoded) return content;
  return tryParseJson(
    String(encoded).toLowerCase() === 'json' ? content : Buffer.from(content, 'base64').toString(),
  );
}
