import type { Contract } from '../../contract/contract.ts';
import type { Labels } from '../../contract/ports/envelope.ts';
import { type HeaderSchemas, headersDescribedWith } from '../../contract/schema/header-schemas.ts';
import { formatPointer } from '../../core/json/pointer.ts';
import { canonical } from '../../core/json/stringify.ts';
import { type Replacement, swapped } from './contract-schemas.ts';
import { type ContractChange, findingsOf } from './finding.ts';
import { ANY_HEADERS, headerInclusionOf } from './header-inclusion.ts';

/** The headers and properties that a stage needs may only become fewer, and those that it gives only narrower. */
export function envelopeFindings(replacement: Replacement): ContractChange[] {
  return [
    ...labelFindings('headers', replacement),
    ...labelFindings('properties', replacement),
    ...schemaFindings('inputHeaders', ({ envelope }) => envelope.inputHeaders, replacement),
    ...schemaFindings('outputHeaders', ({ envelope }) => envelope.outputHeaders, replacement),
    ...namedFindings('inputs', replacement),
    ...namedFindings('outputs', replacement),
  ];
}

function namedFindings(ports: 'inputs' | 'outputs', replacement: Replacement): ContractChange[] {
  return [...replacement.after[ports].keys()]
    .filter((name) => replacement.before[ports].has(name))
    .flatMap((name) =>
      schemaFindings(
        `${ports}.${name}.headers`,
        (contract) => headersDescribedWith(contract[ports].get(name)),
        replacement,
      ),
    );
}

function labelFindings(
  part: 'headers' | 'properties',
  { before, after, sides }: Replacement,
): ContractChange[] {
  const spelt = (labels: Labels): Record<string, string> =>
    Object.fromEntries(
      Object.entries(labels).map(([name, each]) => [
        name,
        typeof each === 'string' ? each : formatPointer(each),
      ]),
    );
  const [was, is] = [spelt(before.envelope[part]), spelt(after.envelope[part])];
  if (canonical(was) === canonical(is)) return [];
  const needsNoMore = Object.entries(is).every(([name, text]) => was[name] === text);
  const words = `It is ${canonical(is)} in ${sides.to}, and ${canonical(was)} in ${sides.from}.`;
  return [{ weight: needsNoMore ? 'added' : 'breaking', part, words }];
}

function schemaFindings(
  part: string,
  read: (contract: Contract) => HeaderSchemas | undefined,
  { before, after, sides, strict }: Replacement,
): ContractChange[] {
  const [was = ANY_HEADERS, is = ANY_HEADERS] = [read(before), read(after)];
  const isInput = part.startsWith('input');
  const [given, taken] = isInput ? [was, is] : [is, was];
  const findings = findingsOf(
    headerInclusionOf(given, taken, { strict, sides: isInput ? sides : swapped(sides) }),
    part,
  );
  if (
    findings.length > 0 ||
    headerInclusionOf(taken, given, { strict: true, sides }).verdict === 'compatible'
  )
    return findings;
  const words = isInput
    ? `${sides.to} accepts more than ${sides.from}.`
    : `${sides.to} promises more about these headers.`;
  return [{ weight: 'added', part, words }];
}
