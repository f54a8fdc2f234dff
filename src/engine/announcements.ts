// A law gives its verdict only when it has done all its work. Faults are announced sooner, so that a run that is
// cut off loses none.

import { type Fault, hasRecurred } from '../core/fault.ts';
import { isMistakeInRule } from '../judge/checks/rules.ts';
import { isToBeJudged, waiverFor } from './applicability.ts';
import type { Law, Part } from './law.ts';
import type { Session } from './session.ts';

/** `isShrunk` is false for a fault whose smallest input is still being looked for. */
export type FaultListener = (fault: Fault, isShrunk: boolean) => void;

export interface Announcement {
  fault: Fault;
  isShrunk: boolean;
  law: Law;
  part: Part;
}

/** Whether a fault will be reported under its own law, as far as the fault itself shows. */
export function standsAlone(fault: Fault, isShrunk: boolean): boolean {
  return !fault.explainedBy && !isMistakeInRule(fault) && (!isShrunk || hasRecurred(fault));
}

/** Passes on the faults that a check of `laws` will report under its `own`. Laws share runs, so others show up too. */
export function announceFaults(
  session: Session,
  laws: Law[],
  own: Law[],
  onAnnouncement: (announcement: Announcement) => void,
): void {
  session.onFault = (fault, isShrunk) => {
    const { subject, contract, judging } = session;
    const law = own.find(({ name }) => name === fault.law);
    const part = law?.parts.find((each) => law.parts.length === 1 || each === judging);
    if (!law || !part || !standsAlone(fault, isShrunk)) return;
    if (waiverFor(contract, law, part) || !isToBeJudged(subject, law, part)) return;
    if (isShrunk && laws.some((other) => other.mayExplain?.(fault))) return;
    onAnnouncement({ fault, isShrunk, law, part });
  };
}
