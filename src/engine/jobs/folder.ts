import { type Dirent, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import type { Stage } from '../../contract/stage.ts';
import { LINES, splitAll } from '../../core/json/delimiter.ts';
import { lazyMessage } from '../../core/message.ts';
import type { Folder, OutputFile } from '../../core/script/job.ts';
import { delimiterOfSource, jsonFrom } from '../../rig/wires/encoding.ts';
import type { Port, Ports } from '../../rig/wires/ports.ts';

const NAME_OF_RUN = /stagecheck-[\da-f]{12}-/g;

export function entriesUnder(root: string): [path: string, entry: Dirent][] {
  return readdirSync(root, { recursive: true, withFileTypes: true }).map((entry) => [
    join(entry.parentPath, entry.name),
    entry,
  ]);
}

export function readFolder(root: string): Folder {
  return new Map(
    entriesUnder(root)
      // An output may be put in place as a link.
      .filter(([path]) => statSync(path, { throwIfNoEntry: false })?.isFile())
      .map(([path]) => [relative(root, path).replace(NAME_OF_RUN, ''), readFileSync(path)]),
  );
}

export function nameOf({ endpoint }: Port): string {
  return basename(endpoint.name).replace(NAME_OF_RUN, '');
}

/** The error store is left out: it is a log, so a job is allowed to append to it. */
export function outputFilesOf(stage: Stage, index: number, ports: Ports, folder: Folder): OutputFile[] {
  return ['output', ...stage.outputs.keys()].flatMap((port) => {
    const isOutput = port === 'output';
    const wired = ports[isOutput ? 'output' : (`outputs.${port}` as const)];
    if (!wired?.traits.isStream) return [];
    const name = nameOf(wired);
    const source = { isOutput, isErrors: false };
    const messages = splitAll(delimiterOfSource(stage, source), folder.get(name) ?? Buffer.alloc(0))
      .map((bytes) => jsonFrom(stage, source, { bytes }))
      .map(({ bytes, wire }) => lazyMessage(bytes, undefined, wire));
    return [{ stage: index, port, name, messages }];
  });
}

export function linesIn(bytes: Buffer = Buffer.alloc(0)): Buffer[] {
  return splitAll(LINES, bytes);
}
