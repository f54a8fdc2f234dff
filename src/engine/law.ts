import type { Contract } from '../contract/contract.ts';
import type { LawDeclaration } from '../contract/promises/known-laws.ts';
import type { Stage } from '../contract/stage.ts';
import type { Subject } from '../contract/subject.ts';
import type { Fault } from '../core/fault.ts';
import type { Verdict } from '../core/verdict.ts';
import { withoutMargin } from '../core/without-margin.ts';
import type { EarlyRun } from './early/early-runs.ts';
import type { Session } from './session.ts';
import { EXAMPLES, GENERATED, type Source, type Traffic } from './traffic.ts';
import { runTrials, type Trials } from './trials.ts';

export interface Inapplicable {
  no: string;
  /** Another law judges the same thing here, so a promise of this one is not left untested. */
  isCovered?: boolean;
}

/** Says whether a law has a meaning for a stage or a pipeline. */
export interface Condition<Params = unknown> {
  (subject: Subject, params: Params): true | Inapplicable;
  /** The `Given` step that asks the same. */
  sentence?: string;
  /** The contract alone decides the condition, so promising the law without meeting it is an error in the contract. */
  isOfContract?: boolean;
}

export type Judge<Params = never> = (session: Session, traffic: Traffic, params: Params) => Promise<Verdict>;

/** One scenario of a law: messages to send, and a way to judge the stage on them. */
export interface Part<Params = never> {
  title: string;
  /** Its `Then` step. */
  sentence: string;
  /** The name under which this part alone can be waived. */
  name?: string;
  applies: Condition<Params>[];
  sends: Source[];
  judge: Judge<Params>;
}

/** A contract with its implementations, or with no `contract`, the stages of a pipeline. */
export interface Listing {
  contract?: Contract;
  stages: readonly Stage[];
}

/** All that stagecheck knows of a law. Its step, its feature, its page and its keys in a contract come from this. */
export interface Law<Params = never> extends LawDeclaration {
  about: string;
  /** Whether `check` includes the law when no law is named. A promised law is always included. */
  isListed(listing: Listing): boolean;
  /** The law is about how the stages of a pipeline work together, and not about any one stage. */
  isOfPipelines: boolean;
  /** The law is judged from contracts alone. */
  runsNothing?: boolean;
  applies: Condition<Params>[];
  parts: Part<Params>[];
  /** The scripts that these parts will want if the stage is sound, so that they can be run early. */
  earlyRuns?(session: Session, traffic: Traffic, parts: Part<Params>[]): Promise<EarlyRun[]>;
  /** Whether `explains` could be true of a fault, as far as can be told without a run. */
  mayExplain?(fault: Fault): boolean;
  /** Whether a fault that another law has found is really one of this law. */
  explains?(fault: Fault, session: Session, traffic: Traffic): Promise<boolean>;
}

type OneOrMore<T> = T | T[];

type PartDefinition<Params> = Partial<Omit<Part<Params>, 'applies' | 'judge'>> & {
  applies?: OneOrMore<Condition<Params>>;
} & ({ trials: Trials<Params> } | { judge: Judge<Params> });

export type LawDefinition<Params = never> = Pick<Law<Params>, 'name' | 'about'> &
  Partial<Omit<Law<Params>, 'applies' | 'parts'>> & { applies?: OneOrMore<Condition<Params>> } & (
    | (Omit<PartDefinition<Params>, 'name'> & ({ trials: Trials<Params> } | { judge: Judge<Params> }))
    | { parts: PartDefinition<Params>[] }
  );

/** Fills in what a definition leaves out. */
export function defineLaw<Params = never>(definition: LawDefinition<Params>): Law<Params> {
  const { name, about, params, promise, isOfPipelines = false } = definition;
  const partOf = (part: PartDefinition<Params>): Part<Params> => ({
    title: part.title ?? name,
    sentence: part.sentence ?? `it keeps the "${name}" law`,
    name: part.name,
    applies: [part.applies ?? []].flat(),
    sends: part.sends ?? [EXAMPLES, GENERATED],
    judge:
      'judge' in part
        ? part.judge
        : (session, traffic, given) => runTrials(session, name, part.trials, traffic, given),
  });
  return {
    name,
    about: withoutMargin(about),
    params,
    promise,
    isWaivableAtPointer: definition.isWaivableAtPointer,
    isOfPipelines,
    runsNothing: definition.runsNothing,
    isListed: definition.isListed ?? (({ contract }) => (isOfPipelines ? !contract : promise !== 'required')),
    applies: [definition.applies ?? []].flat(),
    parts:
      'parts' in definition
        ? definition.parts.map(partOf)
        : [partOf({ ...definition, name: undefined, applies: [] })],
    earlyRuns: definition.earlyRuns,
    mayExplain: definition.mayExplain,
    explains: definition.explains,
  };
}
