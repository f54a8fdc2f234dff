// JSON.parse holds every number in a double. Here a number that would not print as it came keeps its text.
const MARK = 'exact-number-5f0c:';
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const MARKED = new RegExp(`"${MARK}([^"]*)"`, 'g');

class Exact extends Number {
  constructor(text) {
    super(text);
    this.toJSON = () => MARK + text;
  }
}

export function parse(text) {
  const plain = JSON.parse(text);
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    token[0] === '"' || String(Number(token)) === token ? token : `"${MARK}${token}"`,
  );
  if (marked === text) return plain;
  return JSON.parse(marked, (_, value) =>
    typeof value === 'string' && value.startsWith(MARK) ? new Exact(value.slice(MARK.length)) : value,
  );
}

export const print = (value, replacer) => JSON.stringify(value, replacer).replace(MARKED, '$1');
export const isNumber = (value) => typeof value === 'number' || value instanceof Exact;
export const isObject = (value) => value != null && Object.getPrototypeOf(value) === Object.prototype;
