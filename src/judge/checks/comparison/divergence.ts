import type { Contract } from '../../../contract/contract.ts';
import type { Finding } from '../../../core/finding.ts';
import { covers, type Places, valuesIn } from '../../../core/json/places.ts';
import { formatPointer } from '../../../core/json/pointer.ts';
import { typeOf } from '../../../core/json/value.ts';
import type { Message } from '../../../core/message.ts';
import { emittedBy, type History, messagesOf } from '../../../core/script/history.ts';
import { describeDamage } from '../damage.ts';
import { type Contrast, contrast, unmatched } from './contrast.ts';

/** `noisy` places hold another value on every run, so only their types are compared. */
export interface Leeway {
  ignore: Places;
  noisy: Places;
}

const SUMMARIES: Record<Contrast['kind'], string> = {
  changed: 'The two write different values.',
  missing: 'Only the old one has this output.',
  extra: 'Only the new one has this output.',
  stored: 'The two differ in what they store.',
  ending: 'One of the two fails, and the other does not.',
};

/** How a new implementation's run differs from an old one's. */
export function checkDivergence(
  older: History,
  newer: History,
  contract: Contract,
  { ignore, noisy }: Leeway,
): Finding[] {
  const contrasts = contrast([older], [newer], contract, [...ignore, ...noisy]);
  // A crash explains all that is missing after it, and a stored message explains its missing output.
  const isExplained = ({ kind }: Contrast): boolean =>
    kind !== 'changed' &&
    kind !== 'ending' &&
    contrasts.some((other) => other.kind === 'ending' || (other.kind === 'stored' && kind !== 'stored'));
  const findings = contrasts
    .filter((each) => !isExplained(each))
    .map(({ kind, before, after, at, place, suspects, difference, output, isLead }): Finding => {
      const isWritten = difference && (output !== undefined || covers(contract.writes, difference.path));
      const how = difference && (isWritten ? formatPointer(place ?? []) : describeDamage(difference).kind);
      return {
        law: 'equivalence',
        kind: `${kind} ${how ?? ''}${output ? ` in ${output}` : ''}`,
        summary: SUMMARIES[kind],
        facts: [...at, ['old', before], ['new', after]],
        place,
        suspects,
        isLead,
      };
    });
  return findings.length > 0
    ? findings
    : checkShapes(
        older,
        newer,
        noisy.filter((place) => !covers(ignore, place)),
      );
}

export function checkShapes(older: History, newer: History, places: Places): Finding[] {
  const shapeOf = ({ value }: Message): string =>
    valuesIn(value, places)
      .map(
        ([path, each]) =>
          `${formatPointer(places.find((place) => covers([place], path)) ?? path)} is ${typeOf(each)}`,
      )
      .sort()
      .join(', ') || '(nothing there)';
  const [[before], [after]] = unmatched(
    [...messagesOf(older, 'received'), ...emittedBy(older)],
    [...messagesOf(newer, 'received'), ...emittedBy(newer)],
    shapeOf,
  );
  if (!before || !after) return [];
  const summary = 'A field that varies from run to run is missing from one of the two, or has another type.';
  return [
    {
      law: 'equivalence',
      kind: 'shape',
      summary,
      facts: [
        ['old', shapeOf(before)],
        ['new', shapeOf(after)],
      ],
      suspects: [],
    },
  ];
}
