import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../contract/files/package-root.ts';
import { beforeExit, onEarlyExit, unlessLeaving } from '../platform/exit-hooks.ts';

/** What we have created in the container engine. An image is listed after the images that it is built on. */
export interface Owned {
  containers: string[];
  images: string[];
}

const REMOVAL_MS = 60_000;
const owned = { containers: new Set<string>(), images: new Set<string>() };
let sharedImageList: string | undefined;

/** Marks a container or image for removal when this process ends. The returned function cancels that. */
export function own(kind: keyof Owned, name: string): () => void {
  onEarlyExit(removeOwned);
  owned[kind].add(name);
  return () => owned[kind].delete(name);
}

/** We choose the name up front, so that we can remove the container even if the engine's answer is lost. */
export function claimContainerName(): { name: string; disown(): void } {
  const name = `stagecheck-${randomUUID()}`;
  return { name, disown: own('containers', name) };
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

/** The workers of `--parallel` share images, which must outlive the worker that built them. */
export function bequeathImages(folder: string, images: readonly string[]): void {
  appendFileSync(imageListIn(folder), images.map((image) => `${image}\n`).join(''));
  for (const image of images) owned.images.delete(image);
}

export function inheritImages(folder: string): void {
  sharedImageList = imageListIn(folder);
  onEarlyExit(removeOwned);
}

function imageListIn(folder: string): string {
  return join(folder, 'images');
}

/** An exiting process cannot await, so a child process does the removal. */
function removeOwned(): void {
  const inherited =
    sharedImageList && existsSync(sharedImageList) ? readFileSync(sharedImageList, 'utf8') : '';
  const left: Owned = {
    containers: [...owned.containers],
    images: [...owned.images, ...inherited.split('\n').filter(Boolean)],
  };
  if (left.containers.length + left.images.length === 0) return;
  spawnSync(process.execPath, [join(PACKAGE_ROOT, 'dist/src/rig/child/remove-owned.js')], {
    input: JSON.stringify(left),
    stdio: ['pipe', 'ignore', 'inherit'],
    timeout: REMOVAL_MS,
    // Out of reach of a second Ctrl-C.
    ...{ detached: true },
  });
}
