// The terminal prompts for a stage that is played by a person.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { readBytes } from '../../contract/files/read.ts';
import { SetupError } from '../../contract/files/setup-error.ts';
import { CLEAR_LINE, printableLines } from '../../contract/files/terminal-text.ts';
import { codecsOf } from '../../contract/ports/codecs.ts';
import type { Stage } from '../../contract/stage.ts';
import { parseMessages } from '../../contract/traffic.ts';
import { during } from '../../core/activity.ts';
import { indentedJson } from '../../core/json/stringify.ts';
import { messageFromBytes } from '../../core/message.ts';
import { encoded } from '../../io/formats/wire-form.ts';
import { scratchFolder } from '../platform/exit-hooks.ts';

export type Decision =
  | { do: 'pass' }
  | { do: 'pass-all' }
  /** No lines, for a message that is dropped. */
  | { do: 'write'; lines: Buffer[] }
  | { do: 'reject'; reason: string };

const MENU = '[p]ass, [d]rop, [e]dit, [r]eject, or pass [a]ll the rest? ';
const LONGEST_SHOWN = 4000;

/** Two people in one pipeline share the one terminal. */
let terminalIsFree: Promise<unknown> = Promise.resolve();

export function requireTerminal({ name }: Stage): void {
  const isWorker = process.env.CUCUMBER_WORKER_ID !== undefined;
  if (process.stdin.isTTY && process.stderr.isTTY && !isWorker) return;
  throw new SetupError(
    `"${name}" is played by a person, and there is no terminal to ask at`,
    'Run it in a terminal, without --parallel, and with neither stdin nor stderr redirected.',
  );
}

/** Shows one message, and asks until it is known what to do with it. */
export function interview(
  stage: Stage,
  line: Buffer,
  number: number,
  signal: AbortSignal,
): Promise<Decision> {
  const decision = terminalIsFree.then(async (): Promise<Decision> => {
    signal.throwIfAborted();
    const { value } = codecsOf(stage).input ? { value: undefined } : messageFromBytes(line);
    const text = value === undefined ? line.toString() : indentedJson(value);
    const rest = text.length > LONGEST_SHOWN ? '… (edit it to see the rest)' : '';
    // The progress bar may be on this line.
    process.stderr.write(`${CLEAR_LINE}\n`);
    say(`${stage.name}, message ${number}:\n${text.slice(0, LONGEST_SHOWN)}${rest}`);
    const draft = { bytes: Buffer.from(`${text}\n`) as Buffer };
    for (;;) {
      const chosen = await carryOut((await ask(MENU, signal)).toLowerCase(), stage, draft, signal);
      if (chosen) return chosen;
    }
  });
  terminalIsFree = decision.catch(() => {});
  return during('person', 'asking', () => decision);
}

async function carryOut(
  choice: string,
  stage: Stage,
  draft: { bytes: Buffer },
  signal: AbortSignal,
): Promise<Decision | undefined> {
  const is = (word: string): boolean => choice !== '' && word.startsWith(choice);
  if (is('pass')) return { do: 'pass' };
  if (is('all')) return { do: 'pass-all' };
  if (is('drop')) return { do: 'write', lines: [] };
  if (is('edit')) return edit(stage, draft);
  if (!is('reject')) return undefined;
  if (!stage.contract.errors?.original) say('The contract has no error store, so the reason is only logged.');
  const reason = await ask('Reason: ', signal);
  return reason === '' ? undefined : { do: 'reject', reason };
}

/** The draft keeps what was typed, so that a mistake can be fixed. */
async function edit(stage: Stage, draft: { bytes: Buffer }): Promise<Decision | undefined> {
  const { output } = codecsOf(stage);
  const folder = mkdtempSync(join(scratchFolder(), 'edit-'));
  const file = join(
    folder,
    `message.${output?.format.holdsOnlyStrings ? 'txt' : (output?.format.name ?? 'json')}`,
  );
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  try {
    writeFileSync(file, draft.bytes);
    // As for git, the setting is a shell command that may have options. The shell sees only the file's name.
    const [code] = await once(
      spawn('/bin/sh', ['-c', `${editor} "$1"`, 'sh', file], { stdio: 'inherit' }),
      'exit',
    );
    if (code !== 0) return void say(`The editor (${editor}) failed. Set VISUAL or EDITOR to another.`);
    draft.bytes = readBytes(file);
    const messages = parseMessages(draft.bytes, file, output);
    return { do: 'write', lines: messages.map((message) => encoded(output, message)) };
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    return void say(`Line ${error.location?.line ?? 1}: ${error.problem}. Edit it again to fix it.`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The terminal keeps its own line editing, so Ctrl-C ends the run as it always does. */
function ask(question: string, signal: AbortSignal): Promise<string> {
  signal.throwIfAborted();
  process.stderr.write(question);
  const lines = createInterface({ input: process.stdin, terminal: false, signal });
  return new Promise<string>((resolve, reject) => {
    lines.once('line', (line) => resolve(line.trim()));
    lines.once('close', () =>
      reject(new SetupError('the input ended while a person was being asked', 'Answer each message.')),
    );
    if (process.stdin.readableEnded) lines.close();
  }).finally(() => lines.close());
}

function say(text: string): void {
  process.stderr.write(`${printableLines(text).join('\n')}\n`);
}
