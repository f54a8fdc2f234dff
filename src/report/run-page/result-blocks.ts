import { isUtf8 } from 'node:buffer';
import { describeLocation } from '../../contract/files/setup-error.ts';
import type { Fault } from '../../core/fault.ts';
import { faultDescription } from '../fault-text.ts';
import { findingDescription } from '../finding-text.ts';
import { findingsOf, lawsOf } from '../findings.ts';
import type { FinishedRun } from '../formats.ts';
import type { Block, Text } from '../html/content.ts';
import { faultBlocks, stepsBlock } from '../html/fault-blocks.ts';
import { type LawResult, lawResults } from '../law-results.ts';
import { remarksIn, type SubjectRecord } from '../record.ts';
import type { ScenarioResult } from '../results.ts';
import { countStatuses, describeLaw, describeSubject } from '../run-text.ts';
import { clip } from '../text.ts';
import { TIMELINE_NAME } from '../timeline-svg.ts';

/** With more failures than this, the rest start folded, so that the page can be scanned. */
const MOST_UNFOLDED = 10;

/** The findings of the laws, the most pressing first, and then the scenarios that failed. */
export function failureBlocks(run: FinishedRun): Block[] {
  const findings = findingsOf(run.scenarios).map((finding) => {
    const [{ fault }] = finding.symptoms;
    const { repeat = '' } = run.advice.get(fault) ?? {};
    return {
      result: titled(
        lawsOf(finding).join(', '),
        finding.subject,
        finding.rank === 'extreme' ? 'only on extreme values' : '',
      ),
      mark: 'broken' as const,
      blocks: [
        ...faultBlocks(findingDescription(finding, keptIn(fault, run))),
        ...repeating(repeat),
        ...timelineOf(fault),
      ],
    };
  });
  const scenarios = run.scenarios
    .filter(({ status, law }) => status === 'failed' && !law)
    .map((each) => scenarioBlock(each, run));
  return [...findings, ...scenarios].map((block, at) => ({ ...block, isUnfolded: at < MOST_UNFOLDED }));
}

/** All that did not fail, folded: laws by their subject, and scenarios by their feature. */
export function otherResultBlocks(run: FinishedRun): Block[] {
  const laws = lawResults(run.scenarios).filter(({ status }) => status !== 'broken');
  const scenarios = run.scenarios.filter(({ status, law }) => status !== 'failed' && !law);
  return [
    ...folded(laws, ({ subject }) => describeSubject(subject), lawBlock),
    ...folded(
      scenarios,
      ({ feature, file }) => feature || file,
      (each) => scenarioBlock(each, run),
    ),
  ];
}

function folded<Result extends { status: string }>(
  results: Result[],
  groupOf: (result: Result) => string,
  blockOf: (result: Result) => Block,
): Block[] {
  return [...new Set(results.map(groupOf))].map((name) => {
    const group = results.filter((each) => groupOf(each) === name);
    return { fold: [name, { note: countStatuses(group) }], blocks: group.map(blockOf) };
  });
}

function lawBlock(result: LawResult): Block {
  const { law, status, reason, feature, repeat } = result;
  return {
    result: [{ strong: law }, { note: clip(describeLaw(result), 200) }],
    mark: status,
    blocks: [
      ...(status === 'unknown' && reason ? [{ log: reason }] : []),
      { log: feature.trim() },
      ...repeating(repeat),
    ],
  };
}

function scenarioBlock(scenario: ScenarioResult, run: FinishedRun): Extract<Block, { result: Text }> {
  const { distinctName, subject, status, file, line, tags, steps, failedStep, faults, skipped } = scenario;
  const message = run.outcome.scenarioErrors.get(scenario) ?? scenario.message;
  const place = describeLocation({ file, line: failedStep?.line ?? line });
  const step: Text = failedStep
    ? { code: `${failedStep.keyword} ${failedStep.text}` }
    : 'after the last step';
  return {
    result: titled(distinctName || 'Scenario', subject, [place, ...tags, skipped ?? []].flat().join(' · ')),
    mark: status,
    blocks: [
      stepsBlock(steps),
      ...(status === 'failed' ? [{ facts: [['Failed at', step]], layout: 'rows' } satisfies Block] : []),
      ...faults.flatMap((fault) => faultBlocks(faultDescription(fault, keptIn(fault, run)))),
      ...(faults.length === 0 && message ? [{ log: message }] : []),
      ...repeating(run.repeat(scenario)),
      ...faults.flatMap(timelineOf),
      ...attachmentsOf(scenario),
    ],
  };
}

function titled(name: string, subject: SubjectRecord | undefined, more: string): Text {
  return [
    { strong: name },
    { note: [subject ? describeSubject(subject) : '', more].filter(Boolean).join(' · ') },
  ];
}

function keptIn(fault: Fault, { advice }: FinishedRun): [string, string][] {
  const { keep } = advice.get(fault) ?? {};
  return keep ? [['Keep:', keep]] : [];
}

function repeating(command: string): Block[] {
  return command ? [{ title: 'Repeat', command }] : [];
}

function timelineOf({ timeline, summary }: Fault): Block[] {
  return timeline ? [{ timeline, caption: clip(summary) }] : [];
}

/** What a project's own steps logged or attached. Ours attach remarks and timelines too, for Cucumber's reports. */
function attachmentsOf(scenario: ScenarioResult): Block[] {
  const remarks = remarksIn(scenario);
  return (scenario.attachments ?? [])
    .filter(({ body, fileName }) => !remarks.includes(body) && !fileName?.startsWith(TIMELINE_NAME))
    .map(({ body, mediaType, contentEncoding, fileName: title = 'Attached' }): Block => {
      const bytes = Buffer.from(body, contentEncoding === 'BASE64' ? 'base64' : 'utf8');
      if (mediaType.startsWith('image/'))
        return { title, image: `data:${mediaType};base64,${bytes.toString('base64')}` };
      return { title, log: isUtf8(bytes) ? bytes.toString() : `${bytes.length} bytes of ${mediaType}` };
    });
}
