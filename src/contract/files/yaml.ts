import {
  Composer,
  type CST,
  isAlias,
  isCollection,
  isPair,
  isScalar,
  Lexer,
  type ParsedNode,
  Parser,
  type Scalar,
} from 'yaml';
import { isNumberTooLong } from '../../core/json/limits.ts';
import { numberFrom } from '../../core/json/number.ts';
import { tryParseJson } from '../../core/json/parse.ts';
import type { Json } from '../../core/json/value.ts';
import { lineAt } from './read.ts';
import { SetupError } from './setup-error.ts';
import { lookalikeRemedy } from './suggest.ts';

export const YAML_OPTIONS = {
  // Always YAML 1.2, whatever a directive says: the dates, sets and bytes of 1.1 are no JSON values.
  schema: 'core',
  resolveKnownTags: false,
  intAsBigInt: true,
  stringKeys: true,
  merge: true,
  prettyErrors: false,
  // The library's search for a repeated key takes quadratic time.
  uniqueKeys: false,
};
export const REPEATED_KEY_REMEDY = 'Keep one of them: readers of such a file disagree on which counts.';

const SYNTAX_REMEDY =
  'Fix the YAML: indent with spaces, and quote text that holds ": " or starts with a symbol.';
const MOST = { depth: 200, megabytes: 32, aliasedMegabytes: 8 };
const TOO_DEEP = `this YAML is nested deeper than the limit of ${MOST.depth}`;

type Refuse = (offset: number, problem: string, remedy: string) => never;

function invalid(refuse: Refuse, offset: number, problem: string, remedy = SYNTAX_REMEDY): never {
  return refuse(offset, `not valid YAML: ${problem}`, remedy);
}

/** A node with its aliases expanded, and the number of characters that they add. */
interface Expanded {
  node: ParsedNode | null;
  added: number;
  depth: number;
}

export function parseYaml(text: string, file: string): Json {
  const refuse: Refuse = (offset, problem, remedy) => {
    throw new SetupError(problem, remedy, {
      file,
      line: lineAt(text, offset),
    });
  };
  if (text.length > MOST.megabytes * 2 ** 20)
    refuse(0, `this YAML is larger than the limit of ${MOST.megabytes} MB`, 'Split it, or write it as JSON.');
  const [document, second] = new Composer(YAML_OPTIONS).compose(tokensOf(text, refuse), true, text.length);
  if (!document) return null;
  const [error] = document.errors;
  if (error) {
    const line = text.split('\n')[lineAt(text, error.pos[0]) - 1];
    invalid(refuse, error.pos[0], error.message, lookalikeRemedy(line ?? ''));
  }
  if (second)
    invalid(
      refuse,
      second.range[0],
      'a second document starts here',
      'Give each a file of its own, or remove the "---".',
    );
  // The parser would drop the tag and carry on, so that "!include a.yaml" would be a name.
  const tag = document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  if (tag)
    invalid(
      refuse,
      tag.pos[0],
      `the tag ${text.slice(...tag.pos)} means nothing here`,
      'Remove it, or quote text that starts with "!".',
    );
  expandAliases(document.contents, refuse);
  try {
    return document.toJS() as Json;
  } catch (cause) {
    return invalid(refuse, 0, (cause as Error).message);
  }
}

/** Refuses deep nesting before the library's recursion would overflow the stack. */
function* tokensOf(text: string, refuse: Refuse): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    // The document and a scalar are on its stack too.
    if (parser.stack.length > MOST.depth + 2) refuse(parser.offset - 1, TOO_DEEP, 'Flatten it.');
  }
  yield* parser.end();
}

/** Replaces each alias with its node, and makes numbers exact in the same pass. */
function expandAliases(root: ParsedNode | null, refuse: Refuse): void {
  const anchors = new Map<string, Expanded | 'open'>();

  function expand(node: ParsedNode | null, above: number): Expanded {
    const own = { node, added: 0, depth: 0 };
    if (!node) return own;
    const [start] = node.range;
    if (isAlias(node)) {
      const target = anchors.get(node.source) ?? invalid(refuse, start, `*${node.source} has no anchor`);
      if (target === 'open') return invalid(refuse, start, `*${node.source} holds itself`);
      if (above + target.depth > MOST.depth) refuse(start, TOO_DEEP, 'Flatten it.');
      const [from = 0, to = 0] = target.node?.range ?? [];
      return { ...target, added: target.added + to - from };
    }
    if (node.anchor) anchors.set(node.anchor, 'open');
    const take = (child: ParsedNode | null): ParsedNode => {
      const inner = expand(child, above + 1);
      own.added += inner.added;
      own.depth = Math.max(own.depth, inner.depth + 1);
      if (own.added > MOST.aliasedMegabytes * 2 ** 20) {
        const problem = `written out, the aliases of this YAML pass the limit of ${MOST.aliasedMegabytes} MB`;
        refuse(child?.range[0] ?? start, problem, 'Use fewer aliases. In a schema, use "$ref".');
      }
      return inner.node as ParsedNode;
    };
    if (isCollection(node)) {
      const keys = new Set<unknown>();
      for (const [index, item] of node.items.entries()) {
        if (!isPair(item)) {
          node.items[index] = take(item);
          continue;
        }
        const key = isScalar(item.key) ? item.key.value : item.key;
        if (keys.has(key))
          invalid(refuse, item.key.range[0], `the key "${String(key)}" is given twice`, REPEATED_KEY_REMEDY);
        keys.add(key);
        [item.key, item.value] = [take(item.key), take(item.value)];
      }
    } else makeExact(node, refuse);
    // An anchor of the same name inside this node comes later, and so wins.
    if (node.anchor && anchors.get(node.anchor) === 'open') anchors.set(node.anchor, own);
    return own;
  }

  expand(root, 0);
}

function makeExact(node: Scalar.Parsed, refuse: Refuse): void {
  const { value, source, range } = node;
  if (typeof value !== 'bigint' && typeof value !== 'number') return;
  if (isNumberTooLong(source)) refuse(range[0], 'this number is longer than the limit', 'Quote it.');
  if (typeof value === 'bigint') node.value = numberFrom(String(value));
  else if (Number.isFinite(value)) node.value = tryParseJson(source) ?? value;
  else invalid(refuse, range[0], `${source} is not a JSON number`);
}
