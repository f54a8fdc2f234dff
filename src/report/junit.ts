import { describeAccepted } from './accepted-text.ts';
import { waiversOf } from './json.ts';
import { NO_VERDICT, type RunOutcome } from './outcome.ts';
import type { ScenarioResult } from './results.ts';
import { escapeMarkup, printableLines } from './text.ts';

interface TestCase {
  classname: string;
  name: string;
  seconds: number;
  /** Absent for a pass. */
  result?: { kind: 'failure' | 'error' | 'skipped'; text: string };
  output: string[];
}

/** Cucumber's own JUnit report cannot tell an error from a failure, and does not escape all that a stage may say. */
export function junitReport(scenarios: ScenarioResult[], outcome: RunOutcome): string {
  const cases = scenarios.map((scenario) => testCaseOf(scenario, outcome.scenarioErrors.get(scenario)));
  const shown = new Set(outcome.scenarioErrors.values());
  const text = outcome.errors.filter((error) => !shown.has(error)).join('\n\n');
  if (text) {
    const result = { kind: 'error', text } as const;
    cases.push({ classname: 'stagecheck', name: NO_VERDICT, seconds: 0, result, output: [] });
  }
  const count = (kind: string): number => cases.filter(({ result }) => result?.kind === kind).length;
  const suite = attributes({
    name: 'Cucumber',
    time: cases.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(3),
    tests: cases.length,
    skipped: count('skipped'),
    failures: count('failure'),
    errors: count('error'),
    timestamp: new Date(performance.timeOrigin).toISOString(),
  });
  const waivers = waiversOf(scenarios).map(
    ({ contract, name, reason }) =>
      `<property ${attributes({ name: `waived by ${contract}: ${name}`, value: reason })}/>`,
  );
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuite ${suite}>`,
    ...(waivers.length > 0 ? [`  <properties>${waivers.join('')}</properties>`] : []),
    ...cases.flatMap(testCaseElement),
    '</testsuite>\n',
  ].join('\n');
}

function testCaseOf(scenario: ScenarioResult, error: string | undefined): TestCase {
  const { feature, file, distinctName, seconds, steps, notes, accepted = [] } = scenario;
  return {
    classname: feature || file,
    name: distinctName,
    seconds,
    result: error === undefined ? resultOf(scenario) : { kind: 'error', text: error },
    output: [
      ...steps.map(({ keyword, text }) => `${keyword} ${text}`),
      ...accepted.map(describeAccepted),
      ...notes,
    ],
  };
}

function resultOf({ status, message = '', failedStep, skipped, law }: ScenarioResult): TestCase['result'] {
  if (status === 'failed') {
    const where = failedStep ? `${failedStep.keyword} ${failedStep.text}` : 'After the last step';
    return { kind: 'failure', text: law ? message : `${message}\n\n${where}` };
  }
  return status === 'skipped' ? { kind: 'skipped', text: skipped ?? '' } : undefined;
}

function testCaseElement({ classname, name, seconds, result, output }: TestCase): string[] {
  const lines = [`  <testcase ${attributes({ classname, name, time: seconds.toFixed(3) })}>`];
  if (result) {
    const { kind, text } = result;
    lines.push(
      `    <${kind} ${attributes({ message: text.split('\n')[0] ?? '' })}>${xmlText(text)}</${kind}>`,
    );
  }
  if (output.length > 0) lines.push(`    <system-out>${xmlText(output.join('\n'))}</system-out>`);
  return [...lines, '  </testcase>'];
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}="${xmlText(String(value))}"`)
    .join(' ');
}

function xmlText(text: string): string {
  return printableLines(text).map(escapeMarkup).join('\n');
}
