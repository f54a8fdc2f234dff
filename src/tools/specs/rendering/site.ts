import { blocksHtml } from '../../../report/html/blocks.ts';
import { documentHtml } from '../../../report/html/document.ts';
import type { Href } from '../../../report/html/link.ts';
import { SCRIPT } from '../../../report/html/script.ts';
import { STYLE } from '../../../report/html/style.ts';
import { escapeMarkup, printable } from '../../../report/text.ts';
import { type Files, STAMP } from '../output-folder.ts';
import { HOME, NAVIGATION, type Page, relativeLink } from '../pages/page.ts';
import { type SearchEntry, searchScript } from './search-script.ts';

const IN_MENU = ['Pipeline', 'Contract', 'Stage', 'Feature'];

export function siteFiles(pages: Page[]): Files {
  const paths = new Set(pages.map(({ path }) => path));
  const hrefFrom =
    (path: string): Href =>
    ({ to, anchor }) =>
      paths.has(to) ? relativeLink(path, `${to}.html`, anchor) : undefined;
  const listed = pages.filter(({ sort }) => IN_MENU.includes(sort ?? ''));
  const entries = pages.flatMap(searchEntries);
  return new Map([
    ['style.css', `/* ${STAMP} */${STYLE}`],
    ['site.js', `// ${STAMP}\n{${SCRIPT}${searchScript(entries)}}\n`],
    ...pages.map((page): [string, string] => [`${page.path}.html`, html(page, listed, hrefFrom(page.path))]),
  ]);
}

function html({ path, sort, title, blocks }: Page, listed: Page[], href: Href): string {
  const item = (label: string, to: string): string =>
    `<li><a href="${href({ to })}"${to === path ? ' aria-current="page"' : ''}>${escapeMarkup(label)}</a></li>`;
  const groups = IN_MENU.flatMap((wanted) => {
    const items = listed.filter((page) => page.sort === wanted).map((page) => item(page.title, page.path));
    return items.length > 0 ? `<p>${wanted}s</p><ul>${items.join('')}</ul>` : [];
  });
  return `<!doctype html><!-- ${STAMP} -->\n${documentHtml({
    title: `${title} · ${sort ?? 'stagecheck'}`,
    policy: "style-src 'self' file:; script-src 'self' file:",
    head: `<link rel="stylesheet" href="${relativeLink(path, 'style.css')}">\n<script defer src="${relativeLink(path, 'site.js')}"></script>`,
    header: '<button type="button" popovertarget="_menu">Menu</button>',
    menu: `<nav id="_menu" popover aria-label="Main"><ul>${NAVIGATION.map(([label, to]) => item(label, to)).join('')}</ul>${groups.join('')}</nav>`,
    main: `${sort ? `<p class="sort">${sort}</p>` : ''}<h1>${escapeMarkup(title)}</h1>\n${blocksHtml(blocks, href)}`,
  })}`;
}

function searchEntries({ path, sort, title, blocks }: Page): SearchEntry[] {
  const entry = (name: string, about: string, anchor?: string): SearchEntry => [
    printable(name),
    printable(about),
    relativeLink(HOME, `${path}.html`, anchor),
  ];
  return [
    entry(title, sort ?? 'Page'),
    ...blocks.flatMap((block) =>
      'heading' in block && block.sort
        ? [entry(block.heading, sort ? `${block.sort} of ${title}` : block.sort, block.anchor)]
        : [],
    ),
  ];
}
