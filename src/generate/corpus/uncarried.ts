import type { Contract } from '../../contract/contract.ts';
import { HAZARD_NAMES, type HazardName } from '../../contract/promises/names.ts';
import { coversAll } from '../../core/json/places.ts';
import type { JsonMessage } from '../../core/message.ts';
import { hazardsWithin } from './hazards.ts';

/** Why a hazard that no message shows could not have been sent in this stage's formats. */
export function whyHazardUncarried(
  { inapplicable, legs = [] }: Contract,
  name: HazardName,
): string | undefined {
  const crossed = legs.filter(({ rewritten }) => !coversAll(rewritten));
  return (
    inapplicable?.[name] ?? crossed.map(({ codec }) => codec.format.needsSchemaFor?.[name]).find(Boolean)
  );
}

export function notesOnFormats(contract: Contract, messages: JsonMessage[]): string[] {
  const [leg] = contract.legs ?? [];
  if (!leg) return [];
  if (messages.length === 0)
    return [`Only what ${leg.codec.title} can carry is sent: see docs/reference/formats.md.`];
  const sent = new Set(messages.flatMap(({ value }) => hazardsWithin(value)));
  const skipped = new Map<string, HazardName[]>();
  for (const name of HAZARD_NAMES) {
    const why = sent.has(name) ? undefined : whyHazardUncarried(contract, name);
    if (why) skipped.set(why, [...(skipped.get(why) ?? []), name]);
  }
  const lines = [...skipped].map(([why, names]) => `  ${names.join(', ')}: ${why}`);
  return lines.length === 0 ? [] : [[`Hazards skipped for "${contract.name}":`, ...lines].join('\n')];
}
