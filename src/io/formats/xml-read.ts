import { createRequire } from 'node:module';
import type * as Parser from '@rgrove/parse-xml';
import { MAX_DEPTH } from '../../core/json/limits.ts';
import { type Json, type JsonObject, setMember } from '../../core/json/value.ts';
import { FormatError } from './format-error.ts';
import type { Hint } from './hint.ts';
import { scalarIn } from './typed-text.ts';
import { ATTRIBUTE_MARK, formatName, ITEM, TEXT_KEY, XML_NAMESPACE } from './xml-names.ts';

/** An element with its names resolved, so that prefixes make no difference. */
export interface Element {
  namespace: string;
  local: string;
  attributes: [key: string, text: string][];
  children: Element[];
  text: string;
  start: number;
  end: number;
}

const BLANK = /^[ \t\r\n]*$/;
/** Each level may be an array as well as an object. */
const DEEPEST = MAX_DEPTH / 2;
const TOO_DEEP = `it is nested deeper than the limit of ${DEEPEST}`;
const MOST_TAGS = 4_000_000;

let parser: typeof Parser | undefined;

/** The parser reads no DTD, so a reference to any entity but XML's own five is an error. */
export function parseXml(text: string): Element {
  let tags = 0;
  for (let at = text.indexOf('<'); at >= 0; at = text.indexOf('<', at + 1))
    if (++tags > MOST_TAGS) throw new FormatError(`it has more tags than the limit of ${MOST_TAGS}`, at);
  parser ??= createRequire(import.meta.url)('@rgrove/parse-xml') as typeof Parser;
  try {
    const root = parser.parseXml(text, { includeOffsets: true }).root as Parser.XmlElement;
    return resolved(root, new Map([['xml', XML_NAMESPACE]]), 1);
  } catch (error) {
    if (error instanceof RangeError) throw new FormatError(TOO_DEEP);
    if (!(error instanceof parser.XmlError)) throw error;
    // The parser counts code points.
    let offset = 0;
    for (let left = error.pos; left > 0; left--) offset += (text.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1;
    throw new FormatError(error.message.replace(/ \(line \d+, column \d+\)\n.*/s, ''), offset);
  }
}

export function nameOf({ namespace, local }: Element): string {
  return formatName(namespace, local);
}

/** The message that a root element stands for. */
export function messageIn(root: Element, hint: Hint): Json {
  const value = valueIn(root, hint, root.namespace);
  return value === '' && hint.types.size === 0 ? {} : value;
}

function resolved(element: Parser.XmlElement, outer: ReadonlyMap<string, string>, depth: number): Element {
  const { start, end } = element;
  if (depth > DEEPEST) throw new FormatError(TOO_DEEP, start);
  const isDeclaration = ([name]: [string, string]): boolean => /^xmlns(:|$)/.test(name);
  const attributes = Object.entries(element.attributes);
  const declared = attributes.filter(isDeclaration).map(([name, uri]) => [name.slice(6), uri] as const);
  const prefixes = declared.length > 0 ? new Map([...outer, ...declared]) : outer;
  const split = (name: string, unprefixed: string): [string, string] => {
    const colon = name.indexOf(':');
    const namespace = colon < 0 ? unprefixed : prefixes.get(name.slice(0, colon));
    if (namespace !== undefined) return [namespace, name.slice(colon + 1)];
    throw new FormatError(`the prefix of ${name} is not declared`, start);
  };
  const [namespace, local] = split(element.name, prefixes.get('') ?? '');
  const children: Element[] = [];
  let text = '';
  for (const child of element.children) {
    if (child.type === 'element') children.push(resolved(child as Parser.XmlElement, prefixes, depth + 1));
    else if (child.type === 'text') text += (child as Parser.XmlText).text;
  }
  const keyed = attributes
    .filter((each) => !isDeclaration(each))
    .map(([name, value]): [string, string] => [ATTRIBUTE_MARK + formatName(...split(name, '')), value]);
  return { namespace, local, attributes: keyed, children, text, start, end };
}

function valueIn(element: Element, hint: Hint, usual: string): Json {
  const { attributes, children, text } = element;
  const { types } = hint;
  const isBlank = BLANK.test(text);
  const isList =
    isBlank && attributes.length === 0 && children.every(({ local }) => local === ITEM) && types.has('array');
  if (isList && (children.length > 0 || !types.has('string')))
    return children.map((child, index) => valueIn(child, hint.item(index), usual));
  const isObject = types.has('object') && !types.has('string') && (isBlank || hint.declares(TEXT_KEY));
  if (attributes.length + children.length === 0 && !isObject) return scalarIn(text, hint);

  const object: JsonObject = {};
  for (const [key, value] of attributes) setMember(object, key, scalarIn(value, hint.member(key)));
  const groups = new Map<string, Element[]>();
  for (const child of children) {
    const key = formatName(child.namespace, child.local, usual);
    if (!groups.get(key)?.push(child)) groups.set(key, [child]);
  }
  for (const [key, group] of groups) setMember(object, key, memberIn(group, hint.member(key), usual));
  if (!isBlank || (children.length === 0 && hint.required.includes(TEXT_KEY)))
    object[TEXT_KEY] = scalarIn(text, hint.member(TEXT_KEY));
  // An empty array has no elements in XML, so put it back where the schema requires one.
  for (const key of hint.required)
    if (!Object.hasOwn(object, key) && hint.member(key).types.has('array')) setMember(object, key, []);
  return object;
}

function memberIn(group: Element[], hint: Hint, usual: string): Json {
  const isArray = hint.types.has('array');
  const isOnlyArray = isArray && [...hint.types].every((type) => type === 'array' || type === 'null');
  if (group.length === 1 && !isOnlyArray) return valueIn(group[0] as Element, hint, usual);
  return group.map((each, index) => valueIn(each, isArray ? hint.item(index) : hint, usual));
}
