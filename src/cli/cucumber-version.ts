// Checks the Cucumber that the project installed: a peer range cannot say which version needs which Node.
import { createRequire } from 'node:module';
import { SetupError } from '../contract/files/setup-error.ts';

const OLDEST = '9.5.1';
export const INSTALL_CUCUMBER = 'Run: npm install --save-dev @cucumber/cucumber@12';

export function isBefore(version: string, other: string): boolean {
  const padded = (text: string): string => text.replace(/\d+/g, (digits) => digits.padStart(8, '0'));
  return padded(version) < padded(other);
}

/** Does not load Cucumber, which may fail in any way on the wrong Node. */
export function cucumberVersion(): string | undefined {
  try {
    return createRequire(import.meta.url)('@cucumber/cucumber/package.json').version;
  } catch {
    return undefined;
  }
}

export function refuseUnfitCucumber(cucumber: string | undefined, node: string): void {
  if (cucumber === undefined) throw new SetupError('Cucumber is not installed', INSTALL_CUCUMBER);
  if (isBefore(cucumber, OLDEST))
    throw new SetupError(
      `stagecheck needs Cucumber ${OLDEST} or later, and this is ${cucumber}`,
      INSTALL_CUCUMBER,
    );
  if (!isBefore(cucumber, '13') && isBefore(node, '22'))
    throw new SetupError(
      `Cucumber ${cucumber} needs Node 22 or later, and this is ${node}`,
      INSTALL_CUCUMBER,
    );
}
