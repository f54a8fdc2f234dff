import { not } from '../../../contract/schema/compose.ts';
import { asWritten, beyondNative } from '../../../contract/schema/native/native.ts';
import type { SchemaNode } from '../../../contract/schema/node.ts';
import { violation } from '../../../contract/schema/validator.ts';
import { formatPointer } from '../../../core/json/pointer.ts';
import { stringifyJson } from '../../../core/json/stringify.ts';
import type { Json } from '../../../core/json/value.ts';
import { incompatibilitiesOf } from '../evolution/readability.ts';
import { unsentFields } from '../unsent.ts';
import type { Usage } from '../usage.ts';
import { align } from './alignment.ts';
import { type Change, changesIn } from './changes.ts';
import { confirmed } from './confirm.ts';
import { sameSchema } from './same-schema.ts';
import { newSolver } from './solver.ts';
import type { Sides } from './wording.ts';

export type Compatibility = 'compatible' | 'breaking' | 'unknown';

interface Remark {
  /** `*` is any key or index. */
  pointer: string;
  words: string;
}

interface Break extends Remark {
  keyword: string;
  /** JSON text that the validator accepts under the first schema and refuses under the second. */
  witness: string;
}

export interface Inclusion {
  verdict: Compatibility;
  /** At least one where the verdict is `breaking`, and none otherwise. */
  breaks: Break[];
  /** What a `compatible` verdict assumes: the fields that nobody is thought to be sending. */
  assumptions: Remark[];
  /** For an `unknown` verdict, the keyword that the solver could not decide. */
  obstacle?: Remark & { keyword: string };
}

interface InclusionOptions {
  /** Assume nothing about fields that the first schema does not describe. */
  strict?: boolean;
  /** What is known to be in use, besides what the first schema's own examples hold. */
  usage?: Usage;
  sides?: Sides;
}

const BACKWARD: Sides = { from: 'OLD', to: 'NEW' };
const PROVED: Inclusion = { verdict: 'compatible', breaks: [], assumptions: [] };

/** Does `to` allow every value that `from` allows? Between two Avro or two Protobuf schemas, their own rules decide. */
export function inclusionOf(from: SchemaNode, to: SchemaNode, options: InclusionOptions = {}): Inclusion {
  const found = incompatibilitiesOf(from, to, options.sides ?? BACKWARD);
  if (!found) return jsonInclusionOf(asWritten(from), to, options);
  if (found.length === 0) return jsonInclusionOf(asWritten(from), beyondNative(to), options);
  const breaks = found.map(({ path, rule, words, witness }) => ({
    pointer: formatPointer(path),
    keyword: rule,
    words,
    witness: stringifyJson(witness),
  }));
  return { verdict: 'breaking', breaks, assumptions: [] };
}

function jsonInclusionOf(from: SchemaNode, to: SchemaNode, options: InclusionOptions): Inclusion {
  if (to === true || sameSchema(from, to)) return PROVED;
  const { strict = false, usage = {}, sides = BACKWARD } = options;
  const ask = newSolver();
  const strictAnswer = ask([from, not(to)]);
  if (strictAnswer.kind === 'none') return PROVED;

  const root = align(from, to);
  const illustrated = [from, ...(usage.illustrated ?? [])];
  const { guard, fields } = unsentFields(strict ? undefined : root, { ...usage, illustrated });
  const answer = guard === true ? strictAnswer : ask([guard, from, not(to)]);
  if (answer.kind === 'none') {
    const assumptions = fields.map(({ path, recurs }) => ({
      pointer: formatPointer(path),
      words: `${sides.to} describes this field and ${sides.from} does not. It is taken that nobody sends it under ${sides.from}${recurs ? ', here or wherever else the same definition is used' : ''}.`,
    }));
    return { ...PROVED, assumptions };
  }

  const witnessFor = (schema: SchemaNode): Json | undefined => {
    const found = ask([from, schema, guard, not(to)]);
    return found.kind === 'value' ? found.value : undefined;
  };
  const changes = confirmed(root ? changesIn(root, sides, ask, witnessFor) : [], from, to);
  if (changes.length === 0 && answer.kind === 'value')
    changes.push(...confirmed([changeFromValidator(to, answer.value, sides)], from, to));
  if (changes.length > 0) {
    const breaks = changes.map(({ path, keyword, words, witness }) => ({
      pointer: formatPointer(path),
      keyword,
      words,
      witness: stringifyJson(witness),
    }));
    return { verdict: 'breaking', breaks, assumptions: [] };
  }

  const { keyword, path } =
    answer.kind === 'unknown' ? answer : changeFromValidator(from, answer.value, sides);
  const words = `"${keyword}" is in the way: there is no proof that ${sides.to} allows all that ${sides.from} does, and no message was found that shows otherwise.`;
  return { ...PROVED, verdict: 'unknown', obstacle: { pointer: formatPointer(path), keyword, words } };
}

function changeFromValidator(schema: SchemaNode, witness: Json, { from, to }: Sides): Change {
  const { path = [], keyword = 'type', message = 'is not allowed' } = violation(schema, witness) ?? {};
  return { path, keyword, words: `Under ${to} it ${message}; ${from} allows more.`, witness };
}

export function worstOf(verdicts: Compatibility[]): Compatibility {
  return verdicts.includes('breaking') ? 'breaking' : verdicts.includes('unknown') ? 'unknown' : 'compatible';
}
