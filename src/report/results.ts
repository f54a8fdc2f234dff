import type {
  Attachment,
  Envelope,
  GherkinDocument,
  Pickle,
  PickleStep,
  TestStepResult,
} from '@cucumber/messages';
import { beginActivity } from '../core/activity.ts';
import type { Fault } from '../core/fault.ts';
import { faultKey } from '../core/finding.ts';
import { describeFaults } from './fault-text.ts';
import { gherkinNodes } from './gherkin/gherkin-nodes.ts';
import { docString } from './gherkin/gherkin-text.ts';
import type { LawResult } from './law-results.ts';
import {
  FOUND_MEDIA_TYPE,
  type FoundRecord,
  RECORD_MEDIA_TYPE,
  type StepRecord,
  type SubjectRecord,
} from './record.ts';

/** `error` is no verdict on the stage: a bad file, an unknown step, a stage that cannot start. */
export type Status = 'passed' | 'failed' | 'skipped' | 'error';

export interface StepResult {
  keyword: string;
  text: string;
  /** Its doc string or table, as Gherkin. */
  argument: string[];
  line: number;
}

export interface ScenarioResult {
  feature: string;
  name: string;
  /** Its name, with a number where an earlier scenario has the same name and feature name. The same in every shard. */
  distinctName: string;
  file: string;
  line: number;
  tags: string[];
  steps: StepResult[];
  status: Status;
  seconds: number;
  /** Absent where it went wrong after its last step. */
  failedStep?: StepResult;
  isUndefined?: boolean;
  message?: string;
  subject?: SubjectRecord;
  faults: Fault[];
  skipped?: string;
  /** The law that it is a part of, in `check`, `compare` and `replay`. */
  law?: LawResult;
  /** That part of the law could not be judged, though nothing was wrong with the set-up. */
  isUnknown?: boolean;
  coverage?: StepRecord['coverage'];
  /** The accepted findings of its law, if it is the law's first part. */
  accepted?: StepRecord['accepted'];
  run?: StepRecord['run'];
  example?: StepRecord['example'];
  strength?: StepRecord['strength'];
  notes: string[];
  /** What its steps attached for a reader. */
  attachments?: Attachment[];
  /** It is still running, and holds the faults that have been announced so far. */
  isUnfinished?: boolean;
}

interface Running {
  result: ScenarioResult;
  steps: Map<string, StepResult | undefined>;
  step?: StepResult;
  endActivity(): void;
}

/** Folds Cucumber's stream of messages into one result for each scenario. Every report of ours starts here. */
export class Results {
  readonly scenarios: ScenarioResult[] = [];
  readonly parseErrors: { file: string; line: number; message: string }[] = [];
  /** The expression of every step that is defined, ours and the user's. */
  expressions: string[] = [];
  /** What went wrong outside any scenario. */
  readonly errors: string[] = [];
  total = 0;
  /** The announced faults that are still being shrunk. */
  readonly shrinking = new WeakSet<Fault>();
  /** False where the runner says that the run failed, whatever its scenarios say. */
  success = true;
  private readonly nodes = new Map<string, { keyword: string; line: number; feature: string }>();
  private readonly pickles = new Map<string, Pickle & { distinctName: string }>();
  private readonly nameCounts = new Map<string, number>();
  private readonly cases = new Map<string, NonNullable<Envelope['testCase']>>();
  private readonly finished = new Set<string>();
  private readonly unfinished = new Map<string, ScenarioResult>();
  private readonly running = new Map<string, Running>();

  /** `onChange` gets each scenario that ends, and each unfinished one that has a new fault. */
  constructor(private readonly onChange: (result: ScenarioResult) => void = () => {}) {}

  /** All results so far, with those that are bound to fail and have not yet ended. */
  get soFar(): ScenarioResult[] {
    return [...this.scenarios, ...this.unfinished.values()];
  }

  /** Adds a fault to a scenario that has not ended, in place of any earlier form of that fault. */
  announce(scenario: ScenarioResult, fault: Fault, isShrunk: boolean): void {
    const key = placeOf(scenario);
    const known = this.unfinished.get(key)?.faults ?? [];
    const at = known.findIndex((each) => faultKey(each) === faultKey(fault));
    if ((at >= 0 && !isShrunk) || this.finished.has(key)) return;
    if (!isShrunk) this.shrinking.add(fault);
    const faults = at < 0 ? [...known, fault] : known.with(at, fault);
    const result: ScenarioResult = {
      ...scenario,
      law: scenario.law && { ...scenario.law, faults },
      status: 'failed',
      message: describeFaults(faults),
      faults,
      isUnfinished: true,
    };
    this.unfinished.set(key, result);
    this.onChange(result);
  }

  /** Takes the result of a scenario that has ended, or of a part of a law. */
  finish(result: ScenarioResult): void {
    this.unfinished.delete(placeOf(result));
    this.finished.add(placeOf(result));
    this.scenarios.push(result);
  }

