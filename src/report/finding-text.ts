import { describeTrigger } from '../engine/triggers/conditions.ts';
import {
  describeFault,
  descriptionLines,
  type FaultDescription,
  faultDescription,
  remedyRows,
} from './fault-text.ts';
import { type ReportedFinding, remediesOf } from './findings.ts';
import { clip, printable } from './text.ts';

/** A finding in full. `extras` are further labelled lines, such as the command that repeats it. */
export function describeFinding(finding: ReportedFinding, extras: [string, string][]): string[] {
  return descriptionLines(findingDescription(finding, extras));
}

export function findingDescription(
  finding: ReportedFinding,
  extras: [string, string][] = [],
): FaultDescription {
  const [{ fault }, ...others] = finding.symptoms;
  const alsoBreaks = others
    .filter((other) => !other.fault.sameAs)
    .map((other): [string, string] => ['Also breaks:', `${other.law}: ${clip(other.fault.summary)}`]);
  return faultDescription({ ...fault, remedy: undefined }, [
    ...alsoBreaks,
    ...remediesOf(finding).flatMap(remedyRows),
    ...extras,
  ]);
}

/** A finding with little more than its input. */
export function describeBriefly(
  { symptoms: [{ fault }] }: ReportedFinding,
  extras: [string, string][],
): string[] {
  return describeFault({ ...fault, alsoSeen: [], log: [], cause: undefined, remedy: undefined }, extras);
}

/** A finding on one line. */
export function foldFinding(finding: ReportedFinding): string {
  const { summary, trigger } = finding.symptoms[0].fault;
  const remedies = remediesOf(finding).map(
    ({ action, where, lines }) => `To ${action}: ${where}, add  ${lines.join(', ')}`,
  );
  const when = trigger ? [`When: ${describeTrigger(trigger)}.`] : [];
  return printable([clip(summary, 200), ...when, ...remedies].join(' '));
}
