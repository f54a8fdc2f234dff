import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Document, isMap, isScalar, isSeq } from 'yaml';
import type { Kind } from '../../contract/contract.ts';
import { loadContract } from '../../contract/load-contract.ts';
import { stageForCommand } from '../../contract/stage.ts';
import { subjectOf } from '../../contract/subject.ts';
import { joinLines } from '../../core/json/lines.ts';
import type { JsonObject } from '../../core/json/value.ts';
import type { JsonMessage } from '../../core/message.ts';
import { Runner } from '../../engine/running/runner.ts';
import { Session } from '../../engine/session.ts';
import { scratchFolder } from '../../rig/platform/exit-hooks.ts';

/** The keys of a contract that experiments can fill in, as they are written. */
export interface Clauses {
  kind?: Kind;
  id?: string;
  when?: JsonObject;
  reads?: string[];
  writes?: string[];
  carries?: Record<string, string>;
  volatile?: string[];
  redact?: string[];
  generate?: 'examples';
  promises?: string[];
  errors?: { original?: string; reason?: string; invalid?: string };
}

export interface ContractDraft {
  name: string;
  command: string;
  timeoutMs?: number;
  examples: JsonMessage[];
  input: JsonObject;
  output?: JsonObject;
  clauses: Clauses;
}

const DIALECT = { $schema: 'https://json-schema.org/draft/2020-12/schema' };
const REMARKS: Record<keyof Clauses, string> = {
  kind: 'map: one output for each message; filter: none or one; expand: any number',
  id: 'what tells messages apart',
  when: 'the messages that it has work for; others come out whole',
  reads: 'all that its result depends on',
  writes: 'all that it may add, change or remove',
  carries: 'each output pointer holds the value of its input pointer',
  volatile: 'differs from run to run: validated, never compared',
  redact: 'personal data: the examples and all reports hold stand-ins',
  generate: 'it refused messages that fit the inferred schema; tighten that, then remove this',
  promises: 'optional laws that it was seen to keep',
  errors: 'what it does with bad input',
};
const SEED = 1;
let count = 0;

/** The draft's files under `contracts/`, by their paths in a project. */
export function contractFiles({
  name,
  examples,
  input,
  output,
  clauses,
}: ContractDraft): Record<string, string | Buffer> {
  const schemaText = (schema: JsonObject): string =>
    `${JSON.stringify({ ...DIALECT, ...schema }, null, 2)}\n`;
  const given = Object.keys(REMARKS).flatMap((key) => {
    const value = clauses[key as keyof Clauses];
    const isEmpty =
      value === undefined ||
      (key !== 'reads' && typeof value === 'object' && Object.keys(value).length === 0);
    return isEmpty ? [] : [[key, value]];
  });
  const files = {
    input: `${name}.input.schema.json`,
    output: output && `${name}.output.schema.json`,
    examples: [`${name}.examples.ndjson`],
  };
  const document = new Document({ stage: name, ...files, ...Object.fromEntries(given) });
  document.commentBefore =
    ' Drafted from real traffic and from what the stage did with it. Read it, and fix what is not meant.';
  for (const { key, value } of isMap(document.contents) ? document.contents.items : []) {
    if (isMap(value) || isSeq(value)) value.flow = true;
    const remark = isScalar(key) && REMARKS[key.value as keyof Clauses];
    if (remark && (isMap(value) || isSeq(value) || isScalar(value))) value.comment = ` ${remark}`;
  }
  return {
    [`contracts/${name}.contract.yaml`]: document.toString({ lineWidth: 0, flowCollectionPadding: false }),
    [`contracts/${files.input}`]: schemaText(input),
    ...(output ? { [`contracts/${files.output}`]: schemaText(output) } : {}),
    [`contracts/${files.examples}`]: joinLines(examples.map(({ bytes }) => bytes)),
  };
}

/** Loads the draft from its files, so that the experiments test just what will be written. */
export function sessionFor(draft: ContractDraft): Session {
  const folder = join(scratchFolder(), `draft-${count++}`);
  for (const [path, content] of Object.entries(contractFiles(draft))) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  const contract = loadContract(join(folder, `contracts/${draft.name}.contract.yaml`));
  return new Session(
    new Runner(
      subjectOf(stageForCommand(contract, { shell: draft.command }, process.cwd())),
      SEED,
      draft.timeoutMs,
    ),
  );
}
