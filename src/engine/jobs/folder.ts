import { type Dirent, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { isFileJob } from '../../contract/promises/batch-job.ts';
import type { Stage } from '../../contract/stage.ts';
import { LINES, splitAll } from '../../core/json/delimiter.ts';
import { lazyMessage } from '../../core/message.ts';
import { emittedBy, type History, messagesOf } from '../../core/script/history.ts';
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

/** The rows that a job has left in its database, as if each query were a file. `history` is the job's own. */
export function rowsAsFiles(stage: Stage, index: number, history: History): OutputFile[] {
  const wires = isFileJob(stage) ? [['output', stage.wiring.output] as const, ...stage.outputs] : [];
  return wires
    .filter(([, { query }]) => query)
    .map(([port]) => ({
      stage: index,
      port,
      name: `(the rows of ${stage.name}'s ${port})`,
      messages: port === 'output' ? messagesOf(history, 'received') : emittedBy(history, port),
    }));
}

/** A query with no rows is like a file that was never made. */
export function withRows(folder: Folder, queries: OutputFile[]): Folder {
  const files = queries.flatMap(({ name, messages }): [string, Buffer][] =>
    messages.length > 0 ? [[name, LINES.join(messages.map(({ bytes }) => bytes))]] : [],
  );
  return new Map([...folder, ...files]);
}

export function linesIn(bytes: Buffer = Buffer.alloc(0)): Buffer[] {
  return splitAll(LINES, bytes);
}
