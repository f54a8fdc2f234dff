import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { PACKAGE_ROOT } from '../files/package-root.ts';
import { readText } from '../files/read.ts';
import { displayPath } from '../files/setup-error.ts';
import { docString, quoted } from '../report/gherkin-text.ts';
import { scratchFolder } from '../rig/leftovers.ts';

/**
 * A copy of a shipped law that names what it is about, so that one Cucumber run can check any number of stages.
 * `given` is the steps, a list of lines each, that stand in for "the stage under test". `recorded` is files to
 * send after the contract's examples.
 */
export function writeLaw(
  law: string,
  name: string,
  given: string[][],
  index = 0,
  recorded: string[] = [],
): string {
  const scene = given.flatMap(([step, ...argument], at) => [
    `${at === 0 ? 'Given' : 'And'} ${step}`,
    ...argument,
  ]);
  const sending = recorded.map((file) => `And upstream sends the messages in ${quoted(file)}`);
  const text = readText(join(PACKAGE_ROOT, 'features', 'laws', `${law}.feature`))
    .replace(/^Feature: .*$/m, (title) => `${title} (${name.replace(/\s+/g, ' ')})`)
    .replace(/^( *)(When upstream sends the contract's examples)$/gm, (_, margin: string, step: string) =>
      under(margin, [step, ...sending]),
    )
    .replace(/^( *)Given the stage under test$/gm, (_, margin: string) => under(margin, scene));
  const file = join(scratchFolder(), 'laws', String(index), `${law}.feature`);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return file;
}

export function commandStep(contractFile: string, command: string): string[] {
  return [`the contract ${quoted(displayPath(resolve(contractFile)))}, run by:`, ...docString(command)];
}

function under(margin: string, lines: string[]): string {
  return lines.map((line) => margin + line).join('\n');
}
