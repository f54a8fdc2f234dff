import { textHtml } from '../../../report/html/blocks.ts';
import { type Block, type Diagram, flowed, MARKS, type Text } from '../../../report/html/content.ts';
import { printable, printableLines } from '../../../report/text.ts';
import { STAMP } from '../output-folder.ts';
import { HOME, NAVIGATION, type Page, relativeLink } from '../pages/page.ts';

/**
 * A wildcard for a result that was not saved on this machine. Real text cannot contain it, since control characters
 * are escaped.
 */
export const OPEN = '\0';
export const RESULTS_START = '<!-- from results -->';
export const RESULTS_END = '<!-- end -->';

interface Context {
  path: string;
  paths: Set<string>;
  leavesOpen: boolean;
}

/** Each file by its name. With `leavesOpen`, a pattern for `docs --check`, in which `OPEN` stands for any result. */
export function markdownFiles(pages: Page[], leavesOpen = false): Map<string, string> {
  const kept = pages.filter(({ siteOnly }) => !siteOnly);
  const paths = new Set(kept.map(({ path }) => path));
  return new Map(
    kept.map(({ path, title, sort, blocks }) => {
      const context = { path, paths, leavesOpen };
      const parts = [
        `<!-- ${STAMP} -->`,
        NAVIGATION.map(([link, to]) => inline({ link, to }, context)).join(' · '),
        `# ${sort ? `${sort}: ` : ''}${escaped(title)}`,
        ...blocks.flatMap((each) => block(each, context)),
      ];
      return [fileOf(path), `${parts.join('\n\n')}\n`];
    }),
  );
}

function fileOf(path: string): string {
  return path === HOME ? 'README.md' : `${path}.md`;
}

function block(given: Block, context: Context): string[] {
  const text = (each: Text): string => inline(each, context).replace(/^<br>/, '');
  const all = (blocks: Block[]): string[] => blocks.flatMap((each) => block(each, context));
  if ('heading' in given)
    return [`## ${given.anchor ? `<a id="${given.anchor}"></a>` : ''}${escaped(given.heading)}`];
  if ('paragraph' in given) return [asProse(text(given.paragraph))];
  if ('facts' in given)
    return [given.facts.map(([label, value]) => `- **${escaped(label)}:** ${text(value)}`).join('\n')];
  if ('table' in given) {
    const rows = [
      given.head.map(text),
      given.head.map(() => '---'),
      ...given.rows.map((row) => row.map(text)),
    ];
    return [rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n')];
  }
  if ('gherkin' in given) return [fenced('gherkin', given.gherkin)];
  if ('log' in given) return [fenced('text', printableLines(given.log))];
  if ('diagram' in given) return [fenced('mermaid', mermaid(given.diagram))];
  if ('fold' in given)
    return [
      `<details><summary>${textHtml(given.fold, () => undefined)}</summary>`,
      ...all(given.blocks),
      '</details>',
    ];
  if ('siteOnly' in given) return all(given.otherwise ?? []);
  if ('fromResults' in given)
    return [
      RESULTS_START,
      ...(given.isOpen && context.leavesOpen ? [OPEN] : all(given.fromResults)),
      RESULTS_END,
    ];
  if (!('before' in given)) return [];
  const [before, after] = [given.before, given.after].map((lines) =>
    fenced(
      'json',
      lines.map((line) => line.text),
    ),
  );
  return ['Before:', before as string, 'After:', after as string];
}

function inline(text: Text, context: Context): string {
  if (typeof text === 'string') return escaped(text);
  if (Array.isArray(text)) return text.map((each) => inline(each, context)).join('');
  if ('code' in text) return code(text.code);
  if ('strong' in text) return `**${escaped(text.strong)}**`;
  if ('note' in text) return `<br>${inline(text.note, context)}`;
  if ('time' in text) return '';
  if ('mark' in text) {
    if (text.isOpen && context.leavesOpen) return OPEN;
    return `${MARKS[text.mark][0]} ${text.mark}${text.reason ? ` (${escaped(text.reason)})` : ''}`;
  }
  const label = inline(text.link, context);
  if (!context.paths.has(text.to)) return label;
  return `[${label}](${relativeLink(context.path, fileOf(text.to), text.anchor)})`;
}

function escaped(text: string): string {
  return literal(printable(flowed(text)));
}

/** A pipe becomes an entity, since renderers disagree on `\|`. Bare addresses are kept from turning into links. */
function literal(text: string): string {
  return text
    .replace(/[\\`*[\]~#$!]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|:(?=\/\/)|(?<=www)\./giu, '\\$&')
    .replace(/[&<>|@]/g, (character) => ENTITIES[character] as string);
}

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '|': '&#124;',
  '@': '<span>@</span>',
};

/** Escapes a start of line that Markdown would read as a list or a horizontal rule. */
function asProse(line: string): string {
  return line
    .trim()
    .replace(/^[-+=]/, '\\$&')
    .replace(/^(\d+)([.)])/, '$1\\$2');
}

function code(text: string): string {
  const shown = printable(text);
  return /[`|<]|^\s|\s$|^$/.test(shown) ? `<code>${literal(shown)}</code>` : `\`${shown}\``;
}

function fenced(language: string, lines: string[]): string {
  const body = lines.map(printable).join('\n');
  const longest = (body.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${body}\n${fence}`;
}

function mermaid({ stages, consumers, drawing }: Diagram): string[] {
  const label = (text: string): string =>
    `"${printable(text).replace(/[^\p{L}\p{N} -]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
  const services = [...new Set(stages.flatMap((stage) => stage.services))];
  const calls = (node: string, stage = -1): string[] =>
    (stages[stage]?.services ?? []).map(
      (name) => `  ${node} <-.-> v${services.indexOf(name)}{{${label(name)}}}`,
    );
  if (drawing) {
    const shapes = { end: ['([', '])'], stage: ['[', ']'], store: ['[(', ')]'], consumer: ['>', ']'] };
    return [
      'flowchart LR',
      ...drawing.nodes.map(
        ({ sort, name }, at) => `  n${at}${shapes[sort][0]}${label(name)}${shapes[sort][1]}`,
      ),
      ...drawing.arrows.map(
        ({ from, to, label: text, isFailure }) =>
          `  n${from} ${isFailure ? '-.->' : '-->'}${text && `|${label(text)}|`} n${to}`,
      ),
      ...drawing.nodes.flatMap(({ stage }, at) => calls(`n${at}`, stage)),
    ];
  }
  return [
    'flowchart LR',
    `  ${['source([upstream])', ...stages.map(({ name }, at) => `s${at}[${label(name)}]`), 'sink([downstream])'].join(' --> ')}`,
    ...stages.flatMap((stage, at) => [
      ...calls(`s${at}`, at),
      ...(stage.stores ? [`  s${at} -.-> store[(error store)]`] : []),
    ]),
    ...consumers.map(({ name }, at) => `  sink --> c${at}>${label(name)}]`),
  ];
}
