import type { Json } from '../../core/json/value.ts';
import type { Format, SchemaContext } from './format.ts';
import { FormatError } from './format-error.ts';
import { NOT_IN_XML, parseName } from './xml-names.ts';
import { type Element, messageIn, nameOf, parseXml } from './xml-read.ts';
import { writeXml } from './xml-write.ts';

const DEFAULT_ROOT = 'message';
const UNTYPED = 'in XML it is text unless the schema gives its type';
const [OPEN, CLOSE] = ['<the-documents>', '</the-documents>'];
/** Group 1 matches a declaration, a DOCTYPE or a BOM. CDATA and comments are matched only to skip them. */
const PROLOGUE =
  /<!\[CDATA\[.*?(?:]]>|(?!.))|<!--.*?(?:-->|(?!.))|(<\?xml\s[^<>]*>|<!DOCTYPE[^<>[]*(?:\[(?:(?!<!DOCTYPE).)*?]\s*)?>|^\ufeff)/gms;

/** Its argument is the name of the root element. With none, any root is read. */
export const xml: Format = {
  name: 'xml',
  title: 'XML',
  about: `
    Each message is a UTF-8 document whose root is \`<message>\`, or the name in \`xml:order\` or
    \`xml:{urn:shop}order\`. On stdio each takes one line, so write a line end in text as \`&#10;\`.
    \`<order id="7"><weight unit="kg">2.5</weight></order>\` is the value \`{"@id": 7, "weight": {"@unit":
    "kg", "#text": 2.5}}\`.

    - Text is a number or a boolean only where the schema says so. An empty element is \`""\`, or \`{}\`
      where the schema says object.
    - A repeated element is an array, as is a single one where the schema says so. The items of a top-level
      or nested array are \`<item>\` elements.
    - Names in the root's namespace are plain keys, and others are \`{uri}name\`. Prefixes and comments do
      not count.
    - No DTD is read, and any entity but XML's own five is an error.
    - The order of differently named elements is not checked, and generated ones may not follow an XSD
      sequence.
    - \`null\`, control characters and keys that are not XML names cannot be sent.
    - A doc string that starts with \`<\` is XML. A file holds documents one after another, or inside one
      wrapper. An error record may be JSON, or XML with any root.`,
  contentType: 'application/xml',
  parseArgument(root = DEFAULT_ROOT) {
    if (parseName(root)) return root.replace(/^\{\}/, '');
    throw new FormatError(`"${root}" cannot be the name of a root element`);
  },
  encode,
  decode: (bytes, context) => readRoot(parseXml(bytes.toString()), context),
  documents,
  opening: /^\s*</,
  unwritable: NOT_IN_XML,
  malformed: [
    'not xml',
    '<id>1',
    '<a><b></a></b>',
    '<a b=c/>',
    '<text>fish & chips</text>',
    'say "100%s" \\ it\'s\ta <b>bad</b> $line, café ☃',
    `<text>${'and long '.repeat(600)}to the end`,
  ],
  neverCarries: {
    null: 'XML has no null',
    nul: 'XML cannot hold NUL',
    'index-keys': 'such keys are no names in XML',
  },
  needsSchemaFor: {
    int64: UNTYPED,
    float17: UNTYPED,
    false: UNTYPED,
    zero: UNTYPED,
    'empty-object': 'in XML it is "" unless the schema says object',
    'empty-array': 'in XML it leaves no trace unless the schema requires it',
  },
  usualCause(text, problem) {
    if (!text.includes('<'))
      return 'A log line is written to the output, or a line end in text is not written as &#10;.';
    if (/^(Unclosed|Missing end tag|Root element is missing)/.test(problem))
      return 'A "<" in text is not escaped, or a message takes several lines. Write a line end in text as &#10;.';
    if (problem.startsWith('its root')) return undefined;
    return 'XML is put together by hand, and "&" or "<" in text is not escaped.';
  },
};

function encode(value: Json, { argument = DEFAULT_ROOT, isOrnate }: SchemaContext): string {
  return writeXml(value, argument, isOrnate);
}

function readRoot(element: Element, { argument: root, hint, isRecord }: SchemaContext): Json {
  const name = nameOf(element);
  if (isRecord || root === undefined || name === root) return messageIn(element, hint);
  throw new FormatError(
    `its root is <${name}>, not <${root}> (the format for that is xml:${name})`,
    element.start,
  );
}

/** Documents one after another, laid out in any way, or the children of one element that wraps them. */
function documents(text: string, context: SchemaContext): ReturnType<Required<Format>['documents']> {
  const blanked = text.replace(PROLOGUE, (all, prologue) => (prologue ? ' '.repeat(all.length) : all));
  const whole = OPEN + blanked + CLOSE;
  try {
    const { children, text: between } = parseXml(whole);
    if (between.trim() !== '') {
      const gaps = [{ end: OPEN.length }, ...children].map(({ end }) => end);
      const stray = gaps.map((at) => at + whole.slice(at).search(/\S/)).find((at) => whole[at] !== '<');
      throw new FormatError('there is text outside any element', stray);
    }
    const inner = children.length === 1 ? unwrapped(children[0] as Element, context.argument) : undefined;
    return (inner ?? children).map((element) => {
      const value = readRoot(element, context);
      // A child may lean on its wrapper for namespaces.
      const spelling = inner ? encode(value, context) : whole.slice(element.start, element.end);
      return { value, spelling, offset: element.start - OPEN.length };
    });
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    throw new FormatError(
      error.message,
      Math.min(Math.max(0, error.offset - OPEN.length), text.trimEnd().length),
    );
  }
}

function unwrapped(element: Element, root: string | undefined): Element[] | undefined {
  const { children } = element;
  const isWrapper = nameOf(element) !== root && children.some((child) => nameOf(child) === root);
  return isWrapper ? children : undefined;
}
