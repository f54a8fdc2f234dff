import type { GherkinDocument } from '@cucumber/messages';
import { memo } from '../../core/json/memo.ts';

export interface GherkinNode {
  keyword: string;
  line: number;
}

/** Every scenario, step and example row of a feature, by id. */
export const gherkinNodes = memo((document: GherkinDocument): Map<string, GherkinNode> => {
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
  return nodes;
});
