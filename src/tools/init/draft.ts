import { Document, isCollection, isMap, isNode, isScalar } from 'yaml';
import type { Kind } from '../../contract/contract.ts';
import type { Formats } from '../../contract/ports/codecs.ts';
import { joinLines } from '../../core/json/lines.ts';
import type { JsonObject } from '../../core/json/value.ts';
import type { JsonMessage } from '../../core/message.ts';

/** The keys of a contract that experiments can fill in, as they are written. */
export interface Clauses {
  kind?: Kind;
  id?: string;
  control?: JsonObject;
  when?: JsonObject;
  reads?: string[];
  writes?: string[];
  carries?: Record<string, string>;
  rules?: Record<string, string>;
  volatile?: string[];
  redact?: string[];
  generate?: 'examples';
  promises?: string[];
  errors?: { original?: string; reason?: string; invalid?: string };
  waive?: Record<string, string>;
}

/** How to run the stage: by a shell command, or by a stage file that the user has written. */
export type Implementation = { command: string; formats?: Formats } | { file: string };

export interface ContractDraft {
  name: string;
  implementation: Implementation;
  timeoutMs?: number;
  examples: JsonMessage[];
  preamble: JsonMessage[];
  input: JsonObject;
  output?: JsonObject;
  clauses: Clauses;
  /** What the experiments could not pin down, a sentence or two each. */
  doubts: string[];
}

export const DIALECT = { $schema: 'https://json-schema.org/draft/2020-12/schema' };
const REMARKS: Record<keyof Clauses, string> = {
  kind: 'map: one output for each message; filter: none or one; expand: any number',
  id: 'what tells messages apart',
  control: 'these are not counted, on the way in or out',
  when: 'the messages that it has work for; others come out whole',
  reads: 'all that its result depends on',
  writes: 'all that it may add, change or remove',
  carries: 'each output pointer holds the value of its input pointer',
  rules: 'each held on all the traffic, and on generated messages',
  volatile: 'differs from run to run: validated, never compared',
  redact: 'personal data: the examples and all reports hold stand-ins',
  generate: 'the inferred schema allows more than the stage takes; tighten it, then remove this',
  promises: 'optional laws that it was seen to keep',
  errors: 'what it does with bad input',
  waive: 'remove this to hold the stage to one policy',
};

/** The draft's files under `contracts/`, by their paths in a project. */
export function contractFiles({
  name,
  examples,
  preamble,
  input,
  output,
  clauses,
  doubts,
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
    preamble: preamble.length > 0 ? [`${name}.preamble.ndjson`] : undefined,
  };
  const document = new Document({ stage: name, ...files, ...Object.fromEntries(given) });
  document.commentBefore =
    ' Drafted from real traffic and from what the stage did with it. Read it, and fix what is not meant.';
  for (const { key, value } of isMap(document.contents) ? document.contents.items : []) {
    if (!isScalar(key) || !isNode(value)) continue;
    const remark = REMARKS[key.value as keyof Clauses];
    const isBlock =
      key.value === 'rules' || (key.value === 'carries' && isMap(value) && value.items.length > 2);
    if (isCollection(value)) value.flow = !isBlock;
    if (remark) value[isBlock ? 'commentBefore' : 'comment'] = ` ${remark}`;
  }
  if (doubts.length > 0)
    document.comment = [' Not pinned down:', ...doubts.map((doubt) => ` - ${doubt}`)].join('\n');
  return {
    [`contracts/${name}.contract.yaml`]: document.toString({ lineWidth: 0, flowCollectionPadding: false }),
    [`contracts/${files.input}`]: schemaText(input),
    ...(output ? { [`contracts/${files.output}`]: schemaText(output) } : {}),
    [`contracts/${files.examples}`]: joinLines(examples.map(({ bytes }) => bytes)),
    ...(files.preamble
      ? { [`contracts/${files.preamble}`]: joinLines(preamble.map(({ bytes }) => bytes)) }
      : {}),
  };
}
