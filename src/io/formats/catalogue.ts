import { type Location, SetupError } from '../../contract/files/setup-error.ts';
import { suggest } from '../../contract/files/suggest.ts';
import { memo } from '../../core/json/memo.ts';
import { registered } from '../../core/plugin-registry.ts';
import { avro } from './avro/index.ts';
import { csv } from './csv.ts';
import type { Format, FormatDefinition } from './format.ts';
import { isFormatError } from './format-error.ts';
import { msgpack } from './msgpack.ts';
import { protobuf } from './protobuf/index.ts';
import { text } from './text.ts';
import { usersFormat } from './users-format.ts';
import { xml } from './xml.ts';

/** The format of one wire, as a stage file gives it: `NAME` or `NAME:ARGUMENT`. */
export interface FormatChoice {
  name: string;
  argument?: string;
  hasRegistry?: boolean;
}

/** The engine's own form of a message, so it needs no definition. */
export const JSON_FORMAT: FormatChoice = { name: 'json' };

export const BUILT_IN_FORMATS = [avro, protobuf, msgpack, csv, xml, text];
const adapted = memo(usersFormat);

/** Undefined for JSON. */
export function formatNamed(name: string, at?: Location): Format | undefined {
  const plugins = registered<FormatDefinition>('format').map((each) => adapted(each));
  // A project may have had its own plugin for such a format before it was built in.
  const all = [
    ...BUILT_IN_FORMATS.filter((each) => !each.binary || !plugins.some((own) => own.name === each.name)),
    ...plugins,
  ];
  const names = [JSON_FORMAT, ...all].map((each) => each.name);
  if (!names.includes(name)) throw new SetupError(`there is no format "${name}"`, suggest(name, names), at);
  if (names.indexOf(name) !== names.lastIndexOf(name))
    throw new SetupError(`there are two formats named "${name}"`, 'Rename the one in plugins/.', at);
  return all.find((each) => each.name === name);
}

export function parseFormat(word: string, at?: Location): FormatChoice {
  const [name = '', given] = word.split(/:(.*)/s);
  const format = formatNamed(name, at);
  if (!format?.parseArgument && given !== undefined)
    throw new SetupError(`the format "${name}" takes no argument`, `Write just ${name}.`, at);
  try {
    const argument = format?.parseArgument?.(given);
    return argument === undefined ? { name } : { name, argument };
  } catch (error) {
    if (!isFormatError(error)) throw error;
    throw new SetupError(error.message, `Change what follows "${name}:". See docs/reference/formats.md.`, at);
  }
}
