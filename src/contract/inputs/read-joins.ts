import { dirname } from 'node:path';
import { formatPointer, type Path, parsePointer, valueAt } from '../../core/json/pointer.ts';
import type { Contract } from '../contract.ts';
import type { DataFile } from '../files/data-file.ts';
import { SetupError } from '../files/setup-error.ts';
import { suggest } from '../files/suggest.ts';
import type { SchemaNode } from '../schema/node.ts';
import { declares, namesAt } from '../schema/places.ts';
import { findFiles, readTraffic } from '../traffic.ts';
import type { Join } from './join.ts';

interface AsWritten {
  on?: Record<string, string>;
  type?: Join['type'];
  lookup?: boolean;
  once?: boolean;
  examples?: string | string[];
}

export function readJoins(
  source: DataFile,
  input: SchemaNode,
  inputs: Contract['inputs'],
): Contract['joins'] {
  const written = (valueAt(source.value, ['joins']) ?? {}) as Record<string, AsWritten>;
  return new Map(
    Object.entries(written).map(
      ([name, { on = {}, type = 'inner', lookup = false, once = false, examples = [] }]) => {
        const refuse = (path: Path, problem: string, remedy: string): never => {
          throw new SetupError(problem, remedy, source.locate(['joins', name, ...path]));
        };
        const schema =
          inputs.get(name) ??
          refuse(
            [],
            `the contract names no input "${name}"`,
            inputs.size > 0 ? suggest(name, [...inputs.keys()]) : 'Add it under "inputs", with its schema.',
          );
        for (const [main, partner] of Object.entries(on)) {
          const why = whyNoKey(main, input, '"input"') ?? whyNoKey(partner, schema, `the "${name}" input`);
          if (why) refuse(['on', main], ...why);
        }
        if (once && Object.keys(on).length === 0)
          refuse(['once'], '"once" needs a key', 'Add "on", as in: on: { /id: /order_id }');
        const files = [examples]
          .flat()
          .flatMap((pattern) =>
            findFiles(pattern, [dirname(source.file)], source.locate(['joins', name, 'examples'])),
          );
        const join: Join = {
          mainKey: Object.keys(on).map(parsePointer),
          partnerKey: Object.values(on).map(parsePointer),
          type,
          isLookup: lookup,
          isOnce: once,
          examples: (codec) => files.flatMap((file) => readTraffic(file, schema, codec)),
        };
        return [name, join];
      },
    ),
  );
}

/** With a misspelt key, no message would ever meet another. */
function whyNoKey(pointer: string, schema: SchemaNode, title: string): [string, string] | undefined {
  const place = parsePointer(pointer);
  if (!/^(\/|$)/.test(pointer) || place.includes('*'))
    return [`"${pointer}" is not a JSON Pointer to one value`, 'Write it as in: on: { /customer_id: /id }'];
  const depth = place.findIndex((_, at) => !declares(schema, place.slice(0, at + 1)));
  const parent = place.slice(0, depth);
  const names = depth < 0 ? [] : namesAt(schema, parent);
  if (names.length === 0 || names.includes(place[depth] as string)) return undefined;
  const known = names.map((name) => formatPointer([...parent, name]));
  return [
    `the schema of ${title} has no field ${pointer}`,
    `${suggest(pointer, known)} In "on", the field of the main input comes first.`,
  ];
}
