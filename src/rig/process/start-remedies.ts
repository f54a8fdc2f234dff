import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Stage } from '../../contract/stage.ts';

/**
 * Explains a script with CRLF line ends: the system reads the CR as part of the interpreter's name, and says only
 * "not found".
 */
export function crlfScriptRemedy({ command, folder }: Stage): string | undefined {
  const [, program] = ('shell' in command && /^(?:exec )?(\.{1,2}\/\S+)/.exec(command.shell)) || [];
  try {
    if (!program || !/^#!.*\r/.test(readFileSync(resolve(folder, program)).toString('latin1', 0, 256)))
      return undefined;
  } catch {
    return undefined;
  }
  return `The lines of ${program} end in CRLF. Save it with LF, and keep it so with "eol=lf" in .gitattributes.`;
}

/** Explains a `${database.name}` or the like in the command, of which the shell says only "Bad substitution". */
export function placeholderRemedy({ command }: Stage, log: string): string | undefined {
  const [placeholder] = ('shell' in command && /\$\{\w+\.[\w.-]+\}/.exec(command.shell)) || [];
  return placeholder && /bad substitution/i.test(log)
    ? `${placeholder} is filled in only under "env". Write env: { VALUE: "${placeholder}" }, and "$VALUE" in "run".`
    : undefined;
}
