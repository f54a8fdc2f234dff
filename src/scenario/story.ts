import { resolve } from 'node:path';
import type { GherkinDocument, Pickle, PickleStep } from '@cucumber/messages';
import type { Location } from '../files/setup-error.ts';
import { gherkinNodes } from '../report/gherkin-nodes.ts';
import { argumentLines } from '../report/results.ts';

/** "And" after a "Then" counts as a "Then" to Gherkin, and "*" as nothing, so our own actions are known by their words. */
const ACTS =
  /^upstream |^the watermark advances |^the broker restarts|^the lost messages? arrives? |^(downstream|the "[^"]*" output) (stalls|resumes)|^the "[^"]*" service (?!was )/;
const DISTURBS =
  /^(the ("[^"]*" )?stage|copy \d+) is (killed|sent SIGTERM|frozen|thawed|restarted|cut off|reconnected)|^another copy /;
const AWAITS_PANES = /^(these panes come out:|no pane comes out)$/;
const RUNS_JOB =
  /^the ("[^"]*" )?job (runs( again| and fails| out of disk space)?$|is restarted$|is killed (after reading|during call) )/;

/** The text of a scenario, and how far it has got. */
export class Story {
  readonly file: string;
  private at = -1;
  private readonly scripted = new Set<number>();
  /** For each step of the vocabulary that has run, the keyword that it is defined with. */
  private readonly keywords = new Map<number, string>();
  private readonly scene: string[][] = [];

  constructor(
    readonly pickle: Pickle,
    private readonly document: GherkinDocument,
  ) {
    this.file = resolve(pickle.uri);
  }

  get step(): PickleStep | undefined {
    return this.pickle.steps[this.at];
  }

  get location(): Location {
    const id = this.step?.astNodeIds[0] ?? this.pickle.astNodeIds[0];
    return { file: this.file, line: gherkinNodes(this.document).get(id ?? '')?.line };
  }

  /** Whether anything is still to be done to the stage, so that its input must stay open. */
  get goesOn(): boolean {
    return this.pickle.steps.slice(this.at + 1).some(acts);
  }

  /** Whether a later step is about panes, which the end of the input would flush. */
  get awaitsPanes(): boolean {
    return this.pickle.steps.slice(this.at + 1).some(({ text }) => AWAITS_PANES.test(text));
  }

  /** Whether a step of the user's may have done something that the script does not record. */
  get hasUnscriptedStep(): boolean {
    return this.pickle.steps.slice(0, this.at).some((step, index) => acts(step) && !this.scripted.has(index));
  }

  /** Whether it says itself when its batch jobs run. */
  get runsJobs(): boolean {
    return this.says(RUNS_JOB);
  }

  get onlySetsScene(): boolean {
    return this.scene.length > 0 && this.scene.length === this.pickle.steps.length;
  }

  /** The steps that set the scene, as Gherkin. */
  get given(): string[][] {
    return this.scene;
  }

  begin(step: PickleStep | undefined): void {
    this.at = step ? this.pickle.steps.findIndex(({ id }) => id === step.id) : this.pickle.steps.length;
  }

  markScripted(): void {
    this.scripted.add(this.at);
  }

  markKeyword(keyword: string): void {
    this.keywords.set(this.at, keyword);
  }

  /** Whether no step is of this kind, whatever keyword it was written with. A user's own step may be of any kind. */
  lacks(keyword: 'When' | 'Then'): boolean {
    return this.keywords.size === this.pickle.steps.length && ![...this.keywords.values()].includes(keyword);
  }

  markScene(): void {
    const { step } = this;
    if (step && this.scene.at(-1)?.[0] !== step.text) this.scene.push([step.text, ...argumentLines(step)]);
  }

  says(pattern: RegExp): boolean {
    return this.pickle.steps.some(({ text }) => pattern.test(text));
  }
}

function acts({ type, text }: PickleStep): boolean {
  return (
    type === 'Action' || type === 'Context' || ACTS.test(text) || DISTURBS.test(text) || RUNS_JOB.test(text)
  );
}
