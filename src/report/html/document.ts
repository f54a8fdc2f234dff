import { createHash } from 'node:crypto';
import { escapeMarkup } from '../text.ts';
import { STYLE } from './style.ts';

interface Document {
  title: string;
  /** The sources that the page may use. Nothing else runs or loads, which is a second guard behind the escaping. */
  policy: string;
  /** These four are HTML. */
  head: string;
  header: string;
  menu?: string;
  main: string;
}

/** The frame of every page of ours, from its `<html>` on. */
export function documentHtml({ title, policy, head, header, menu = '', main }: Document): string {
  return `<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; ${policy}">
<title>${escapeMarkup(title)}</title>
${head}
</head>
<body>
<a class="skip" href="#_content">Skip to content</a>
<header><strong>stagecheck</strong>${header}</header>
<div class="frame">${menu}
<main id="_content" tabindex="-1">
${main}
</main>
</div>
</body>
</html>
`;
}

/** A page in one file. `style` adds to the site's style sheet. */
export function singleFilePage({
  style = '',
  script,
  ...page
}: Pick<Document, 'title' | 'main'> & { style?: string; script?: string }): string {
  const source = (text: string | undefined): string =>
    text ? `'sha256-${createHash('sha256').update(text).digest('base64')}'` : "'none'";
  return `<!doctype html>\n${documentHtml({
    ...page,
    policy: `img-src data:; style-src ${source(STYLE + style)}; script-src ${source(script)}`,
    head: `<style>${STYLE}${style}</style>${script ? `<script type="module">${script}</script>` : ''}`,
    header: '',
  })}`;
}
