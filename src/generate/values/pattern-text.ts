import type { AST } from '@eslint-community/regexpp';
import { compilePattern } from '../../contract/schema/patterns/pattern.ts';
import { treeOf } from '../../contract/schema/patterns/pattern-tree.ts';
import { memo } from '../../core/json/memo.ts';
import type { Random } from './random.ts';

type Part = AST.Pattern | AST.Alternative | AST.Element;
type OneOfMany = AST.CharacterClass | AST.CharacterSet | AST.ExpressionCharacterClass;

const span = (from: number, to: number): string[] =>
  Array.from({ length: to - from + 1 }, (_, index) => String.fromCodePoint(from + index));
const PRINTABLE = span(0x20, 0x7e);
const RARE = [...'\t\n\réÉßжЖαΩ中あ한אع٣€—😀'];

const charactersOf = memo((part: OneOfMany): { plain: string[]; all: string[] } => {
  const test = compilePattern(`^${part.raw}$`);
  const listed = (part.type === 'CharacterClass' ? part.elements : []).flatMap((element) => {
    if (element.type === 'Character') return [element.value];
    return element.type === 'CharacterClassRange' ? [element.min.value, element.max.value] : [];
  });
  const own = listed
    .filter((code) => code < 0xd800 || code > 0xdfff)
    .map((code) => String.fromCodePoint(code));
  const printable = PRINTABLE.filter((character) => test.test(character));
  const all =
    printable.length > 0 ? printable : [...own, ...RARE].filter((character) => test.test(character));
  const tiers = [/[a-z]/, /[A-Z]/, /[1-9]/].map((tier) => all.filter((character) => tier.test(character)));
  return { plain: tiers.find((tier) => tier.length > 0) ?? all, all };
});

function isOneOfMany(part: Part): part is OneOfMany {
  return part.type === 'CharacterClass' || part.type === 'CharacterSet';
}

const lengthsOf = memo((part: Part): { least: number; most: number } => {
  switch (part.type) {
    case 'Pattern':
    case 'Group':
    case 'CapturingGroup': {
      const each = part.alternatives.map(lengthsOf);
      return {
        least: Math.min(...each.map(({ least }) => least)),
        most: Math.max(...each.map(({ most }) => most)),
      };
    }
    case 'Alternative':
      return part.elements
        .map(lengthsOf)
        .reduce((sum, { least, most }) => ({ least: sum.least + least, most: sum.most + most }), {
          least: 0,
          most: 0,
        });
    case 'Quantifier': {
      const { least, most } = lengthsOf(part.element);
      return { least: least * part.min, most: most === 0 || part.max === 0 ? 0 : most * part.max };
    }
    case 'Assertion':
    case 'Backreference':
      return { least: 0, most: 0 };
    default:
      return { least: 1, most: 1 };
  }
});

/** The one text of an alternative that has nothing but characters and anchors. */
const literalOf = memo(({ elements }: AST.Alternative): string | undefined => {
  const parts = elements.filter((part) => part.type !== 'Assertion' || !['start', 'end'].includes(part.kind));
  return parts.every((part) => part.type === 'Character')
    ? String.fromCodePoint(...parts.map(({ value }) => value))
    : undefined;
});

/** The shortest and the longest text that the pattern itself can match. */
export function patternLengths(source: string): [least: number, most: number] {
  const { least, most } = lengthsOf(treeOf(compilePattern(source)));
  return [least, most];
}

/**
 * Text that is likely to match, as near to `length` as the pattern allows. Lookarounds are left to chance, so the
 * caller tests it. `isWild` draws on every printable character, repeats groups, and spells out lookaheads now and
 * then. With `isEnd`, the length matters more than variety, so only the alternatives that come nearest to it are taken.
 */
export function textOfPattern(
  source: string,
  random: Random,
  length: number,
  isWild = false,
  isEnd = length === 0 || length > 24,
): string {
  const captured = new Map<AST.Node, string>();

  function write(part: Part, want: number): string {
    switch (part.type) {
      case 'Pattern':
      case 'Group':
      case 'CapturingGroup': {
        const text = write(random.pick(suited(part.alternatives, want)), want);
        captured.set(part, text);
        return text;
      }
      case 'Alternative':
        return literalOf(part) ?? sequence(part.elements, want);
      case 'Quantifier': {
        const { least, most } = lengthsOf(part.element);
        const fewest = Math.max(
          part.min,
          most === Infinity
            ? Math.min(want, isWild ? 1 + random.below(3) : 1)
            : Math.ceil(want / (most || 1)),
        );
        const count = Math.max(part.min, Math.min(part.max, fewest, Math.floor(want / (least || 1))));
        if (isOneOfMany(part.element) && !isWild) return run(part.element, count);
        // Repetitions that may be empty can be skipped, however many the pattern asks for.
        const turns = least === 0 ? Math.min(count, want + 1) : count;
        return sequence(Array<Part>(turns).fill(part.element), want);
      }
      case 'Character':
        return String.fromCodePoint(part.value);
      case 'Backreference':
        return captured.get([part.resolved].flat()[0] as AST.Node) ?? '';
      case 'Assertion': {
        const isAsked = (part.kind === 'lookahead' || part.kind === 'lookbehind') && !part.negate;
        return isAsked && isWild && random.chance(0.5) ? write(random.pick(part.alternatives), 0) : '';
      }
      default:
        return random.pick(charactersOf(part)[isWild ? 'all' : 'plain']) ?? '';
    }
  }

  function run(part: OneOfMany, count: number): string {
    const { plain } = charactersOf(part);
    let text = '';
    for (let made = 0; made < count; made++) text += random.pick(plain) ?? '';
    return text;
  }

  function suited(alternatives: AST.Alternative[], want: number): AST.Alternative[] {
    if (alternatives.length === 1 || isWild || !isEnd) return alternatives;
    const gaps = alternatives.map(lengthsOf).map(({ least, most }) => Math.max(0, least - want, want - most));
    return alternatives.filter((_, index) => gaps[index] === Math.min(...gaps));
  }

  /** Shares the spare length among the parts, never leaving more than the later parts can take. */
  function sequence(parts: Part[], want: number): string {
    let spare = want;
    let later = 0;
    for (const part of parts) {
      const { least, most } = lengthsOf(part);
      spare -= least;
      later += Math.min(most - least, want);
    }
    let text = '';
    for (const part of parts) {
      const { least, most } = lengthsOf(part);
      const own = Math.min(most - least, want);
      const fair = later > 0 ? Math.round((spare * own) / later) : 0;
      later -= own;
      const extra = Math.min(own, Math.max(0, spare - later, isWild ? random.below(spare + 1) : fair));
      const piece = write(part, least + extra);
      spare -= piece.length - least;
      text += piece;
    }
    return text;
  }

  return write(treeOf(compilePattern(source)), length);
}
