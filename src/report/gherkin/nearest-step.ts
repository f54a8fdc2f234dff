import { distance } from 'fastest-levenshtein';

/** The defined step that reads most like the text, with the text's own names and numbers put in. */
export function nearestStep(text: string, expressions: readonly string[]): string {
  const filled = expressions.map((expression) => {
    const values = {
      string: text.match(/"(?:[^"\\]|\\.)*"/g) ?? [],
      int: text.replace(/"[^"]*"/g, '').match(/\d+/g) ?? [],
    };
    const unknown = { string: '"…"', int: 'N' };
    return expression
      .replace(/\{(string|int)\}/g, (_, type: 'string' | 'int') => values[type].shift() ?? unknown[type])
      .replace(/\((\w+)\)/g, '$1');
  });
  const remoteness = (step: string): number =>
    distance(text.toLowerCase(), step.toLowerCase()) / Math.max(text.length, step.length);
  return filled.sort((a, b) => remoteness(a) - remoteness(b))[0] ?? '';
}
