import { escapeMarkup, printableLines } from '../../../report/text.ts';
import { timelineSvg } from '../../../report/timeline-svg.ts';
import type { JsonLine } from '../example.ts';
import { type Files, STAMP } from '../output-folder.ts';
import {
  type Block,
  flowed,
  NAVIGATION,
  type Page,
  relativeLink,
  SYMBOLS,
  type Text,
} from '../pages/page.ts';
import { STYLE } from './style.ts';
import { svgDiagram } from './svg-diagram.ts';
import { svgGraph } from './svg-graph.ts';

interface Context {
  path: string;
  paths: Set<string>;
}

// The pages need no script and no network, so none is allowed: a second guard behind the escaping.
const POLICY = "default-src 'none'; style-src 'self' file:";
const IN_SIDEBAR = ['Pipeline', 'Contract', 'Feature'];

export function siteFiles(pages: Page[]): Files {
  const paths = new Set(pages.map(({ path }) => path));
  const listed = pages.filter(({ sort }) => IN_SIDEBAR.includes(sort ?? ''));
  return new Map([
    ['style.css', `/* ${STAMP} */${STYLE}`],
    ...pages.map((page): [string, string] => [
      `${page.path}.html`,
      html(page, listed, { path: page.path, paths }),
    ]),
  ]);
}

function html({ path, sort, title, blocks }: Page, listed: Page[], context: Context): string {
  const item = (label: string, to: string): string =>
    `<li><a href="${href(to, context)}"${to === path ? ' aria-current="page"' : ''}>${escapeMarkup(label)}</a></li>`;
  const groups = IN_SIDEBAR.flatMap((wanted) => {
    const items = listed.filter((page) => page.sort === wanted).map((page) => item(page.title, page.path));
    return items.length > 0 ? `<p>${wanted}s</p><ul>${items.join('')}</ul>` : [];
  });
  return `<!doctype html><!-- ${STAMP} -->
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>${escapeMarkup(title)} · ${sort ?? 'stagecheck'}</title>
<link rel="stylesheet" href="${relativeLink(path, 'style.css')}">
</head>
<body>
<a class="skip" href="#_content">Skip to content</a>
<header><strong>stagecheck</strong><nav aria-label="Main"><ul>${NAVIGATION.map(([label, to]) => item(label, to)).join('')}</ul></nav></header>
<div class="frame">
<nav class="side" aria-label="Project">${groups.join('')}</nav>
<main id="_content" tabindex="-1">
${sort ? `<p class="sort">${sort}</p>` : ''}<h1>${escapeMarkup(title)}</h1>
${blocks.map((each) => block(each, context)).join('\n')}
</main>
</div>
</body>
</html>
`;
}

function href(to: string, { path }: Context): string {
  return relativeLink(path, `${to}.html`);
}

function block(given: Block, context: Context): string {
  const all = (blocks: Block[]): string => blocks.map((each) => block(each, context)).join('\n');
  if ('heading' in given)
    return `<h2${given.anchor ? ` id="${escapeMarkup(given.anchor)}"` : ''}>${escapeMarkup(given.heading)}</h2>`;
  if ('paragraph' in given) return `<p>${inline(given.paragraph, context)}</p>`;
  if ('facts' in given) {
    const facts = given.facts.map(
      ([label, value]) => `<div><dt>${escapeMarkup(label)}</dt><dd>${inline(value, context)}</dd></div>`,
    );
    return `<dl>${facts.join('')}</dl>`;
  }
  if ('table' in given) return table(given, context);
  if ('gherkin' in given) return preformatted(given.gherkin.map(gherkinLine));
  if ('log' in given) return preformatted(printableLines(given.log).map(escapeMarkup), 'log');
  if ('diagram' in given) {
    const { diagram } = given;
    const linkTo = (page: string): string => href(page, context);
    return diagram.drawing ? svgGraph(diagram, diagram.drawing, linkTo) : svgDiagram(diagram, linkTo);
  }
  if ('timeline' in given)
    return `<div class="timeline" role="region" aria-label="Timeline" tabindex="0"><small>${escapeMarkup(given.caption)}</small>${timelineSvg(given.timeline)}</div>`;
  if ('siteOnly' in given) return all(given.siteOnly);
  if ('fromResults' in given) return all(given.fromResults);
  return `<div class="example">${message('Before', given.before, 'del')}${message('After', given.after, 'ins')}</div>`;
}

function table(
  { table: name, layout, head, rows }: Extract<Block, { table: string }>,
  context: Context,
): string {
  const titles = head.map((each) => inline(each, context));
  const cell = (text: Text, column: number): string => {
    const content = inline(text, context);
    if (column === 0) return `<th scope="row">${content}</th>`;
    const label = head[column];
    return `<td data-label="${typeof label === 'string' ? escapeMarkup(label) : ''}">${content && `<div>${content}</div>`}</td>`;
  };
  // A region that scrolls must take focus, or a keyboard cannot scroll it.
  const focus = layout === 'matrix' ? ' tabindex="0"' : '';
  return `<div class="table ${layout}" role="region" aria-label="${escapeMarkup(name)}"${focus}><table>
<thead><tr>${titles.map((title) => `<th scope="col">${title}</th>`).join('')}</tr></thead>
<tbody>${rows.map((row) => `<tr>${row.map(cell).join('')}</tr>`).join('\n')}</tbody>
</table></div>`;
}

function inline(text: Text, context: Context): string {
  if (typeof text === 'string') return escapeMarkup(flowed(text));
  if (Array.isArray(text)) return text.map((each) => inline(each, context)).join('');
  if ('code' in text) return code(text.code);
  if ('strong' in text) return `<strong>${escapeMarkup(text.strong)}</strong>`;
  if ('note' in text) return ` <small>${inline(text.note, context)}</small>`;
  if ('mark' in text) {
    const { mark, reason } = text;
    const badge = `<span class="mark ${mark.replace(' ', '-')}"><span aria-hidden="true">${SYMBOLS[mark]}</span> ${mark}</span>`;
    return badge + (reason ? inline({ note: reason }, context) : '');
  }
  const label = inline(text.link, context);
  const anchor = text.anchor ? `#${encodeURIComponent(text.anchor)}` : '';
  return context.paths.has(text.to) ? `<a href="${href(text.to, context)}${anchor}">${label}</a>` : label;
}

/** A long pointer may break between its keys. */
function code(text: string): string {
  const shown = escapeMarkup(text);
  return `<code>${text.length > 32 ? shown.replace(/(?<=[^/:])\//g, '<wbr>/') : shown}</code>`;
}

function gherkinLine(line: string): string {
  const [, keyword, rest = ''] = /^(\S+)(.*)$/s.exec(line) ?? [];
  return keyword ? `<b>${escapeMarkup(keyword)}</b>${escapeMarkup(rest)}` : `<i>${escapeMarkup(line)}</i>`;
}

function message(title: string, lines: JsonLine[], change: 'del' | 'ins'): string {
  const shown = lines.map(({ text, isChanged }) =>
    isChanged ? `<${change}>${escapeMarkup(text)}</${change}>` : `<span>${escapeMarkup(text)}</span>`,
  );
  return `<section><h3>${title}</h3><pre>${shown.join('\n')}</pre></section>`;
}

function preformatted(lines: string[], sort = 'steps'): string {
  return `<pre class="${sort}" tabindex="0">${lines.join('\n')}</pre>`;
}
