// The file that `check --accept` writes: for each stage or pipeline by name, a list of findings.

import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { readDataFile } from '../../contract/files/data-file.ts';
import { displayPath, SetupError } from '../../contract/files/setup-error.ts';
import { suggest } from '../../contract/files/suggest.ts';
import { isObject, type Json, member, members } from '../../core/json/value.ts';
import { isCondition } from '../triggers/conditions.ts';
import { type Accepted, triggerOf } from './accepted.ts';

export const ACCEPTED_FILE = 'accepted-findings.yaml';

const HEADER = `# Written by "stagecheck check --accept". These findings do not fail a check, and any other does.
# Delete one to make it fail again.
`;
const KEYS = ['law', 'part', 'kind', 'at', 'field', 'when', 'messages', 'summary'] as const;
const REWRITE = 'Delete it, and run: stagecheck check --accept';

type Written = Partial<Record<(typeof KEYS)[number], string>>;

export function readAccepted(root: string): Map<string, Accepted[]> {
  const file = join(root, ACCEPTED_FILE);
  if (!existsSync(file)) return new Map();
  const { value, locate } = readDataFile(file);
  if (value !== null && !isObject(value))
    throw new SetupError('this is not a file of accepted findings', REWRITE, { file });
  return new Map(
    members(value).map(([name, list]) => {
      if (list !== null && !Array.isArray(list))
        throw new SetupError(`"${name}" must hold a list of findings`, REWRITE, locate([name]));
      const entries = (list ?? []).map((entry, index) =>
        readEntry(entry, (problem, remedy = REWRITE) => {
          throw new SetupError(problem, remedy, locate([name, String(index)]));
        }),
      );
      return [name, entries];
    }),
  );
}

function readEntry(entry: Json, refuse: (problem: string, remedy?: string) => never): Accepted {
  for (const key of ['law', 'kind']) if (!member(entry, key)) refuse(`this finding has no "${key}"`);
  for (const [key, text] of members(entry)) {
    if (!KEYS.some((known) => known === key)) refuse(`unknown key "${key}"`, suggest(key, [...KEYS]));
    if (typeof text !== 'string') refuse(`"${key}" must be text`);
    if ((key === 'at' || key === 'field') && !/^(\/|$)/.test(text)) refuse(`"${key}" is not a JSON Pointer`);
  }
  const { law = '', part, kind = '', at, field, when, messages, summary = '' } = entry as Written;
  if (when !== undefined && when !== 'various' && !isCondition(when)) refuse(`"when" cannot be "${when}"`);
  if (messages !== undefined && messages !== 'several') refuse(`"messages" cannot be "${messages}"`);
  const trigger = when === undefined || when === 'various' ? when : { is: when, at: field };
  return { law, part, kind, at, when: trigger, needsSeveral: messages === 'several' || undefined, summary };
}

function asWritten(entry: Accepted): Written {
  const { law, part, kind, at, when, needsSeveral, summary } = entry;
  const trigger = triggerOf(entry);
  const messages = needsSeveral ? 'several' : undefined;
  return {
    law,
    part,
    kind,
    at,
    field: trigger?.at,
    when: trigger?.is ?? (when && 'various'),
    messages,
    summary,
  };
}

/** Sorted, so that a change shows as a small difference. With nothing accepted, there is no file. */
export function writeAccepted(root: string, accepted: Map<string, Accepted[]>): void {
  const file = join(root, ACCEPTED_FILE);
  const byText = (left: unknown, right: unknown): number =>
    JSON.stringify(left) < JSON.stringify(right) ? -1 : 1;
  const lists = [...accepted]
    .filter(([, entries]) => entries.length > 0)
    .map(([name, entries]) => [name, entries.map(asWritten).sort(byText)] as const)
    .sort(byText);
  try {
    if (lists.length === 0) rmSync(file, { force: true });
    else writeFileSync(file, HEADER + stringify(new Map(lists), { lineWidth: 0 }));
  } catch (error) {
    throw new SetupError(`cannot write ${displayPath(file)}`, (error as Error).message);
  }
}
