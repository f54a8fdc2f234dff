// Validation, formats, keys and generation all speak of a contract's main input. These put a named input in its place.

import { memoByKey } from '../../core/json/memo.ts';
import { type FormatChoice, formatNamed, JSON_FORMAT } from '../../io/formats/catalogue.ts';
import type { Contract } from '../contract.ts';
import { NO_ENVELOPE } from '../ports/envelope.ts';
import type { Wire } from '../ports/wiring.ts';
import { headersDescribedWith } from '../schema/header-schemas.ts';
import { nativesOf } from '../schema/native/native.ts';
import type { SchemaNode } from '../schema/node.ts';
import type { Stage } from '../stage.ts';

const NONE = new Map<string, never>();

/** A contract that takes what the named input takes, and passes it on. Its id and its key are the join key. */
export const contractOfInput = memoByKey((contract: Contract, name: string): Contract => {
  const schema = contract.inputs.get(name) ?? true;
  const join = contract.joins.get(name);
  const [key, ...moreParts] = join?.partnerKey ?? [];
  const wholeKey = moreParts.length === 0 ? key : undefined;
  const inputHeaders = headersDescribedWith(schema);
  const examples = join?.examples ?? (() => []);
  const { file, redact, numbers, waivers, schemaFolders } = contract;
  return {
    ...{ name: contract.name, file, redact, numbers, waivers, schemaFolders },
    kind: 'map',
    input: schema,
    output: schema,
    inputs: NONE,
    joins: NONE,
    outputs: NONE,
    id: key && join?.partnerKey,
    writes: [],
    volatile: [],
    carries: [],
    rules: [],
    envelope: wholeKey || inputHeaders ? { ...NO_ENVELOPE, key: wholeKey, inputHeaders } : NO_ENVELOPE,
    examples,
    preamble: [],
    generate: 'schema',
    promises: [],
    params: {},
    stateful: false,
    services: [],
  };
});

/** The stage as a named input sees it: that input's schema and wire, and the format of the main input. */
export const stageOfInput = memoByKey((stage: Stage, name: string): Stage => {
  const wire = stage.inputs.get(name) as Wire;
  const format = formatFor(stage.formats.input, stage.contract.inputs.get(name));
  return {
    ...stage,
    contract: contractOfInput(stage.contract, name),
    wiring: { ...stage.wiring, input: wire, output: wire },
    formats: { ...stage.formats, input: format, output: format },
    inputs: NONE,
    outputs: NONE,
    neighbours: undefined,
  };
});

/** Avro and Protobuf cannot be written without a schema of their own, so an input that has none is JSON. */
function formatFor(main: FormatChoice, schema: SchemaNode | undefined): FormatChoice {
  const hasSchema = nativesOf(schema).some(({ format }) => format === main.name);
  return hasSchema || !formatNamed(main.name)?.schemaFile ? main : JSON_FORMAT;
}
