import type { Contract } from '../../contract/contract.ts';
import { contractOfInput } from '../../contract/inputs/as-main-input.ts';
import { describeJoin } from '../../contract/inputs/join.ts';
import type { SchemaNode } from '../../contract/schema/node.ts';
import { type ContractChange, findingsOf } from './finding.ts';
import { inclusionOf } from './schemas/inclusion.ts';
import { sameSchema } from './schemas/same-schema.ts';
import type { Sides } from './schemas/wording.ts';
import { type Usage, usageOf } from './usage.ts';

/**
 * Two contracts to compare: can `after` replace `before` without breaking its neighbours? `sides` holds their
 * display names.
 */
export interface Replacement {
  before: Contract;
  after: Contract;
  sides: Sides;
  strict: boolean;
}

/** What the stage takes in may only widen, and what it gives out may only narrow. */
export function schemaFindings(replacement: Replacement): ContractChange[] {
  const { before, after, sides, strict } = replacement;
  // The stage may pass on any field that was sent under either contract.
  const usage = { ...usageOf(before, after), writers: [after] };
  const output = findingsOf(
    inclusionOf(after.output, before.output, { strict, usage, sides: swapped(sides) }),
    'output',
  );
  if (output.some(({ weight }) => weight === 'breaking') && after.output === after.input) {
    const words = `${sides.to} has no "output" of its own, so it may hand on whatever its input allows.`;
    output.push({ weight: 'noted', part: 'output', words });
  }
  if (output.length === 0 && !isProved(before.output, after.output))
    output.push({ weight: 'added', part: 'output', words: `${sides.to} promises more about its output.` });
  return [
    ...acceptanceFindings('input', before.input, after.input, replacement, usageOf(before)),
    ...inputFindings(replacement),
    ...output,
    ...namedOutputs(replacement),
    ...selectionFindings('when', 'has work for', before.when ?? true, after.when ?? true, replacement),
    ...selectionFindings(
      'control',
      'takes for control',
      before.control ?? false,
      after.control ?? false,
      replacement,
    ),
    ...keepsFindings(replacement),
  ];
}

/** Compares two schemas of something that the stage receives: a message, or a service's response. */
export function acceptanceFindings(
  part: string,
  before: SchemaNode,
  after: SchemaNode,
  { sides, strict }: Replacement,
  usage?: Usage,
): ContractChange[] {
  const findings = findingsOf(inclusionOf(before, after, { strict, usage, sides }), part);
  if (findings.length > 0 || isProved(after, before)) return findings;
  return [{ weight: 'added', part, words: `${sides.to} accepts more than ${sides.from}.` }];
}

/** Adding a named input breaks the deployment, which must feed it. Removing one leaves its producer unread. */
function inputFindings(replacement: Replacement): ContractChange[] {
  const { before, after, sides } = replacement;
  return [...new Set([...before.inputs.keys(), ...after.inputs.keys()])].flatMap((name): ContractChange[] => {
    const [was, is, part] = [before.inputs.get(name), after.inputs.get(name), `inputs.${name}`];
    if (is === undefined)
      return [{ weight: 'breaking', part, words: `${sides.from} has this input; ${sides.to} does not.` }];
    if (was === undefined)
      return [
        { weight: 'breaking', part, words: `${sides.to} needs this input fed; ${sides.from} does not.` },
      ];
    const usage = usageOf(contractOfInput(before, name));
    return [...acceptanceFindings(part, was, is, replacement, usage), ...joinFindings(name, replacement)];
  });
}

function joinFindings(name: string, { before, after, sides }: Replacement): ContractChange[] {
  const [was, is, part] = [before.joins.get(name), after.joins.get(name), `joins.${name}`];
  const [old, now] = [was, is].map((join) =>
    join ? `has ${describeJoin(join)}` : 'does not say how it joins',
  );
  if (old === now) return [];
  return [{ weight: was ? 'breaking' : 'added', part, words: `${sides.from} ${old}; ${sides.to} ${now}.` }];
}

/** Adding a named output breaks the deployment, which must wire it. Removing one breaks its consumer. */
function namedOutputs({ before, after, sides, strict }: Replacement): ContractChange[] {
  return [...new Set([...before.outputs.keys(), ...after.outputs.keys()])].flatMap(
    (name): ContractChange[] => {
      const [was, is, part] = [before.outputs.get(name), after.outputs.get(name), `outputs.${name}`];
      if (is === undefined)
        return [{ weight: 'breaking', part, words: `${sides.from} has this output; ${sides.to} does not.` }];
      if (was === undefined)
        return [
          { weight: 'breaking', part, words: `${sides.to} needs this output wired; ${sides.from} does not.` },
        ];
      // Nothing passes through to a named output: the stage writes the whole message.
      const usage = { writers: [{ output: is, writes: [[]] }] };
      const findings = findingsOf(inclusionOf(is, was, { strict, usage, sides: swapped(sides) }), part);
      if (findings.length > 0 || isProved(was, is)) return findings;
      return [{ weight: 'added', part, words: `${sides.to} promises more about this output.` }];
    },
  );
}

function keepsFindings(replacement: Replacement): ContractChange[] {
  const { before, after, sides } = replacement;
  const [was, is] = [before, after].map(({ keeps, kind }) => keeps ?? (kind === 'map' ? true : undefined));
  if (before.keeps === undefined && after.keeps === undefined) return [];
  if (was === undefined)
    return [{ weight: 'added', part: 'keeps', words: `${sides.to} says which messages it keeps.` }];
  if (is !== undefined) return selectionFindings('keeps', 'keeps', was, is, replacement);
  const words = `${sides.from} says which messages it keeps; ${sides.to} does not.`;
  return [{ weight: 'breaking', part: 'keeps', words }];
}

/**
 * Compares `when`, `keeps` or `control`. Selecting more messages is breaking, and so is selecting fewer. Only
 * messages that are valid under both contracts count.
 */
function selectionFindings(
  part: string,
  verb: string,
  was: SchemaNode,
  is: SchemaNode,
  { before, after, sides }: Replacement,
): ContractChange[] {
  if (sameSchema(was, is)) return [];
  const oneWay = (inner: SchemaNode, outer: SchemaNode, names: Sides): ContractChange[] => {
    const selected = { allOf: [before.input, after.input, inner] };
    return findingsOf(inclusionOf(selected, outer, { strict: true, sides: names }), part).map((finding) =>
      finding.weight === 'breaking'
        ? {
            ...finding,
            words: `${names.from} ${verb} this message, and ${names.to} does not. ${finding.words}`,
          }
        : finding,
    );
  };
  return [...oneWay(was, is, sides), ...oneWay(is, was, swapped(sides))];
}

function isProved(from: SchemaNode, to: SchemaNode): boolean {
  return inclusionOf(from, to, { strict: true }).verdict === 'compatible';
}

export function swapped({ from, to }: Sides): Sides {
  return { from: to, to: from };
}
