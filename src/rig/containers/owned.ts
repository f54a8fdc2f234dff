// Removes what we have created in the container engine, however this process ends.
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../contract/files/package-root.ts';
import { beforeExit, onEarlyExit, scratchFolder, unlessLeaving } from '../platform/exit-hooks.ts';
import { afterHardKill } from '../platform/guard.ts';
import { type Kind, ledgerLine, ownedIn } from './ledger.ts';

const REMOVAL_MS = 60_000;
const REMOVER = join(PACKAGE_ROOT, 'dist/src/rig/child/remove-owned.js');
/** The guard has the ledger open, since another guard is removing its folder. */
const REMOVE_LISTED = `ledger=$(cat <&3); [ -z "$ledger" ] || printf '%s\\n' "$ledger" | "$@"`;
let ledger: string | undefined;

/** Marks something for removal when this process ends. The returned function cancels that. */
export function own(kind: Kind, name: string): () => void {
  appendFileSync(openLedger(), ledgerLine('own', kind, name));
  return () => appendFileSync(openLedger(), ledgerLine('disown', kind, name));
}

/** We choose the name up front, so that we can remove the thing even if the engine's answer is lost. */
export function claimName(kind: Kind): { name: string; disown(): void } {
  const name = `stagecheck-${randomUUID()}`;
  return { name, disown: own(kind, name) };
}

/** A half-created container or image cannot be removed, so on a signal we call `hurry` and wait for `make`. */
export async function making<T>(make: () => Promise<T>, hurry?: () => void): Promise<T> {
  if (unlessLeaving()) throw new Error('stagecheck is stopping');
  const made = make();
  const forget = beforeExit(async () => {
    hurry?.();
    await made;
  });
  return made.finally(forget);
}

/** The workers of `--parallel` share images, so they pass to the process whose scratch folder this is. */
export function bequeathImages(folder: string, images: readonly string[]): void {
  for (const image of images) {
    appendFileSync(openLedger(), ledgerLine('disown', 'image', image));
    appendFileSync(ledgerIn(folder), ledgerLine('own', 'image', image));
  }
}

/** From now on, whatever the ledger lists is removed at the end. Gives its path. */
export function openLedger(): string {
  if (ledger) return ledger;
  const file = (ledger = ledgerIn(scratchFolder()));
  appendFileSync(file, '');
  const reading = openSync(file, 'r');
  const dismissGuard = afterHardKill(REMOVE_LISTED, [process.execPath, REMOVER], [reading]);
  closeSync(reading);
  onEarlyExit(() => {
    removeListed(readFileSync(file, 'utf8'));
    dismissGuard();
  });
  return file;
}

function ledgerIn(folder: string): string {
  return join(folder, 'owned');
}

/** An exiting process cannot await, so a child process does the removal. */
function removeListed(text: string): void {
  if (Object.values(ownedIn(text)).every(({ size }) => size === 0)) return;
  spawnSync(process.execPath, [REMOVER], {
    input: text,
    stdio: ['pipe', 'ignore', 'inherit'],
    timeout: REMOVAL_MS,
    // Out of reach of a second Ctrl-C.
    ...{ detached: true },
  });
}
