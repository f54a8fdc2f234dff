import { resolve } from 'node:path';
import type { GherkinDocument, Pickle, PickleStep } from '@cucumber/messages';
import type { Location } from '../contract/files/setup-error.ts';
import { gherkinNodes } from '../report/gherkin/gherkin-nodes.ts';
import { argumentLines } from '../report/results.ts';

export type Keyword = 'Given' | 'When' | 'Then';

/** What a step declares about itself, so that other steps of the scenario can take it into account. */
export interface StepTraits {
  /** The step acts on the stage or its surroundings, so the input must still be open. Every `When` does. */
  acts?: boolean;
  closesInput?: boolean;
  runsJobs?: boolean;
  cutsBroker?: boolean;
  usesTables?: boolean;
  appliesLoad?: boolean;
  isAboutLoad?: boolean;
  awaitsPanes?: boolean;
  /** The step shows that the scenario sends invalid messages on purpose. */
  expectsBadInput?: boolean;
  expectsFailingExit?: boolean;
  /** The step has something to judge even if nothing is sent. */
  needsNoInput?: boolean;
  /** The law that the step checks. */
  law?: string;
  /** The route whose calls the step counts. */
  countedRoute?: string;
  /** The key whose tombstone the step expects downstream. */
  deletedKey?: string;
}

/** `keyword` is the one that the step is defined with. A user's own step has none, and no traits. */
export type StepMeaning = StepTraits & { keyword?: Keyword };

/** The text of a scenario, and how far it has got. */
export class ScenarioText {
  readonly file: string;
  private at = -1;
  private readonly scripted = new Set<number>();
  private resolved?: StepMeaning[];
  private readonly scene: string[][] = [];

  constructor(
    readonly pickle: Pickle,
    private readonly document: GherkinDocument,
    private readonly meaningOf: (text: string) => StepMeaning,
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

  /** Resolved on first use, since a law's traits are known only once the plugins have been loaded. */
  private get meanings(): StepMeaning[] {
    this.resolved ??= this.pickle.steps.map(({ text, type }) => {
      const meaning = this.meaningOf(text);
      // Gherkin takes "And" after "Then" for a "Then", and "*" for nothing, so the written keyword is not enough.
      return { ...meaning, acts: meaning.acts || type === 'Action' || type === 'Context' };
    });
    return this.resolved;
  }

  /** The steps after the current one. */
  get later(): StepMeaning[] {
    return this.meanings.slice(this.at + 1);
  }

  /** The steps between the last action and the next. */
  get turn(): StepMeaning[] {
    const start = this.meanings.findLastIndex(({ acts }, index) => acts && index < this.at) + 1;
    const end = this.meanings.findIndex(({ acts }, index) => acts && index > this.at);
    return this.meanings.slice(start, end < 0 ? undefined : end);
  }

  /** Whether anything is still to be done to the stage, so that its input must stay open. */
  get hasLaterAction(): boolean {
    return this.later.some(({ acts }) => acts);
  }

  /** Whether a later step is about panes, which the end of the input would flush. */
  get awaitsPanes(): boolean {
    return this.later.some(({ awaitsPanes }) => awaitsPanes);
  }

  /** Whether a step of the user's may have done something that the script does not record. */
  get hasUnscriptedStep(): boolean {
    return this.meanings
      .slice(0, this.at)
      .some(({ acts, keyword }, index) => acts && !keyword && !this.scripted.has(index));
  }

  get isOnlySetup(): boolean {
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

  /** Whether no step is of this kind, whatever keyword it was written with. A user's own step may be of any kind. */
  lacks(keyword: 'When' | 'Then'): boolean {
    return this.meanings.every((step) => step.keyword && step.keyword !== keyword);
  }

  markAsSetup(): void {
    const { step } = this;
    if (step && this.scene.at(-1)?.[0] !== step.text) this.scene.push([step.text, ...argumentLines(step)]);
  }

  /** Whether any step has this trait, with this value. */
  says<Trait extends keyof StepTraits>(trait: Trait, value: StepTraits[Trait] | true = true): boolean {
    return this.meanings.some((step) => step[trait] === value);
  }
}
