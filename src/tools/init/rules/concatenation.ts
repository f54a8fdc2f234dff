// Guesses that a text is put together from fields and fixed pieces.
import { stringifyJson } from '../../../core/json/stringify.ts';
import { spread } from '../../../engine/sample.ts';
import type { Sample } from '../observe.ts';
import { FEWEST_POINTS, type Field, type Formula } from './field.ts';

type Piece = string | Field;

const MOST_TRIES = 8;
const MOST_PIECES = 16;

export function concatenations(target: Field, sources: Field[], samples: Sample[]): Formula[] {
  const rows = samples.filter((sample) => typeof target.valueIn(sample) === 'string');
  if (new Set(rows.map(target.valueIn)).size < FEWEST_POINTS) return [];
  const contained = sources.filter((source) =>
    rows.every((row) => String(target.valueIn(row)).includes(textOf(source, row) ?? '')),
  );
  // In one sample a short value may also occur in a fixed piece, so several are tried.
  for (const example of spread(rows, MOST_TRIES)) {
    const pieces = piecesOf(String(target.valueIn(example)), contained, example);
    const fits = (row: Sample): boolean => {
      const texts = pieces.map((piece) => (typeof piece === 'string' ? piece : textOf(piece, row)));
      return texts.includes(undefined) || texts.join('') === target.valueIn(row);
    };
    if (pieces.length < 2 || pieces.length > MOST_PIECES || !rows.every(fits)) continue;
    const terms = pieces.map((piece) => {
      if (typeof piece === 'string') return stringifyJson(piece);
      return typeof piece.valueIn(example) === 'string' ? piece.cel : `string(${piece.cel})`;
    });
    return [
      {
        cel: `${target.cel} == ${terms.join(' + ')}`,
        sources: pieces.filter((piece) => typeof piece !== 'string'),
      },
    ];
  }
  return [];
}

function textOf(field: Field, sample: Sample): string | undefined {
  const value = field.valueIn(sample);
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}

/** Cuts the text at the longest value of a field that it holds, and each side likewise. */
function piecesOf(text: string, sources: Field[], sample: Sample): Piece[] {
  const [longest] = sources
    .map((source) => ({ source, value: textOf(source, sample) ?? '' }))
    .filter(({ value }) => value !== '' && text.includes(value))
    .sort((a, b) => b.value.length - a.value.length);
  if (!longest) return text === '' ? [] : [text];
  const at = text.indexOf(longest.value);
  const others = sources.filter((source) => source !== longest.source);
  return [
    ...piecesOf(text.slice(0, at), others, sample),
    longest.source,
    ...piecesOf(text.slice(at + longest.value.length), others, sample),
  ];
}
