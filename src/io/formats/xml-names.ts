export const XML_NAMESPACE = 'http://www.w3.org/XML/1998/namespace';
export const ATTRIBUTE_MARK = '@';
export const TEXT_KEY = '#text';
/** The element for each item of an array that has no key to repeat. */
export const ITEM = 'item';

/** No XML 1.0 document can hold these, even as references. */
export const NOT_IN_XML = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;

// The fifth edition allows more, but widely used parsers such as expat keep to the letters of the fourth.
const LETTER =
  'A-Za-z_\\xc0-\\xd6\\xd8-\\xf6\\xf8-\\u0131\\u0134-\\u013e\\u0141-\\u0148\\u014a-\\u017e\\u0391-\\u03a1\\u03a3-\\u03ce\\u0401-\\u040c\\u040e-\\u044f\\u0451-\\u045c\\u05d0-\\u05ea\\u0621-\\u063a\\u0641-\\u064a\\u3041-\\u3094\\u30a1-\\u30fa\\u4e00-\\u9fa5\\uac00-\\ud7a3';
const NAME = new RegExp(`^(?:\\{([^{}\\s]*)\\})?([${LETTER}][${LETTER}\\d.\\xb7\\u30fc-]*)$`);

/** Parses `local` or `{namespace}local`. Undefined for an invalid name. */
export function parseName(name: string): { namespace?: string; local: string } | undefined {
  const [, namespace, local] = NAME.exec(name) ?? [];
  return local === undefined ? undefined : { namespace, local };
}

/** Leaves out the namespace if it is `usual`. */
export function formatName(namespace: string, local: string, usual = ''): string {
  if (namespace === XML_NAMESPACE) return `xml:${local}`;
  return namespace === usual ? local : `{${namespace}}${local}`;
}
