import type { ContractChange } from './finding.ts';

type Bump = 'none' | 'minor' | 'major';

export interface VersionCheck {
  old?: string;
  new?: string;
  needed: Bump;
  /** Absent if undecidable: a version is missing or is not semver, or a change is `unknown`. */
  enough?: boolean;
  /** The lowest version that would do. */
  least?: string;
  words: string;
}

interface Version {
  numbers: number[];
  isPrerelease: boolean;
}

const SEMVER = /^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(-[\w.-]+)?(?:\+[\w.-]+)?$/;
const CAUSES = {
  major: 'a breaking change',
  minor: 'an addition',
  none: 'no change',
};

/** Was the version raised enough for these findings? */
export function checkVersion(
  old: string | undefined,
  next: string | undefined,
  findings: ContractChange[],
): VersionCheck {
  const has = (...weights: string[]): boolean => findings.some(({ weight }) => weights.includes(weight));
  const needed: Bump = has('breaking') ? 'major' : has('added', 'assumed') ? 'minor' : 'none';
  const base = { old, new: next, needed };
  const [before, after] = [parse(old), parse(next)];
  if (!before || !after) {
    const [side, text] = before ? ['NEW', next] : ['OLD', old];
    const why = text === undefined ? `${side} has no version` : `"${text}" is not of the form 1.2.3`;
    return { ...base, words: `The version was not checked: ${why}.` };
  }
  const step = `${old} to ${next}`;
  const reaches = (bump: Bump): boolean => compare(after.numbers, leastAfter(before, bump)) >= 0;
  const isBack = compare(after.numbers, before.numbers) === 0 && after.isPrerelease && !before.isPrerelease;
  if (isBack || !reaches('none'))
    return { ...base, enough: false, words: `The version goes back, from ${step}.` };
  const least = leastAfter(before, needed).join('.');
  if (!reaches(needed))
    return {
      ...base,
      enough: false,
      least,
      words: `The version is not raised enough (${step}): ${CAUSES[needed]} needs ${least}.`,
    };
  if (has('unknown') && !reaches('major'))
    return {
      ...base,
      words: `The version (${step}) is enough only if what could not be decided is harmless.`,
    };
  return {
    ...base,
    enough: true,
    least,
    words: `The version (${step}) is enough${needed === 'none' ? '' : ` for ${CAUSES[needed]}`}.`,
  };
}

function parse(text: string | undefined): Version | undefined {
  const [matched, major, minor = '0', patch = '0', prerelease] = SEMVER.exec(text ?? '') ?? [];
  return matched
    ? { numbers: [major, minor, patch].map(Number), isPrerelease: Boolean(prerelease) }
    : undefined;
}

/** The lowest version with this bump. As with npm's `^`, below 1.0.0 the first non-zero number marks breaking changes. */
function leastAfter({ numbers, isPrerelease }: Version, bump: Bump): number[] {
  if (bump === 'none' || isPrerelease) return numbers;
  const leading = numbers[0] ? 0 : numbers[1] ? 1 : 2;
  const raised = Math.min(2, bump === 'major' ? leading : leading + 1);
  return numbers.map((number, index) => (index < raised ? number : index === raised ? number + 1 : 0));
}

function compare(left: number[], right: number[]): number {
  return left.map((number, index) => number - (right[index] ?? 0)).find((gap) => gap !== 0) ?? 0;
}
