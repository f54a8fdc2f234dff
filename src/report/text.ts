import { isUtf8 } from 'node:buffer';
import { printable, printableLines } from '../contract/files/terminal-text.ts';
import { escapeBytes } from '../core/json/body.ts';

export { printable, printableLines };

/** Users' text, safe in HTML or XML, between tags and within a quoted attribute. */
export function escapeMarkup(text: string): string {
  return printable(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Keeps both ends of a long text. */
export function clip(text: string, most = 400): string {
  if (text.length <= most) return text;
  const left = (text.length - most + 60).toLocaleString('en');
  return `${text.slice(0, most - 120)} … ${left} more characters … ${text.slice(-60)}`;
}

/** A line of a fault, which holds one character per byte, as text. Bytes that are not UTF-8 show as `\xff`. */
export function lineText(line: string): string {
  const bytes = Buffer.from(line, 'latin1');
  return isUtf8(bytes) ? bytes.toString() : escapeBytes(line);
}

export function indent(lines: string[], by = 2): string[] {
  return lines.map((line) => (line === '' ? '' : ' '.repeat(by) + line));
}
