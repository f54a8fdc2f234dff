import { contractFindings } from '../contract-diff.ts';
import { swapped } from '../contract-schemas.ts';
import { reservationFindings } from '../evolution/reservations.ts';
import { type ContractChange, findingsOf } from '../finding.ts';
import type { Operands } from '../operands.ts';
import { checkVersion, type VersionCheck } from '../version.ts';
import { type Compatibility, inclusionOf, worstOf } from './inclusion.ts';
import type { Sides } from './wording.ts';

type Direction = 'backward' | 'forward';
export type Mode = Direction | 'full';

/** The document that `diff --json` prints. */
export interface SchemaComparison {
  verdict: Compatibility;
  /** The witness of the first breaking change that has one. */
  witness?: string;
  compared: Operands['kind'];
  mode: Mode;
  strict: boolean;
  findings: (ContractChange & { direction: Direction })[];
  version?: VersionCheck;
}

const BACKWARD: Sides = { from: 'OLD', to: 'NEW' };

export function compareOperands(operands: Operands, mode: Mode, strict: boolean): SchemaComparison {
  const directions: Direction[] = mode === 'full' ? ['backward', 'forward'] : [mode];
  const findings = directions.flatMap((direction, index) =>
    [
      ...findingsIn(operands, direction, strict),
      ...(index === 0 ? reservationFindings(operands, strict) : []),
    ].map((finding) => ({ ...finding, direction })),
  );
  // The version bump is always judged from OLD to NEW, whatever the mode.
  const backward = (): ContractChange[] =>
    mode === 'forward'
      ? findingsIn(operands, 'backward', strict)
      : findings.filter(({ direction }) => direction === 'backward');
  return {
    verdict: worstOf(
      findings.flatMap(({ weight }) => (weight === 'breaking' || weight === 'unknown' ? weight : [])),
    ),
    witness: findings.find(({ witness }) => witness !== undefined)?.witness,
    compared: operands.kind,
    mode,
    strict,
    findings,
    version:
      operands.kind === 'contract'
        ? checkVersion(operands.old.version, operands.next.version, backward())
        : undefined,
  };
}

function findingsIn(operands: Operands, direction: Direction, strict: boolean): ContractChange[] {
  const sides = direction === 'backward' ? BACKWARD : swapped(BACKWARD);
  const ordered = <T>({ old, next }: { old: T; next: T }): [T, T] =>
    direction === 'backward' ? [old, next] : [next, old];
  if (operands.kind === 'schema') return findingsOf(inclusionOf(...ordered(operands), { strict, sides }));
  const [before, after] = ordered(operands);
  return contractFindings({ before, after, sides, strict });
}
