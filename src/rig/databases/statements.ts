import type { DatabaseSettings } from '../../contract/databases/settings.ts';
import { lineAt } from '../../contract/files/read.ts';
import { SetupError } from '../../contract/files/setup-error.ts';
import { isSqlError } from './database.ts';

/** Comments, the two commands for psql that pg_dump writes around a dump, and white space. */
const BLANK = /--.*|\/\*[\s\S]*?\*\/|^\\(?:un)?restrict .*|\s+/;
/** Text in which a semicolon ends nothing: strings, quoted names and the bodies of functions. */
const QUOTED = /[eE]'(?:[^'\\]|\\[\s\S]|'')*'|'[^']*'|"[^"]*"|`[^`]*`|\$(?<tag>\w*)\$[\s\S]*?\$\k<tag>\$/;
const TOKEN = new RegExp(`(?<blank>${BLANK.source})|${QUOTED.source}|[\\w$]+|.`, 'gm');

/** Where each statement starts and ends, without its semicolon or the comments around it. */
function statementsIn(text: string): { start: number; end: number }[] {
  const statements: { start: number; end: number }[] = [];
  let open: (typeof statements)[number] | undefined;
  for (const { 0: token, index, groups } of text.matchAll(TOKEN)) {
    if (groups?.blank) continue;
    if (token === ';') open = undefined;
    else if (open) open.end = index + token.length;
    else statements.push((open = { start: index, end: index + token.length }));
  }
  return statements;
}

/** A query as it can stand inside another. Undefined unless the text is one statement. */
export function soleStatement(text: string): string | undefined {
  const [only, second] = statementsIn(text);
  return only && !second ? text.slice(only.start, only.end) : undefined;
}

/** Runs a schema one statement at a time, since an engine does not always say where in a script it failed. */
export async function applySchema(
  schema: DatabaseSettings['schema'],
  execute: (sql: string) => unknown,
): Promise<void> {
  if (!schema) return;
  const { file, text } = schema;
  const statements = statementsIn(text);
  let unfinished: number | undefined;
  for (const statement of statements) {
    const start = unfinished ?? statement.start;
    try {
      await execute(text.slice(start, statement.end));
      unfinished = undefined;
    } catch (error) {
      if (!isSqlError(error)) throw error;
      // The body of a trigger or a rule has semicolons of its own.
      if (error.kind === 'unfinished' && statement !== statements.at(-1)) unfinished = start;
      else
        throw new SetupError(
          `the schema fails: ${error.message}`,
          'Fix this statement. The file is run on an empty database, as plain SQL in the dialect of "engine".',
          { file, line: lineAt(text, start + (error.offset ?? 0)) },
        );
    }
  }
}
