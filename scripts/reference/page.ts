// What every generated page has in common.
import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');

/** A page of Markdown, from its title and its blocks (paragraphs, headings, tables). Empty blocks are left out. */
export function page(title, blocks) {
  const all = ['<!-- Made by "npm run reference". -->', `# ${title}`, ...blocks];
  return `${all.flatMap((block) => block?.trim() || []).join('\n\n')}\n`;
}

export const fenced = (kind, text) => `\`\`\`${kind}\n${text.trimEnd()}\n\`\`\``;

/** Columns are padded as the formatter pads them. */
export function table(headings, rows) {
  const texts = [headings, ...rows].map((cells) => cells.map((cell) => String(cell).replaceAll('|', '\\|')));
  const widths = headings.map((_, column) => Math.max(3, ...texts.map((cells) => cells[column].length)));
  const line = (cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`;
  return texts
    .toSpliced(
      1,
      0,
      widths.map((width) => '-'.repeat(width)),
    )
    .map(line)
    .join('\n');
}
