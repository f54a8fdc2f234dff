import { withoutCredentials } from '../../io/transports/credentials.ts';
import { clip, indent, printable } from '../../report/text.ts';
import type { Weight } from '../../tools/diff/finding.ts';
import { loadOperands } from '../../tools/diff/operands.ts';
import { compareOperands, type Mode, type SchemaComparison } from '../../tools/diff/schemas/comparison.ts';
import { printJson, writeStdout } from '../print-json.ts';

export type DiffOptions = Partial<Record<Mode | 'strict' | 'json', boolean>>;

const EXIT_CODES = { compatible: 0, breaking: 1, unknown: 2 };
const LABELS: Record<Weight, string> = {
  breaking: '✗ breaking',
  unknown: '? unknown',
  assumed: '~ assumed',
  added: '+ added',
  noted: '· note',
};
const PROVED = {
  schema: {
    backward: 'all that OLD allows, NEW allows',
    forward: 'all that NEW allows, OLD allows',
    full: 'OLD and NEW allow the same',
  },
  contract: {
    backward: 'NEW can stand where OLD stood',
    forward: 'OLD can stand where NEW stood',
    full: 'each can stand in for the other',
  },
};

export function diff(old: string, next: string, options: DiffOptions): number {
  const mode =
    options.full || (options.forward && options.backward) ? 'full' : options.forward ? 'forward' : 'backward';
  const operands = loadOperands(old, next);
  const found = compareOperands(operands, mode, options.strict ?? false);
  const findings = found.findings.map((finding) => ({
    ...finding,
    words: withoutCredentials(finding.words),
  }));
  const comparison = { ...found, findings };
  const revisions = operands.origins.flatMap(({ revision }) => revision ?? []);
  const heading = operands.origins.map(
    ({ title, revision }, index) =>
      `${['OLD', 'NEW'][index]}  ${title}${revision ? `  (commit ${revision.commit})` : ''}`,
  );
  if (options.json) printJson({ ...comparison, revisions: revisions.length > 0 ? revisions : undefined });
  else writeStdout(`${[...heading, '', ...linesOf(comparison)].map(printable).join('\n')}\n`);
  return EXIT_CODES[comparison.verdict];
}

function linesOf(comparison: SchemaComparison): string[] {
  const { findings, mode, version } = comparison;
  const order = Object.keys(LABELS);
  const blocks = findings
    .toSorted((a, b) => order.indexOf(a.weight) - order.indexOf(b.weight))
    .flatMap(({ weight, part, pointer, direction, words, witness }) => {
      const place = pointer === '' ? '(the whole message)' : pointer;
      const heading = [LABELS[weight], part, place, mode === 'full' && `(${direction})`]
        .filter(Boolean)
        .join('  ');
      const shown = witness === undefined ? [] : [`Witness: ${clip(witness, 1000)}`];
      return [heading, ...indent([clip(words, 1000), ...shown]), ''];
    });
  return [...blocks, ...(version ? [version.words] : []), summaryOf(comparison)];
}

function summaryOf({ verdict, compared, mode, findings }: SchemaComparison): string {
  const counted = (weight: Weight, noun: string): string | undefined => {
    const count = findings.filter((finding) => finding.weight === weight).length;
    return count === 0 ? undefined : `${count} ${noun}${count === 1 ? '' : 's'}`;
  };
  if (verdict === 'breaking') return `breaking (${mode}): ${counted('breaking', 'change')}.`;
  if (verdict === 'unknown') return `unknown (${mode}): neither a proof nor a witness was found.`;
  const assumptions = counted('assumed', 'assumption');
  const proviso = assumptions ? `, on ${assumptions} (--strict makes none)` : '';
  return `compatible (${mode}): ${PROVED[compared][mode]}${proviso}.`;
}
