import { countLimits } from '../../../contract/schema/members.ts';
import { misfit, type Shape } from '../../values/shape.ts';
import { hazardsOf } from '../hazards.ts';
import type { ProbeValue } from './probe-values.ts';

/** Characters of 2, 3 and 4 bytes, each with the bytes that its text should reach: past 512, or past 4,096. */
const RUNS: [character: string, bytes: number][] = [
  ['é', 600],
  ['漢', 4200],
  ['😀', 4200],
];

/**
 * Runs of one multi-byte character, shifted a byte at a time at both ends. A cut at any fixed number of bytes or UTF-16
 * units lands inside a character in one of the first two shifts. `start` leads where the field refuses a bare run.
 */
export function wideTexts(shape: Shape, start: string, mostBytes: number, mostShifts: number): ProbeValue[] {
  const [, longest] = countLimits(shape.nodes, 'Length');
  return RUNS.flatMap(([character, bytes]) => {
    const width = Buffer.byteLength(character);
    const textOf = (lead: string, shift: number): string => {
      const count = Math.min(Math.min(bytes, mostBytes) / width, longest - lead.length - 2 * shift);
      const pad = 'x'.repeat(shift);
      return count < 1 ? '' : lead + pad + character.repeat(count) + pad;
    };
    const lead = misfit(shape, textOf('', 0)) ? start : '';
    return Array.from({ length: Math.min(width, mostShifts) }, (_, shift) => textOf(lead, shift))
      .filter((value) => value !== '')
      .map((value, rank) => ({ what: `${width}-byte characters`, rank, value, hazard: hazardsOf(value)[0] }));
  });
}
