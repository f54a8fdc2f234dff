// Which faults an accepted finding stands for.

import type { Contract } from '../../contract/contract.ts';
import { type Fault, inputOf, type Trigger } from '../../core/fault.ts';
import { formatPointer } from '../../core/json/pointer.ts';
import { describeTrigger, meets } from '../triggers/conditions.ts';
import { pointerOf } from '../triggers/named-places.ts';

/** A fault that a team knows of. Nothing in it depends on the seed. */
export interface Accepted {
  law: string;
  /** The part of the law, where it has several. */
  part?: string;
  kind: string;
  /** Where in the message it shows. Absent for anywhere. */
  at?: string;
  /** Absent where no one value sets it off. `various` stands for more triggers or places than a file should list. */
  when?: Trigger | 'various';
  /** It takes more than one message to show. */
  needsSeveral?: boolean;
  /** For the reader only. */
  summary: string;
}

/** A fault, and the part of a law that found it. */
export interface Sighting extends Pick<Accepted, 'law' | 'part'> {
  fault: Fault;
}

/** How many findings of one kind are listed before one wider finding replaces them. */
const MOST = { placesOfOneTrigger: 2, ofOneKind: 12 };

function kindOf({ law, kind, place, summary }: Fault): string {
  // A law that gives its faults no kind tells them apart only by their words.
  if (kind === law) return summary.replace(/"(?:\\.|[^"\\])*"|\d+(?:[.,]\d+)*/g, '…');
  const pointer = ` ${formatPointer(place ?? [])}`;
  return kind.endsWith(pointer) ? kind.slice(0, -pointer.length) : kind;
}

function isOfKind(entry: Accepted, { law, part, kind }: Pick<Accepted, 'law' | 'part' | 'kind'>): boolean {
  return entry.law === law && entry.part === part && entry.kind === kind;
}

export function triggerOf({ when }: Accepted): Trigger | undefined {
  return when === 'various' ? undefined : when;
}

export function standsFor(entry: Accepted, { fault, ...where }: Sighting, contract: Contract): boolean {
  const { at, when, needsSeveral } = entry;
  // Whether a second law repeats a fault may depend on how far there was time to shrink it.
  const isRepeat = entry.law === fault.sameAs && entry.kind === kindOf(fault);
  if (!isRepeat && !isOfKind(entry, { ...where, kind: kindOf(fault) })) return false;
  if (needsSeveral && fault.input.length < 2) return false;
  if (when === 'various') return true;
  const pointer = pointerOf(contract, fault);
  if (!when) return !fault.trigger && at === pointer;
  return (at ?? pointer) === pointer && inputOf(fault).some((message) => meets(contract, message, when));
}

/** Before a fault is shrunk, nothing shows what sets it off, so any finding of its kind may stand for it. */
export function mayStandFor(entry: Accepted, fault: Fault, isShrunk: boolean, contract: Contract): boolean {
  if (isShrunk) return standsFor(entry, { law: fault.law, part: entry.part, fault }, contract);
  return entry.law === fault.law && (fault.kind === fault.law || entry.kind === kindOf(fault));
}

/** The list with a finding for this fault: the narrowest that stays true for other seeds. */
export function withAccepted(
  list: Accepted[],
  { fault, ...where }: Sighting,
  contract: Contract,
): Accepted[] {
  const { trigger, summary } = fault;
  const base = { ...where, kind: kindOf(fault) };
  const ofKind = list.filter((entry) => isOfKind(entry, base));
  const replacing = (old: Accepted[], entry: Accepted): Accepted[] => [
    ...list.filter((each) => !old.includes(each)),
    entry,
  ];
  if (ofKind.length >= MOST.ofOneKind) return replacing(ofKind, { ...base, when: 'various', summary });
  // A value that fails in many fields, or in a made-up one, would fail in yet other fields with the next seed.
  if (trigger && trigger.is !== 'absent' && trigger.is !== 'present') {
    const alike = ofKind.filter((entry) => triggerOf(entry)?.is === trigger.is);
    if (trigger.at === undefined || alike.length >= MOST.placesOfOneTrigger)
      return replacing(alike, { ...base, when: { is: trigger.is }, summary });
  }
  const needsSeveral = (!trigger && fault.extent === 'shrunk' && fault.input.length > 1) || undefined;
  return [...list, { ...base, at: pointerOf(contract, fault), when: trigger, needsSeveral, summary }];
}

/** Where and when, as in `at /total, when /count zero`. */
export function describeScope({ part, at, when, needsSeveral }: Accepted): string {
  const words = [
    part,
    at && at !== (when as Trigger | undefined)?.at && `at ${at}`,
    when && (when === 'various' ? 'on various inputs' : `when ${describeTrigger(when)}`),
    needsSeveral && 'among several messages',
  ];
  return words.filter(Boolean).join(', ');
}
