import type { LawName } from '../contract/promises/names.ts';
import { formatPointer, generalise, type Path } from './json/pointer.ts';
import { stringifyJson } from './json/stringify.ts';
import type { Json } from './json/value.ts';
import type { Message } from './message.ts';

export type Fact = [label: string, text: string];

export type Language = 'go' | 'javascript' | 'jq' | 'php' | 'python';

/** One thing that a check saw wrong in one run. */
export interface Finding {
  /** `expectation` is a step in a user's own scenario. */
  law: LawName | 'expectation';
  /** Findings of one law and kind are one fault, wherever they show. */
  kind: string;
  summary: string;
  facts: Fact[];
  /** Where in the message, with `*` for each array index. Shrinking keeps it. */
  place?: Path;
  /** The usual cause, in words that name no language. */
  cause?: string;
  /** What to add to `cause` for a stage in one of these languages. */
  causeIn?: Partial<Record<Language, string>>;
  /** The name of the contract's rule that it is about. */
  rule?: string;
  /** The inputs that may have brought it about. Empty if any might have. */
  suspects: Message[];
  /** The law whose fault explains this one. */
  explainedBy?: LawName;
  /** The details rest on a guess at which input gave which output. Shrinking settles that before it is reported. */
  isLead?: boolean;
}

export function faultKey({ law, kind }: Pick<Finding, 'law' | 'kind'>): string {
  return `${law} ${kind}`;
}

type Failure = Pick<Finding, 'law' | 'kind' | 'place'>;

export function isSameFailure(left: Failure, right: Failure): boolean {
  return faultKey(left) === faultKey(right) && String(left.place) === String(right.place);
}

export function shown(value: Json | undefined): string {
  return value === undefined ? '(nothing)' : stringifyJson(value);
}

/** The `place` of a finding, and the fact that says where it is. */
export function located(
  root: Json | undefined,
  path: Path,
  ...facts: Fact[]
): Pick<Finding, 'place' | 'facts'> {
  return {
    place: generalise(root, path),
    facts: [['at', formatPointer(path) || '(the whole message)'], ...facts],
  };
}

export function times(count: number): string {
  return count === 1 ? 'once' : count === 2 ? 'twice' : counted(count, 'time');
}

export function counted(count: number, noun: string): string {
  // Not `toLocaleString`, whose tables take 10 ms to load.
  return `${String(count).replace(/(?<!\..*)\B(?=(\d{3})+\b)/g, ',')} ${noun}${count === 1 ? '' : 's'}`;
}