  add({ gherkinDocument, parseError, pickle, stepDefinition, testCase, ...event }: Envelope): void {
    if (gherkinDocument) this.index(gherkinDocument);
    if (parseError)
      this.parseErrors.push({
        file: parseError.source.uri ?? '',
        line: parseError.source.location?.line ?? 1,
        message: parseError.message,
      });
    if (pickle) this.pickles.set(pickle.id, { ...pickle, distinctName: this.distinctName(pickle) });
    if (stepDefinition) this.expressions.push(stepDefinition.pattern.source);
    if (testCase) this.total = this.cases.set(testCase.id, testCase).size;
    if (event.testRunHookFinished?.result.status === 'FAILED')
      this.errors.push(event.testRunHookFinished.result.message ?? '');
    if (event.testRunFinished) this.success = event.testRunFinished.success;
    if (event.testCaseStarted) this.start(event.testCaseStarted.id, event.testCaseStarted.testCaseId);

    const { attachment, testStepStarted, testStepFinished, testCaseFinished } = event;
    const running = this.running.get(
      (attachment ?? testStepStarted ?? testStepFinished ?? testCaseFinished)?.testCaseStartedId ?? '',
    );
    if (!running) return;
    if (testStepStarted) running.step = running.steps.get(testStepStarted.testStepId);
    if (attachment?.mediaType === FOUND_MEDIA_TYPE) {
      const { subject, fault, isShrunk } = JSON.parse(attachment.body) as FoundRecord;
      this.announce({ ...running.result, subject, failedStep: running.step }, fault, isShrunk);
    } else if (attachment?.mediaType === RECORD_MEDIA_TYPE) {
      for (const record of JSON.parse(attachment.body) as StepRecord[]) merge(running.result, record);
    } else if (attachment) (running.result.attachments ??= []).push(attachment);
    if (testStepFinished)
      conclude(
        running.result,
        testStepFinished.testStepResult,
        running.steps.get(testStepFinished.testStepId),
      );
    if (testCaseFinished && !testCaseFinished.willBeRetried) {
      running.endActivity();
      this.finish(running.result);
      this.onChange(running.result);
    }
  }

  private index(document: GherkinDocument): void {
    for (const [id, node] of gherkinNodes(document))
      this.nodes.set(id, { ...node, feature: document.feature?.name ?? '' });
  }

  private distinctName({ name, astNodeIds }: Pickle): string {
    const feature = this.nodes.get(astNodeIds[0] ?? '')?.feature;
    const claim = (wanted: string): string => {
      const key = `${feature}\n${wanted}`;
      const count = (this.nameCounts.get(key) ?? 0) + 1;
      this.nameCounts.set(key, count);
      return count === 1 ? wanted : claim(`${wanted} #${count}`);
    };
    return claim(name);
  }

  private start(startedId: string, caseId: string): void {
    const testCase = this.cases.get(caseId);
    const pickle = this.pickles.get(testCase?.pickleId ?? '');
    if (!pickle) throw new Error('an unknown scenario was started');
    const steps = new Map(pickle.steps.map((step) => [step.id, this.stepOf(step)]));
    const node = this.nodes.get(pickle.astNodeIds.at(-1) ?? '');
    const result: ScenarioResult = {
      feature: node?.feature ?? '',
      name: pickle.name,
      distinctName: pickle.distinctName,
      file: pickle.uri,
      line: node?.line ?? 1,
      tags: pickle.tags.map(({ name }) => name),
      steps: [...steps.values()],
      status: 'passed',
      seconds: 0,
      faults: [],
      notes: [],
    };
    const byTestStep = new Map(
      testCase?.testSteps.map(({ id, pickleStepId }) => [id, steps.get(pickleStepId ?? '')]),
    );
    const endActivity = beginActivity('subject', `scenario "${result.name}" (${result.file}:${result.line})`);
    this.running.set(startedId, { result, steps: byTestStep, endActivity });
  }

  private stepOf(step: PickleStep): StepResult {
    const node = this.nodes.get(step.astNodeIds[0] ?? '');
    return {
      keyword: node?.keyword.trim() ?? '*',
      text: step.text,
      argument: argumentLines(step),
      line: node?.line ?? 1,
    };
  }
}

function placeOf({ file, line, name }: ScenarioResult): string {
  return `${file}:${line} ${name}`;
}

export function argumentLines({ argument }: PickleStep): string[] {
  if (argument?.docString) return docString(argument.docString.content);
  const rows =
    argument?.dataTable?.rows.map(({ cells }) =>
      cells.map(({ value }) => value.replace(/[\\|]/g, '\\$&').replaceAll('\n', '\\n')),
    ) ?? [];
  const width = (column: number): number =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0);
  const widths = rows[0]?.map((_, column) => width(column)) ?? [];
  return rows.map(
    (row) => `  | ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(' | ')} |`,
  );
}

function merge(result: ScenarioResult, { faults = [], notes = [], ...rest }: StepRecord): void {
  Object.assign(result, rest);
  result.faults.push(...faults);
  result.notes.push(...notes);
}

function conclude(
  result: ScenarioResult,
  { status, message, exception, duration }: TestStepResult,
  step: StepResult | undefined,
): void {
  result.seconds += duration.seconds + duration.nanos / 1e9;
  if (status === 'PASSED' || result.status === 'failed' || result.status === 'error') return;
  if (status === 'SKIPPED') {
    result.status = 'skipped';
    return;
  }
  const isSetup = exception?.type === 'SetupError';
  result.status = status === 'FAILED' && !isSetup ? 'failed' : 'error';
  result.failedStep = step;
  result.isUndefined = status === 'UNDEFINED';
  result.message =
    status === 'PENDING'
      ? 'This step is pending.'
      : isSetup
        ? exception.message
        : (message ?? exception?.message);
}
