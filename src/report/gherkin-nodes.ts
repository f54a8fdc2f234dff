import type { GherkinDocument } from '@cucumber/messages';

export interface GherkinNode {
  keyword: string;
  line: number;
}

const indexes = new WeakMap<GherkinDocument, Map<string, GherkinNode>>();

/** Every scenario, step and example row of a feature, by id. */
export function gherkinNodes(document: GherkinDocument): Map<string, GherkinNode> {
  const known = indexes.get(document);
  if (known) return known;
  const nodes = new Map<string, GherkinNode>();
  const visit = (part: unknown): void => {
    if (typeof part !== 'object' || part === null) return;
    const {
      id,
      keyword = '',
      location,
    } = part as { id?: string; keyword?: string; location?: { line: number } };
    if (id && location) nodes.set(id, { keyword, line: location.line });
    for (const child of Object.values(part)) visit(child);
  };
  visit(document.feature);
  indexes.set(document, nodes);
  return nodes;
}
