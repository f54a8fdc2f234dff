// The lines that make a finding go without a change to the stage: a bound in the input schema, or else a waiver.

import { displayPath } from '../contract/files/setup-error.ts';
import type { Subject } from '../contract/subject.ts';
import type { Fault, Remedy, Trigger } from '../core/fault.ts';
import { formatPointer, parsePointer } from '../core/json/pointer.ts';
import { stringifyJson } from '../core/json/stringify.ts';
import { type JsonObject, members } from '../core/json/value.ts';
import type { Law, Part } from '../engine/law.ts';
import { boundFor, waiverAgainst } from '../engine/triggers/conditions.ts';
import { pointerOf } from '../engine/triggers/named-places.ts';

const REASON = 'say why';
const MOST_POINTERS = 4;

export function remedyFor(fault: Fault, law: Law, part: Part, subject: Subject): Remedy {
  const { trigger, example } = fault;
  // Examples are sent whatever is waived, and a bound would make them invalid.
  const bound = trigger && !example ? boundAgainst(trigger) : undefined;
  if (bound) return bound;
  const isExcused =
    !example || (law.name === 'passthrough' && trigger?.at === pointerOf(subject.contract, fault));
  const ofValues =
    fault.kind === 'integer-spelling' ? fault.kind : trigger && isExcused && waiverAgainst(trigger);
  const names = ofValues
    ? [ofValues]
    : (pointersToWaive(fault, law, subject)?.map((at) => `${law.name} ${at}`) ?? [part.name ?? law.name]);
  const { file } = subject.contract;
  const isPlain = (name: string): boolean => !file.endsWith('.json') && /^[\w /*.~-]*[\w*]$/.test(name);
  return {
    action: 'waive',
    where: `under "waive" in ${subject.pipeline ? "each stage's contract" : displayPath(file)}`,
    lines: names.map((name) =>
      isPlain(name) ? `${name}: ${REASON}` : `${JSON.stringify(name)}: "${REASON}"`,
    ),
  };
}

function boundAgainst({ is, at }: Trigger): Remedy | undefined {
  if (at === undefined) return undefined;
  const path = parsePointer(at);
  const key = path.at(-1) ?? '';
  const onPresence: Record<string, JsonObject> = {
    absent: { required: [key] },
    present: { not: { required: [key] } },
  };
  const ofParent = onPresence[is];
  const keywords = ofParent ?? boundFor(is);
  const pointer = formatPointer(ofParent ? path.slice(0, -1) : path);
  return (
    keywords && {
      action: 'bound',
      where: `in the input schema, at ${pointer || 'the top'}`,
      lines: members(keywords).map(([keyword, value]) => `"${keyword}": ${stringifyJson(value)}`),
    }
  );
}

/** Every place where the fault showed, unless they are too many to list. */
function pointersToWaive(fault: Fault, law: Law, { contract }: Subject): string[] | undefined {
  const at = law.isWaivableAtPointer ? pointerOf(contract, fault) : undefined;
  const all = at ? [...new Set([at, ...fault.alsoSeen.filter((where) => where.startsWith('/'))])] : [];
  return all.length > 0 && all.length <= MOST_POINTERS ? all : undefined;
}
