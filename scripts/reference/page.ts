// What every generated page has in common.
import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');

/** A page of Markdown, from its title and its blocks (paragraphs, headings, tables). Empty blocks are left out. */
export function page(title, blocks) {
  const all = ['<!-- Made by "npm run reference". -->', `# ${title}`, ...blocks];
  return `${all.flatMap((block) => block?.trim() || []).join('\n\n')}\n`;
}

export const fenced = (kind, text) => `\`\`\`${kind}\n${text.trimEnd()}\n\`\`\``;

export function table(headings, rows) {
  const line = (cells) => `| ${cells.map((cell) => String(cell).replaceAll('|', '\\|')).join(' | ')} |`;
  return [headings, headings.map(() => '---'), ...rows].map(line).join('\n');
}
