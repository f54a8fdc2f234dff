import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../contract/files/package-root.ts';
import { beforeExit, onEarlyExit, unlessLeaving } from '../platform/exit-hooks.ts';

/** What we have made on the engine. An image comes after those that it is built on. */
export interface Belongings {
  containers: string[];
  images: string[];
}

const SWEEP_MS = 60_000;
const owned = { containers: new Set<string>(), images: new Set<string>() };
let inheritance: string | undefined;

/** It is removed when this process ends, unless the returned function is called first. */
export function own(kind: keyof Belongings, name: string): () => void {
  onEarlyExit(sweep);
  owned[kind].add(name);
  return () => owned[kind].delete(name);
}

/** The name comes first, so that we know it even if the engine's answer never reaches us. */
export function claimContainerName(): { name: string; disown(): void } {
  const name = `stagecheck-${randomUUID()}`;
  return { name, disown: own('containers', name) };
}

/** What the engine is still making cannot be removed, so a signal waits for `make`, after calling `hurry`. */
export async function making<T>(make: () => Promise<T>, hurry?: () => void): Promise<T> {
  if (unlessLeaving()) throw new Error('stagecheck is stopping');
  const made = make();
  const forget = beforeExit(async () => {
    hurry?.();
    await made;
  });
  return made.finally(forget);
}

/** The workers of `--parallel` share images, which must outlive the worker that built them. */
export function bequeathImages(folder: string, images: readonly string[]): void {
  appendFileSync(willIn(folder), images.map((image) => `${image}\n`).join(''));
  for (const image of images) owned.images.delete(image);
}

export function inheritImages(folder: string): void {
  inheritance = willIn(folder);
  onEarlyExit(sweep);
}

function willIn(folder: string): string {
  return join(folder, 'images');
}

/** Nothing can be awaited once a process is exiting, so another one talks to the engine. */
function sweep(): void {
  const inherited = inheritance && existsSync(inheritance) ? readFileSync(inheritance, 'utf8') : '';
  const left: Belongings = {
    containers: [...owned.containers],
    images: [...owned.images, ...inherited.split('\n').filter(Boolean)],
  };
  if (left.containers.length + left.images.length === 0) return;
  spawnSync(process.execPath, [join(PACKAGE_ROOT, 'dist/src/rig/child/sweep.js')], {
    input: JSON.stringify(left),
    stdio: ['pipe', 'ignore', 'inherit'],
    timeout: SWEEP_MS,
    // Out of reach of a second Ctrl-C.
    ...{ detached: true },
  });
}
