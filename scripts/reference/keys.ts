// A page for one kind of settings file, from its JSON Schema, whose descriptions editors show too.
// A description's first paragraph may end in "Default: …". Besides the standard keywords, a key may have:
//   x-section  the heading that it opens      x-type  its type in words      x-see  links, as { title: path }
import { Document, isCollection, visit } from 'yaml';
import { fenced } from './page.ts';

const LONGEST_INLINE = 72;
const TYPE_WORDS = { string: 'text', array: 'list', object: 'object' };

const either = (words) => new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(words);
const code = (value) => `\`${value}\``;
const indented = (text) => text.replace(/^(?=.)/gm, '  ');

/** As a person writes YAML: a short list or object stays on one line, unless it is in the top `blockDepth` levels. */
export function yamlBlock(value, blockDepth = 1) {
  const document = new Document(value);
  visit(document, {
    Collection(_, node, ancestors) {
      const json = JSON.stringify(node);
      const isDeep = ancestors.filter(isCollection).length >= blockDepth;
      node.flow = isDeep && json.length <= LONGEST_INLINE && !json.includes('${');
    },
  });
  return fenced('yaml', document.toString({ lineWidth: 0 }).replace(/\[ (.*?) \]/g, '[$1]'));
}

function typeOf(node) {
  if (node['x-type']) return node['x-type'];
  if (node.$ref) return node.$ref.split('/').at(-1);
  if (node.enum || 'const' in node) return either((node.enum ?? [node.const]).map(code));
  if (node.pattern?.includes('(ms|s|m)')) return 'duration';
  if (node.type === 'array') return `list of ${typeOf(node.items).replace(/(?<!text)$/, 's')}`;
  if (node.type === 'object' && node.additionalProperties)
    return `map of name to ${typeOf(node.additionalProperties)}`;
  return node.type ? either([node.type].flat().map((type) => TYPE_WORDS[type] ?? type)) : 'any value';
}

/** The description's paragraphs, with the default taken out of the first. */
function partsOf({ description }) {
  const [first, ...rest] = description.split('\n\n');
  const [summary, fallback] = first.split(' Default: ');
  return { paragraphs: [summary, ...rest], fallback };
}

/** The keys of an object, or of each item of a list or a map. The laws under `promises` have their own page. */
function holderOfKeys(node) {
  const holder = [node, node.items, node.additionalProperties].find((each) => each?.properties);
  return holder?.examples && holder === node.items ? undefined : holder;
}

function nestedKeys(node) {
  const { properties = {}, required = [] } = holderOfKeys(node) ?? {};
  const entries = Object.entries(properties);
  if (entries.length > 0 && entries.every(([, each]) => !each.description))
    return `Its keys are ${entries.map(([key]) => code(key)).join(', ')}.`;
  return entries
    .map(([key, each]) => {
      const { paragraphs, fallback } = partsOf(each);
      const [summary, ...rest] = paragraphs;
      const type = `${typeOf(each)}${required.includes(key) ? ', required' : ''}`;
      const line = `- ${code(key)} (${type}): ${summary}${fallback ? ` Default: ${fallback}` : ''}`;
      const prose = [line, ...rest.map(indented)].join('\n\n');
      return [prose, indented(nestedKeys(each))].filter(Boolean).join('\n');
    })
    .join('\n');
}

function keyBlocks(key, node, isRequired) {
  const { paragraphs, fallback } = partsOf(node);
  const links = Object.entries(node['x-see'] ?? {}).map(([title, path]) => `[${title}](${path})`);
  // The earlier examples, if any, are there for an editor to offer.
  const example = node.examples?.at(-1);
  const isMap = node.type === 'object' && Boolean(node.additionalProperties);
  const holder = holderOfKeys(node);
  return [
    node['x-section'] && `## ${node['x-section']}`,
    `### ${code(key)}`,
    [`**Type:** ${typeOf(node)}.`, isRequired && '**Required.**', fallback && `**Default:** ${fallback}`]
      .filter(Boolean)
      .join(' '),
    ...paragraphs,
    holder && holder !== node ? 'An entry has these keys:' : '',
    nestedKeys(node),
    example === undefined ? '' : yamlBlock({ [key]: example }, isMap ? 2 : 1),
    links.length > 0 ? `See also: ${links.join(', ')}.` : '',
  ];
}

/** Each section's keys as links, and then each key in full. */
export function keySections({ properties, required }) {
  const keys = Object.entries(properties).filter(([key]) => key !== '$schema');
  const contents = keys.map(([key, node]) => {
    const link = `[${code(key)}](#${key.toLowerCase()})`;
    return node['x-section'] ? `\n- ${node['x-section']}: ${link}` : `, ${link}`;
  });
  return [contents.join(''), ...keys.flatMap(([key, node]) => keyBlocks(key, node, required.includes(key)))];
}
