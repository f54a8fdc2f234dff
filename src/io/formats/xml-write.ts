import { isObject, type Json } from '../../core/json/value.ts';
import { scalarText } from './typed-text.ts';
import { ATTRIBUTE_MARK, ITEM, NOT_IN_XML, parseName, TEXT_KEY } from './xml-names.ts';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
// A parser would turn a bare CR into LF, and in an attribute any of the three into a space.
const IN_TEXT = /[&<>\n\r]/g;
const IN_ATTRIBUTE = /[&<>"\n\r\t]/g;
const ALL_BUT_DIGITS = /[^\d]/gu;
const FORBIDDEN = new RegExp(NOT_IN_XML, 'gu');

/**
 * A value as one line of XML, less whatever XML has no way to say. `isOrnate` spells the same document the long
 * way, with a declaration, character references and CDATA.
 */
export function writeXml(value: Json, root: string, isOrnate = false): string {
  const usual = parseName(root)?.namespace ?? '';
  let turn = 0;

  function inText(scalar: Json): string {
    const text = textOf(scalar) ?? '';
    if (!isOrnate || typeof scalar !== 'string') return escaped(text, IN_TEXT);
    return turn++ % 2 === 0 || /]]>|[\n\r]/.test(text)
      ? escaped(text, ALL_BUT_DIGITS)
      : `<![CDATA[${text}]]>`;
  }

  function element(key: string, content: Json, inherited: string): string {
    const name = parseName(key);
    if (!name || content === null) return '';
    const { namespace = usual, local } = name;
    const entries = isObject(content) ? Object.entries(content) : [];
    const attributes = entries.map(([each, part], index) => attribute(each, part, `n${index}`));
    const declaration = namespace === inherited ? '' : ` xmlns="${escaped(namespace, IN_ATTRIBUTE)}"`;
    const repeated = (each: string, part: Json): string =>
      (Array.isArray(part) ? part : [part]).map((item) => element(each, item, namespace)).join('');
    const inner = isObject(content)
      ? entries.map(([each, part]) => (each === TEXT_KEY ? inText(part) : repeated(each, part))).join('')
      : Array.isArray(content)
        ? repeated(ITEM, content)
        : inText(content);
    const tag = local + declaration + attributes.join('');
    return inner === '' ? `<${tag}/>` : `<${tag}>${inner}</${local}>`;
  }

  const prologue = isOrnate ? '<?xml version="1.0" encoding="UTF-8"?>' : '';
  return prologue + element(root, value ?? {}, '');
}

function attribute(key: string, value: Json, prefix: string): string {
  const text = key.startsWith(ATTRIBUTE_MARK) ? textOf(value) : undefined;
  if (text === undefined) return '';
  const quoted = `"${escaped(text, IN_ATTRIBUTE)}"`;
  if (/^@xml:(lang|space|base|id)$/.test(key)) return ` ${key.slice(1)}=${quoted}`;
  const name = parseName(key.slice(1));
  if (!name || name.namespace === '' || name.local === 'xmlns') return '';
  if (name.namespace === undefined) return ` ${name.local}=${quoted}`;
  return ` xmlns:${prefix}="${escaped(name.namespace, IN_ATTRIBUTE)}" ${prefix}:${name.local}=${quoted}`;
}

function textOf(value: Json): string | undefined {
  return scalarText(value)?.replace(FORBIDDEN, '');
}

function escaped(text: string, characters: RegExp): string {
  return text.replace(characters, (each) => ENTITIES[each] ?? `&#${each.codePointAt(0)};`);
}
