import type { Fault } from './fault.ts';

/** `unknown`: the law applies, and we could not tell. `skipped`: it has no meaning here, or is waived. */
export type LawStatus = 'held' | 'broken' | 'unknown' | 'skipped';

/** What a law concluded. `statusOf` gives it in a word. */
export interface Verdict {
  /** How many messages it judged. */
  cases: number;
  faults: Fault[];
  /** Why it has no meaning here. */
  skipped?: string;
  /** Why it could not be judged. Further lines say what would help. */
  unknown?: string;
  /** The laws whose faults may be why it could not be judged. */
  blockedBy?: string[];
  /** What the verdict does not cover. */
  note?: string;
}

export const JUDGED_NOTHING = 'it had nothing to judge';

/** A law holds on evidence, and never merely because no fault was found. */
export function statusOf({ faults, unknown, skipped, cases }: Verdict): LawStatus {
  if (faults.length > 0) return 'broken';
  if (unknown !== undefined) return 'unknown';
  if (skipped !== undefined) return 'skipped';
  return cases > 0 ? 'held' : 'unknown';
}

/** Why a law did not hold. */
export function reasonOf(verdict: Verdict): string | undefined {
  if (statusOf(verdict) === 'held') return undefined;
  return verdict.faults[0]?.summary ?? verdict.unknown ?? verdict.skipped ?? JUDGED_NOTHING;
}

export function skipped(reason: string): Verdict {
  return { cases: 0, faults: [], skipped: reason };
}

export function unknown(reason: string): Verdict & { unknown: string } {
  return { cases: 0, faults: [], unknown: reason };
}

/** Unknown, because of a fault that belongs to one of these laws. */
export function blocked(
  laws: string[],
  reason = untilFixed(laws[0] as string),
): Verdict & { unknown: string } {
  return { ...unknown(reason), blockedBy: laws };
}

export function nothingGetsThrough(): Verdict {
  return blocked(['no-loss', 'conforms'], 'no message gets through the stage, so there is nothing to judge');
}

export function untilFixed(law: string): string {
  return `it cannot be judged until the fault under ${law} is fixed`;
}

export function isUntilFixed(reason: string): boolean {
  return /^it cannot be judged until the fault under \S+ is fixed$/.test(reason);
}

/** One verdict from those of a law's parts: broken outranks unknown, which outranks held, which outranks skipped. */
export function combine(verdicts: Verdict[]): Verdict {
  const withStatus = (status: LawStatus): Verdict[] => verdicts.filter((each) => statusOf(each) === status);
  const [unjudged] = withStatus('unknown');
  const areAllSkipped = withStatus('skipped').length === verdicts.length;
  return {
    cases: verdicts.reduce((sum, { cases }) => sum + cases, 0),
    faults: verdicts.flatMap(({ faults }) => faults),
    skipped: areAllSkipped ? verdicts[0]?.skipped : undefined,
    unknown: unjudged && reasonOf(unjudged),
    blockedBy: unjudged?.blockedBy,
    note: noteOf(new Set(verdicts.map(({ note }) => note))),
  };
}

/** Joins the sentences that apply into a verdict's note. */
export function noteOf(sentences: Iterable<string | false | undefined>, separator = ' '): string | undefined {
  return [...sentences].filter(Boolean).join(separator) || undefined;
}
