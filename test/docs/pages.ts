// The manual, as its fenced blocks and the prose between them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { ROOT } from '../support/cli.ts';

const FENCE = /^( *)(`{3,}|~{3,})(.*)\n((?:.*\n)*?) *\2$/gm;

export const read = (path) => readFileSync(join(ROOT, path), 'utf8');
export const MANUAL = globSync(['*.md', 'docs/**/*.md', 'examples/*/README.md'], { cwd: ROOT }).sort();

/** `kind` is what follows the fence, without the `title` that names a file and the `exit` status of a command. */
export function blocksIn(page, markdown = read(page)) {
  return [...markdown.matchAll(FENCE)].map(({ 1: margin, 3: info, 4: text, index }) => ({
    page,
    line: markdown.slice(0, index).split('\n').length,
    kind: info.replace(/title=".*"|exit=\d+/g, '').trim(),
    exit: Number(/exit=(\d+)/.exec(info)?.[1] ?? 0),
    title: /title="(.*)"/.exec(info)?.[1],
    text: text.replace(new RegExp(`^${margin}`, 'gm'), ''),
  }));
}

export const textsIn = (page, kind) =>
  blocksIn(page).flatMap((block) => (block.kind === kind ? [block.text] : []));
export const proseOf = (page) => read(page).replace(FENCE, '');

/** The blocks that have a title, as the files of a project. */
export const filesIn = (markdown) =>
  Object.fromEntries(blocksIn('', markdown).flatMap(({ title, text }) => (title ? [[title, text]] : [])));

/** The files of a project under examples/, for a test that changes some of them. */
export const exampleFiles = (name) =>
  Object.fromEntries(
    globSync(['**', '!reports', '!**/__pycache__'], { cwd: join(ROOT, 'examples', name) }).map((path) => [
      path,
      read(join('examples', name, path)),
    ]),
  );
