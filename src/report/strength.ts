import { counted } from '../core/finding.ts';
import { type FieldStrength, fieldName, unguardedIn } from '../core/strength.ts';
import type { ScenarioResult } from './results.ts';
import { clip, printable } from './text.ts';

/** What the contract alone guards of the fields that one stage writes. */
export interface StrengthReport {
  stage: string;
  fields: number;
  unguarded: FieldStrength[];
}

const MOST_LISTED = 5;

export function strengthsOf(scenarios: ScenarioResult[]): StrengthReport[] {
  return scenarios.flatMap(({ law, strength }) =>
    law && strength
      ? [{ stage: law.subject.name, fields: strength.length, unguarded: unguardedIn(strength) }]
      : [],
  );
}

export function describeStrength({ stage, fields, unguarded }: StrengthReport): string[] {
  if (unguarded.length === 0) return [];
  const heading = `Unguarded by the contract: ${unguarded.length} of ${counted(fields, 'field')} that ${stage} writes. A scenario or these lines would guard them:`;
  return [printable(heading), ...listUnguarded(unguarded, '--json')];
}

/** A line for each of the first fields, with its guard. `fullList` names where the others are. */
export function listUnguarded(unguarded: FieldStrength[], fullList: string): string[] {
  const listed = unguarded.slice(0, MOST_LISTED);
  const width = Math.max(...listed.map((field) => fieldName(field).length));
  const rest = unguarded.length - listed.length;
  return [
    ...listed.map((field) => `  ${fieldName(field).padEnd(width)}  ${field.guard}`),
    ...(rest > 0 ? [`  and ${rest} more, which ${fullList} lists`] : []),
  ].map((line) => printable(clip(line)));
}
