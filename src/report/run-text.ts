// What the terminal and the run's page both say of a whole run.
import { counted } from '../core/finding.ts';
import { acceptedOf, type coveragesOf, type waiversOf } from './json.ts';
import { type LawResult, lawResults } from './law-results.ts';
import type { SubjectRecord } from './record.ts';
import type { ScenarioResult } from './results.ts';
import { clip, indent, printable } from './text.ts';

export const VERDICT_WORDS = { pass: 'Pass', fail: 'Fail', error: 'No verdict' };

const STATUSES = ['passed', 'held', 'failed', 'broken', 'skipped', 'unknown', 'error'];
const MOST_MISSED = 5;

/** As in "3 laws: 2 held, 1 broken, 90 messages judged". */
export function describeTotals(scenarios: ScenarioResult[]): string {
  const laws = lawResults(scenarios);
  const [noun, results] = laws.length > 0 ? ['law', laws] : ['scenario', scenarios];
  // The cases of `fits` are edges.
  const ofMessages = laws.filter(({ law }) => law !== 'fits');
  const counts = ofMessages.map(({ cases }) => cases).filter((cases) => cases > 0);
  // Laws that all judged the same number, as in a replay, judged the same messages.
  const cases =
    new Set(counts).size === 1 ? (counts[0] as number) : counts.reduce((sum, each) => sum + each, 0);
  const judged = ofMessages.length > 0 ? `, ${counted(cases, 'message')} judged` : '';
  const accepted = acceptedOf(scenarios).filter(({ state }) => state === 'seen').length;
  const known = accepted > 0 ? `, ${counted(accepted, 'finding')} accepted` : '';
  return `${counted(results.length, noun)}${results.length > 0 ? `: ${countStatuses(results)}` : ''}${known}${judged}`;
}

export function countStatuses(results: { status: string }[]): string {
  return STATUSES.flatMap((status) => {
    const count = results.filter((each) => each.status === status).length;
    return count === 0 ? [] : [`${count} ${status === 'error' ? 'could not run' : status}`];
  }).join(', ');
}

/** One line on what a law came to. */
export function describeLaw({ law, status, cases, reason = '', faults, gaps }: LawResult): string {
  if (status === 'held') return [counted(cases, law === 'fits' ? 'edge' : 'message'), ...gaps].join('; ');
  const sameAs = faults.every((fault) => fault.sameAs) ? faults[0]?.sameAs : undefined;
  return sameAs ? `the same fault as under ${sameAs}` : (reason.split('\n')[0] as string);
}

/** Notes on the run say what a pass does not cover, so they cannot bear on a broken law. Each is given once. */
export function notesThatBear(scenarios: ScenarioResult[]): string[] {
  const notes = new Set(
    scenarios.flatMap(({ law, notes }) => (law?.status === 'broken' ? (law.note ?? []) : notes)),
  );
  // One law's note may join several, of which another law has just one.
  return [...notes].filter((note) => ![...notes].some((other) => other !== note && other.includes(note)));
}

export function describeSubject({ name, how }: SubjectRecord): string {
  return printable(`${name} (${clip(how.replace(/\s+/g, ' '), 200)})`);
}

export function describeCoverage({
  contract,
  goals,
  missed,
}: ReturnType<typeof coveragesOf>[number]): string[] {
  const reached = goals
    .filter(({ total }) => total > 0)
    .map(({ name, reached, total }) => `${name} ${reached}/${total}`);
  const rest =
    missed.length > MOST_MISSED ? [`and ${missed.length - MOST_MISSED} more, which --json lists`] : [];
  const gaps =
    missed.length === 0 ? [] : ['Not reached:', ...indent([...missed.slice(0, MOST_MISSED), ...rest])];
  return [`Generated for ${contract}: ${reached.join(', ')}`, ...gaps].map((line) => printable(clip(line)));
}

export function describeWaiver({ contract, name, reason }: ReturnType<typeof waiversOf>[number]): string {
  return `Waived by ${contract}: ${name} (${reason})`;
}
