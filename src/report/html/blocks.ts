import { escapeMarkup, printableLines } from '../text.ts';
import { timelineSvg } from '../timeline-svg.ts';
import { type Block, flowed, type JsonLine, MARKS, type StatusMark, type Text } from './content.ts';
import { type Href, linked } from './link.ts';
import { svgDiagram } from './svg-diagram.ts';
import { svgGraph } from './svg-graph.ts';

/** With more columns of results than this, a matrix wraps, so that no failure is out of view. */
const MOST_COLUMNS = { phone: 2, desktop: 6 };

export function blocksHtml(blocks: Block[], href: Href): string {
  return blocks.map((block) => blockHtml(block, href)).join('\n');
}

function blockHtml(block: Block, href: Href): string {
  const text = (each: Text): string => textHtml(each, href);
  if ('heading' in block) return `<h2${idOf(block.anchor)}>${escapeMarkup(block.heading)}</h2>`;
  if ('paragraph' in block) return `<p>${text(block.paragraph)}</p>`;
  if ('facts' in block) {
    const facts = block.facts.map(
      ([label, value]) => `<div><dt>${text(label)}</dt><dd>${text(value)}</dd></div>`,
    );
    return facts.length > 0 ? `<dl class="${block.layout ?? 'cards'}">${facts.join('')}</dl>` : '';
  }
  if ('table' in block) return table(block, href);
  if ('gherkin' in block) return `<pre class="steps">${block.gherkin.map(gherkinLine).join('\n')}</pre>`;
  if ('log' in block) return `${titleOf(block)}<pre class="log">${linesHtml(block.log)}</pre>`;
  if ('command' in block)
    return `${titleOf(block)}<div class="command"><pre>${linesHtml(block.command)}</pre></div>`;
  if ('verdict' in block) {
    const [symbol, tone] = MARKS[block.verdict];
    return `<p class="verdict ${tone}"><strong><span aria-hidden="true">${symbol}</span> ${text(block.title)}</strong> ${text(block.text)}</p>`;
  }
  if ('result' in block) {
    const { result, mark, anchor, isUnfolded, blocks } = block;
    return `<details class="result"${idOf(anchor)}${isUnfolded ? ' open' : ''}><summary>${badge(mark)} <span>${text(result)}</span></summary>${blocksHtml(blocks, href)}</details>`;
  }
  if ('fold' in block)
    return `<details class="fold"><summary><span>${text(block.fold)}</span></summary>${blocksHtml(block.blocks, href)}</details>`;
  if ('diagram' in block) {
    const { diagram } = block;
    return diagram.drawing ? svgGraph(diagram, diagram.drawing, href) : svgDiagram(diagram, href);
  }
  // A region that scrolls must take focus, or a keyboard cannot scroll it.
  if ('timeline' in block)
    return `<h3>Timeline: ${text(block.caption)}</h3><div class="timeline" role="region" aria-label="Timeline" tabindex="0">${timelineSvg(block.timeline)}</div>`;
  if ('image' in block)
    return `${titleOf(block)}<img src="${escapeMarkup(block.image)}" alt="${escapeMarkup(block.title)}">`;
  if ('siteOnly' in block) return blocksHtml(block.siteOnly, href);
  if ('fromResults' in block) return blocksHtml(block.fromResults, href);
  return `<div class="example">${message('Before', block.before, 'del')}${message('After', block.after, 'ins')}</div>`;
}

function table({ table: name, layout, head, rows }: Extract<Block, { table: string }>, href: Href): string {
  const cell = (text: Text, column: number): string => {
    const content = textHtml(text, href);
    if (column === 0) return `<th scope="row">${content}</th>`;
    const label = head[column];
    return `<td data-label="${typeof label === 'string' ? escapeMarkup(label) : ''}">${content && `<div>${content}</div>`}</td>`;
  };
  const wraps = Object.entries(MOST_COLUMNS).flatMap(([screen, most]) =>
    layout === 'matrix' && head.length - 1 > most ? ` wraps-on-${screen}` : [],
  );
  return `<div class="table ${layout}${wraps.join('')}"><table aria-label="${escapeMarkup(name)}">
<thead><tr>${head.map((title) => `<th scope="col">${textHtml(title, href)}</th>`).join('')}</tr></thead>
<tbody>${rows.map((row) => `<tr>${row.map(cell).join('')}</tr>`).join('\n')}</tbody>
</table></div>`;
}

export function textHtml(text: Text, href: Href): string {
  if (typeof text === 'string') return escapeMarkup(flowed(text));
  if (Array.isArray(text)) return text.map((each) => textHtml(each, href)).join('');
  if ('code' in text) return code(text.code);
  if ('strong' in text) return `<strong>${escapeMarkup(text.strong)}</strong>`;
  if ('note' in text) return ` <small>${textHtml(text.note, href)}</small>`;
  if ('time' in text) {
    const time = new Date(text.time).toISOString();
    return `<time datetime="${time}">${time.slice(0, 16).replace('T', ' ')} UTC</time>`;
  }
  if ('mark' in text) {
    const { mark, reason, details, footnote } = text;
    const notes = [reason, footnote].flatMap((note) => (note ? textHtml({ note }, href) : []));
    return linked(badge(mark), details && href(details)) + notes.join('');
  }
  return linked(textHtml(text.link, href), href(text));
}

function badge(mark: StatusMark): string {
  const [symbol, tone] = MARKS[mark];
  return `<span class="mark ${tone} ${mark.replace(' ', '-')}"><span aria-hidden="true">${symbol}</span> ${mark}</span>`;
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

function linesHtml(text: string): string {
  return printableLines(text).map(escapeMarkup).join('\n');
}

function titleOf({ title }: { title?: string }): string {
  return title ? `<h3>${escapeMarkup(title)}</h3>` : '';
}

function idOf(anchor: string | undefined): string {
  return anchor ? ` id="${escapeMarkup(anchor)}"` : '';
}
